/* Your own executor or awaitable. Part of <cawait/core.h>. */
#ifndef CAWAIT_CORE_EXECUTOR_H
#define CAWAIT_CORE_EXECUTOR_H

/* `wake` only schedules a poll; it never runs one. */
typedef struct caw_waker {
    void (*wake)(struct caw_waker *);
} caw_waker;

/* Runs the coroutine until it suspends: 1 suspended, 0 finished (and 0 ever after). */
CAW__API int caw_coro_poll(caw_coro *coro, caw_waker *waker);

/* Sticky. Go on polling until the coroutine has finished. */
CAW__API void caw_coro_cancel(caw_coro *coro);

/* The waker of the innermost poll or task. */
CAW__API caw_waker *caw_current_waker(void);

/* 0 when woken (an earlier wake is kept) or spuriously; CAW_CANCELED when cancelled. */
caw_async int caw_suspend(void);

struct caw_suspend_co_wait {
    char unused;
};
CAW__API int caw_suspend_co_wait_start(struct caw_suspend_co_wait *, caw_context *, int *result);
CAW__API int caw_suspend_co_wait_step(struct caw_suspend_co_wait *, caw_context *, int *result);

/* Generated code puts these around a `defer` that awaits. The shield lives in the frame. */
struct caw__shield {
    uint32_t outer;
};
CAW__API void caw__shield_enter(struct caw__shield *shield);
CAW__API void caw__shield_leave(struct caw__shield *shield);

/* What `async int main` calls, with its unstarted frame. The loop defines it. */
CAW__API void caw__run_main(caw_coro *main_frame);

#endif

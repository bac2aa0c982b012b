/* Your own executor or awaitable. Part of <cawait/core.h>. */
#ifndef CAWAIT_CORE_EXECUTOR_H
#define CAWAIT_CORE_EXECUTOR_H

/* `wake` only schedules a poll; it never runs one. */
typedef struct caw_waker {
    void (*wake)(struct caw_waker *);
} caw_waker;

/* Runs the coroutine until it suspends: 1 suspended, 0 finished (and 0 ever after). Polls nest. */
CAW__API int caw_coro_poll(caw_coro *coro, caw_waker *waker);

/* Sticky. Go on polling until the coroutine has finished. */
CAW__API void caw_coro_cancel(caw_coro *coro);

/* caw_run_inline(CALL) comes here with the unstarted call, which this frees, and the callee's name.
 */
CAW__API int caw__run_inline(caw_coro *coro, const char *name);

/* The waker of the innermost poll or task, or NULL outside both. */
CAW__API caw_waker *caw_current_waker(void);

/* 0 when woken (an earlier wake is kept) or spuriously; CAW_CANCELED when cancelled. */
caw_async int caw_suspend(void);

struct caw_suspend_co_wait {
    void *room[6]; /* for a loop's record of the wait */
};
CAW__API int caw_suspend_co_wait_start(struct caw_suspend_co_wait *, caw_context *, int *result);
CAW__API int caw_suspend_co_wait_step(struct caw_suspend_co_wait *, caw_context *, int *result);

/* For an awaitable written by hand that has given caw_current_waker() to whoever will end it: says
 * that it is parked, and returns CAW_WAITING, which the caller must return in turn. Its step is
 * next called after a wake, after a cancel, or spuriously. The record must last until then. */
typedef struct caw_suspend_co_wait caw_parking;
CAW__API int caw_park(caw_parking *record);

/* A shield, a timeout or a group, as one link of the chain that leads outwards from a task. */
struct caw__region {
    struct caw__region *outer;
    struct caw_task *owner;
    uint8_t kind;
    uint8_t cancelled;         /* by its own deadline, or by a call that names it */
    uint8_t outer_cancelled;   /* whether a wait just outside it would be cancelled */
    uint8_t interrupted;       /* its own cancellation has ended a wait */
    uint8_t outer_interrupted; /* one from outside has ended a wait inside it */
    uint8_t linked;            /* a scope: every scope around it knows the next one inside */
    uint8_t spread;            /* a scope: its own or an outer one's cancellation has filled it */
};

/* Generated code puts these around a `defer` that awaits. The shield lives in the frame. */
struct caw__shield {
    struct caw__region region;
};
CAW__API void caw__shield_enter(struct caw__shield *shield);
CAW__API void caw__shield_leave(struct caw__shield *shield);

/* What `async int main` calls, with its unstarted frame. The loop defines it. */
CAW__API void caw__run_main(caw_coro *main_frame);

/* In the host_flags of a root. */
#define CAW__CANCELLED 1 /* a wait here would be cancelled */
#define CAW__TASK 2      /* it is part of a struct caw_task */
#define CAW__POLLED 16   /* it is polled, or is a task that stands in for one which is */

/* The budget of a root that has arranged to be woken. */
#define CAW__PARKED (-1)

/* A struct caw__host starts with its ready roots, linked through `host` as far as `end`. */
struct caw__ready {
    void *first, **end;
};

/* What this thread is running. */
struct caw__running {
    caw_coro *root; /* of the innermost task or poll, or NULL */
    /* How many more waits may end without suspending. It is negative once the root has arranged to
     * be woken; one that suspends without having done so is run again in its turn. */
    int budget;
    struct caw__poll *poll; /* the innermost, unless a task runs inside it */
    struct caw__host *host; /* this thread's loop, or NULL */
};

/* All that the runtime keeps for one thread. It starts as zero. */
typedef struct caw_thread_state {
    struct caw__running caw_here;
    struct caw__nest *caw_nest; /* the innermost */
    caw_coro *caw_condemned_frames;
    struct caw__holding *caw_condemned_holdings;
    void *port_data; /* the port's own */
} caw_thread_state;

/* This thread's. The default has one for the whole program, unless the target is hosted. A program
 * whose coroutines run on several threads of an RTOS defines this function itself. */
CAW__API caw_thread_state *caw_port_thread(void) CAW__CONST;

#if CAW__INLINE_STATE
CAW__API extern CAW__PER_THREAD caw_thread_state caw__thread;
#else
#define caw__thread (*caw_port_thread())
#endif
#define caw__here (caw__thread.caw_here)

/* Whether a wait here would be cancelled. False outside any task or poll. */
CAW__INLINE CAW__BOOL caw_cancelled(void) {
    return caw__here.root && caw__here.root->host_flags & CAW__CANCELLED;
}

#endif

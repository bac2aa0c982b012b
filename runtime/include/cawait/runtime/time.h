/* The clock, sleeping and timers. Part of <cawait/runtime.h>. */
#ifndef CAWAIT_RUNTIME_TIME_H
#define CAWAIT_RUNTIME_TIME_H

typedef int64_t caw_ns;

#define CAW_US ((caw_ns)1000)
#define CAW_MS ((caw_ns)1000000)
#define CAW_SEC ((caw_ns)1000000000)
#define CAW_FOREVER ((caw_ns)INT64_MAX)

/* CLOCK_MONOTONIC, or the virtual time of this thread's loop, which starts at 0. */
CAW__API caw_ns caw_now(void);

/* 0, never early, or -ECANCELED. A delay too long to add to the clock is for ever. */
caw_async int caw_sleep(caw_ns delay);

struct caw__link {
    struct caw__link *next, *previous;
};

/* For awaitables that need a deadline of their own. Zero is a stopped timer. */
typedef struct caw_timer {
    struct caw__link link;
    caw_ns deadline;
    void (*fire)(struct caw_timer *);
} caw_timer;

/* The timer must be stopped, and must stay where it is until it fires or is stopped. The loop calls
 * `fire` outside any task, in order of deadline and then in the order started. */
CAW__API void caw_timer_start(caw_timer *timer, caw_ns delay, void (*fire)(caw_timer *));

/* Does nothing to a timer that has fired or is stopped. */
CAW__API void caw_timer_stop(caw_timer *timer);

/* Set `period` and leave the rest zero. The first tick is one period after the first caw_tick. */
typedef struct caw_ticker {
    caw_ns period;
    caw_ns next; /* the time of the next tick, or 0 */
} caw_ticker;

/* Waits for the next tick. The ticks stay a whole number of periods apart, however late the caller
 * is. Gives how many were skipped for that, -ECANCELED, or -EINVAL for a period of 0 or less. */
caw_async int caw_tick(caw_ticker *ticker);

struct caw_sleep_co_wait {
    caw_timer timer;
    caw_wait wait;
};
CAW__API int caw_sleep_co_wait_start(struct caw_sleep_co_wait *, caw_context *, int *result,
                                     caw_ns delay);
CAW_WAIT_STEP(caw_sleep, wait)
CAW_SELECTABLE(caw_sleep)

struct caw_tick_co_wait {
    struct caw_sleep_co_wait sleep;
    caw_ticker *ticker; /* NULL if it did not have to sleep */
};
CAW__API int caw_tick_co_wait_start(struct caw_tick_co_wait *, caw_context *, int *result,
                                    caw_ticker *ticker);
CAW__API int caw_tick_co_wait_step(struct caw_tick_co_wait *, caw_context *, int *result);
CAW_SELECTABLE(caw_tick)

#endif

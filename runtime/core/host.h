/* How the core reaches a loop without linking one.
 *
 * A coroutine under caw_coro_poll needs no loop. When it first uses one, the loop makes a task
 * that stands in for it, called a polled task. The coroutine's `host` field then points at that. */
#ifndef CAWAIT_CORE_HOST_H
#define CAWAIT_CORE_HOST_H

#include <stdbool.h>

#include "chain.h"

enum { CAW__BUDGET = 128 };

/* host_flags, beside those of executor.h. The loop has the bits from 32 up. */
enum {
    CAW__TOLD = 4,       /* caw_coro_cancel has been called; a shield may still hold it back */
    CAW__MAYBE_WOKEN = 8 /* a poll came that no caw_suspend was waiting for */
};

struct caw__poll {
    caw_coro *coro;
    caw_waker *waker;
    caw_coro *task; /* the root of the task that the polls are nested in, or NULL */
    const struct caw__running *outer; /* what was running before */
    bool is_inline;                   /* caw_run_inline makes it */
};

enum { REGION_CLOSED, REGION_SHIELD, REGION_SCOPE, REGION_EXPIRED_SCOPE, REGION_GROUP };

struct caw__host_calls {
    /* With no `result` it parks, whether or not the task is cancelled. */
    int (*suspend)(struct caw_suspend_co_wait *, int *result);
    int (*suspended)(struct caw_suspend_co_wait *); /* the result */
    void (*shield_enter)(struct caw__shield *);
    void (*shield_leave)(struct caw__shield *);
    /* The root to run the coroutine as, or NULL while one of the loop's waits still holds it. */
    caw_coro *(*admit_polled_task)(caw_coro *, caw_waker *);
    void (*cancel_polled_task)(caw_coro *);
    void (*release_polled_task)(caw_coro *);
    const char *(*polled_task_waits_for)(const caw_coro *);
    /* For a longjmp. The innermost region is NULL for a polled task that has none. */
    struct caw__region *(*innermost_region)(void);
    caw_waker *(*waker_of)(caw_coro *root); /* of a task, on a hosted target */
};

/* How to end a loop that was opened for a caw_run_inline. */
struct caw__loan {
    void (*close)(void);
    void (*abandon)(void);
};

struct caw__host {
    struct caw__ready ready;
    const struct caw__host_calls *calls;
    const struct caw__loan *loan; /* or NULL */
};

#endif

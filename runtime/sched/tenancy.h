/* Keeping an object to one loop for as long as tasks wait on it. */
#ifndef CAWAIT_SCHED_TENANCY_H
#define CAWAIT_SCHED_TENANCY_H

#include "loop.h"

#define USED_ELSEWHERE(type) "a " type " is used while a task of another thread's loop waits on it"

/* `host` is what join_queue stored for these waiters. */
static inline void check_waiters(const caw_queue *waiters, struct caw__host *const *host,
                                 const char *misuse) {
    if (CAW__UNLIKELY(waiters->first && *host != caw__here.host))
        caw__fail(misuse);
}

static inline void join_queue(caw_queue *waiters, struct caw__host **host, caw_waiter *waiter) {
    *host = &this_loop()->host; /* caw_run_inline gets its loop now, and not once it has joined */
    caw_queue_push(waiters, waiter);
}

#endif

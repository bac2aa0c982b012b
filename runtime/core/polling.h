/* One poll of a coroutine, for caw_coro_poll and caw_run_inline. */
#ifndef CAWAIT_CORE_POLLING_H
#define CAWAIT_CORE_POLLING_H

#include "nest.h"

enum poll_outcome { POLL_FINISHED, POLL_WANTS_TURN, POLL_PARKED };

static inline struct caw__host *host_of_polled_task(void) {
    if (!caw__here.host)
        caw__fail("a polled coroutine that has used a loop must stay with that loop");
    return caw__here.host;
}

static inline enum poll_outcome poll_once(caw_coro *coro, caw_waker *waker, bool is_inline) {
    caw_coro *root =
        coro->host ? host_of_polled_task()->calls->admit_polled_task(coro, waker) : coro;
    if (!root)
        return POLL_PARKED;

    root->host_flags |= CAW__POLLED;
    struct caw__running outer = caw__here;
    struct caw__poll poll = {coro, waker, outer.poll ? outer.poll->task : outer.root, &outer,
                             is_inline};
    caw__here = (struct caw__running){root, CAW__BUDGET, &poll, outer.host};
    caw_context context = {NULL, NULL, NULL, 0, 0};
    bool finished = caw__drive_nested(coro, &context) == CAW_DONE;
    bool wants_turn = caw__here.budget >= 0;
    if (finished && coro->host)
        host_of_polled_task()->calls->release_polled_task(coro);
    outer.host = caw__here.host;
    caw__here = outer;
    return finished ? POLL_FINISHED : wants_turn ? POLL_WANTS_TURN : POLL_PARKED;
}

#endif

/* Coroutines driven by hand, and the awaitables that work both there and in a task. */
#include "polling.h"

static bool in_task(void) {
    if (!caw__here.root)
        caw__fail("an async function is running outside any task or poll");
    return caw__here.root->host_flags & CAW__TASK;
}

int caw_coro_poll(caw_coro *coro, caw_waker *waker) {
    if (coro->flags & CAW__FINISHED)
        return 0;
    if (coro->type->traits & CAW__IS_GENERATOR)
        caw__fail("caw_coro_poll of a generator");
    if (!coro->link)
        caw__fail("caw_coro_poll of a coroutine that is running");
    if (!caw__unstarted(coro))
        coro->host_flags |= CAW__MAYBE_WOKEN;
    enum poll_outcome outcome = poll_once(coro, waker, false);
    if (outcome == POLL_WANTS_TURN && waker)
        waker->wake(waker);
    return outcome != POLL_FINISHED;
}

/* Under a poll, host_count is the number of shields that were entered before any use of a loop. */
static void deliver_cancellation(caw_coro *coro) {
    if (!(coro->host_flags & CAW__TOLD) || coro->host_count)
        return;
    coro->host_flags |= CAW__CANCELLED;
    if (coro->host && !(coro->flags & CAW__LISTED))
        host_of_polled_task()->calls->cancel_polled_task(coro);
}

void caw_coro_cancel(caw_coro *coro) {
    coro->host_flags |= CAW__TOLD;
    deliver_cancellation(coro);
}

caw_waker *caw_current_waker(void) {
    if (caw__here.poll)
        return caw__here.poll->waker;
    caw_coro *root = caw__here.root;
    if (!root)
        return NULL;
    /* On a bare target a task keeps its waker just below its root. */
    return CAW__HOSTED ? caw__here.host->calls->waker_of(root) : (caw_waker *)(void *)root - 1;
}

int caw_suspend_co_wait_start(struct caw_suspend_co_wait *self, caw_context *context, int *result) {
    (void)context;
    if (in_task())
        return caw__here.host->calls->suspend(self, result);
    caw_coro *root = caw__here.root;
    if (root->host_flags & CAW__CANCELLED) {
        if (caw__here.budget <= 0)
            return CAW_WAITING; /* and the poll asks for another */
        caw__here.budget--;
        *result = CAW_CANCELED;
        return CAW_DONE;
    }
    if (!(root->host_flags & CAW__MAYBE_WOKEN))
        caw__here.budget = CAW__PARKED;
    return CAW_WAITING;
}

int caw_suspend_co_wait_step(struct caw_suspend_co_wait *self, caw_context *context, int *result) {
    (void)context;
    if (caw__here.poll)
        caw__here.poll->coro->host_flags &= (uint8_t)~CAW__MAYBE_WOKEN;
    if (in_task())
        *result = caw__here.host->calls->suspended(self);
    else
        *result = caw__here.root->host_flags & CAW__CANCELLED ? CAW_CANCELED : 0;
    return CAW_DONE;
}

/* A wake that came before this poll is what the awaitable has just looked at. */
int caw_park(caw_parking *record) {
    if (caw__here.poll)
        caw__here.poll->coro->host_flags &= (uint8_t)~CAW__MAYBE_WOKEN;
    if (in_task())
        return caw__here.host->calls->suspend(record, NULL);
    caw__here.budget = CAW__PARKED;
    return CAW_WAITING;
}

void caw__shield_enter(struct caw__shield *shield) {
    if (in_task()) {
        caw__here.host->calls->shield_enter(shield);
        return;
    }
    caw_coro *root = caw__here.root;
    if (root->host_count == UINT16_MAX)
        caw__fail("too many nested shields in a polled coroutine");
    shield->region.owner = NULL;
    root->host_count++;
    root->host_flags &= (uint8_t)~CAW__CANCELLED;
}

void caw__shield_leave(struct caw__shield *shield) {
    if (shield->region.owner) {
        caw__here.host->calls->shield_leave(shield);
        return;
    }
    caw__here.poll->coro->host_count--;
    deliver_cancellation(caw__here.poll->coro);
}

void caw__drop_shields(uint16_t kept) {
    caw__here.poll->coro->host_count = kept;
    deliver_cancellation(caw__here.poll->coro);
}

void caw__abandon_poll(void) {
    const struct caw__poll *poll = caw__here.poll;
    struct caw__host *host = caw__here.host;
    if (poll->coro->host) {
        while (host->calls->innermost_region())
            caw__abandon_region(true, NULL);
        host->calls->release_polled_task(poll->coro);
    }
    caw__here = *poll->outer;
    caw__here.host = host;
}

/* caw_coro_await, which makes a coroutine the next frame of its caller's chain.
 *
 * A chain is cancelled as a whole. So a coroutine that caw_coro_cancel has marked stays a root, and
 * the caller polls it until it has finished. */
#include "host.h"

const int caw__no_memory = CAW_NOMEM;

/* How a task waits between polls. Its own cancellation cannot hurry what is already cancelled. */
struct caw__vigil {
    caw_coro *coro;
    struct caw__shield shield;
    struct caw_suspend_co_wait suspend;
};

static int poll_from_task(struct caw_coro_await_co_wait *self, caw_context *context) {
    struct caw__vigil *vigil = self->polled;
    int woken = 0;
    while (caw_coro_poll(vigil->coro, caw_current_waker()))
        if (caw_suspend_co_wait_start(&vigil->suspend, context, &woken) != CAW_DONE)
            return CAW_WAITING;
    caw__shield_leave(&vigil->shield);
    caw_coro_free(vigil->coro);
    caw__block_free(vigil, sizeof *vigil, _Alignof(struct caw__vigil));
    return CAW_DONE;
}

/* The two share a waker, and a wake leads to another poll. This needs no memory. */
static int poll_from_poll(caw_coro *coro) {
    if (caw_coro_poll(coro, caw_current_waker())) {
        caw__here.budget = CAW__PARKED;
        return CAW_WAITING;
    }
    caw_coro_free(coro);
    return CAW_DONE;
}

static int start_cancelled(struct caw_coro_await_co_wait *self, caw_context *context,
                           caw_coro *coro) {
    if (caw__here.poll) {
        self->polled = coro;
        return poll_from_poll(coro);
    }
    struct caw__vigil *vigil =
        caw__need(caw__block_alloc(sizeof *vigil, _Alignof(struct caw__vigil)));
    vigil->coro = coro;
    self->polled = vigil;
    caw__shield_enter(&vigil->shield);
    return poll_from_task(self, context);
}

int caw__poll_cancelled(struct caw_coro_await_co_wait *self, caw_context *context) {
    if (caw__here.poll)
        return poll_from_poll(self->polled);
    struct caw__vigil *vigil = self->polled;
    int woken = 0;
    caw_suspend_co_wait_step(&vigil->suspend, context, &woken);
    return poll_from_task(self, context);
}

int caw__adopt(struct caw_coro_await_co_wait *self, caw_context *context, caw_coro *coro) {
    if (coro->type->traits & CAW__IS_GENERATOR)
        caw__fail("caw_coro_await of a generator");
    if (coro->flags & CAW__FINISHED) {
        caw_coro_free(coro);
        return CAW_DONE;
    }
    if (!caw__unstarted(coro))
        caw__fail("caw_coro_await of a coroutine that has been started");
    if (CAW__UNLIKELY(coro->host_flags & CAW__TOLD))
        return start_cancelled(self, context, coro);
    return caw__enter(context, coro);
}

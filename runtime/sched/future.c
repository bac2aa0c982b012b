/* Futures. Their locks live outside them, since a waiter may free one as soon as it is resolved. */
#include "loop.h"

bool caw_future_resolve(caw_future *future, intptr_t value) {
    uintptr_t lock = caw_port_lock(future);
    bool is_first = !future->resolved;
    caw_waiter *waiters = future->waiters.first;
    if (is_first)
        *future = (caw_future){.value = value, .resolved = true};
    for (caw_waiter *place = waiters; place; place = place->next)
        place->queue = NULL;
    caw_port_unlock(lock);

    while (waiters) {
        struct caw_future_wait_co_wait *waiter =
            caw_container_of(waiters, struct caw_future_wait_co_wait, place);
        waiters = waiters->next;
        waiter->resolution = value;
        caw_remote_wait_complete(&waiter->remote, 0);
    }
    return is_first;
}

static struct caw_future_wait_co_wait *future_waiter_of(const caw_wait *wait) {
    return caw_container_of(wait, struct caw_future_wait_co_wait, remote.wait);
}

static void abort_future_wait(caw_wait *wait) {
    struct caw_future_wait_co_wait *waiter = future_waiter_of(wait);
    uintptr_t lock = caw_port_lock(waiter->future);
    caw_queue *queue = waiter->place.queue;
    if (queue)
        caw_queue_remove(queue, &waiter->place);
    caw_port_unlock(lock);
    if (queue)
        caw_remote_wait_complete(&waiter->remote, -ECANCELED);
}

int caw_future_wait_co_wait_start(struct caw_future_wait_co_wait *self, caw_context *context,
                                  int *result, caw_future *future, intptr_t *value) {
    static const caw_wait_type type = {NAMED("future"), abort_future_wait,
                                       DESCRIBED_BY(caw__describe_future)};
    self->future = future;
    self->value = value;
    if (caw_cancelled())
        return caw_wait_ready(&self->remote.wait, result, -ECANCELED);

    uintptr_t lock = caw_port_lock(future);
    bool is_resolved = future->resolved;
    if (is_resolved) {
        self->resolution = future->value;
    } else {
        caw_remote_wait_begin(&self->remote, false);
        caw_queue_push(&future->waiters, &self->place);
    }
    caw_port_unlock(lock);
    if (!is_resolved)
        return caw_wait_park(&self->remote.wait, &type);
    if (caw_wait_ready(&self->remote.wait, &self->remote.wait.result, 0) != CAW_DONE)
        return CAW_WAITING;
    return caw_future_wait_co_wait_step(self, context, result);
}

int caw_future_wait_co_wait_step(struct caw_future_wait_co_wait *self, caw_context *context,
                                 int *result) {
    (void)context;
    *result = self->remote.wait.result;
    if (*result == 0 && self->value)
        *self->value = self->resolution;
    return CAW_DONE;
}

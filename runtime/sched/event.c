/* Events. */
#include "tenancy.h"

static void check_event(const caw_event *event) {
    check_waiters(&event->waiters, &event->host, USED_ELSEWHERE("caw_event"));
    check_waiters(&event->scopes, &event->host, USED_ELSEWHERE("caw_event"));
}

int caw_event_wait_co_wait_start(struct caw_event_wait_co_wait *self, caw_context *context,
                                 int *result, caw_event *event) {
    static const caw_wait_type type = {NAMED("event"), caw_queue_abort,
                                       DESCRIBED_BY(caw_queue_describe)};
    (void)context;
    check_event(event);
    if (caw_cancelled() || event->is_set)
        return caw_wait_ready(&self->waiter.wait, result, caw_cancelled() ? -ECANCELED : 0);
    join_queue(&event->waiters, &event->host, &self->waiter);
    return caw_wait_park(&self->waiter.wait, &type);
}

void caw_event_set(caw_event *event) {
    check_event(event);
    event->is_set = true;
    caw_queue_complete(&event->waiters, 0);
    for (caw_waiter *place = NULL; (place = caw_queue_pop(&event->scopes));) {
        place->queue = NULL;
        caw_scope_cancel(caw_container_of(place, struct caw__trigger, place)->scope);
    }
}

void caw__trigger_set(struct caw__trigger *trigger, caw_scope *scope, caw_event *event) {
    *trigger = (struct caw__trigger){.scope = scope};
    if (CAW__HOSTED)
        list_append(&this_loop()->triggers, &trigger->in_loop);
    if (!event)
        return;
    check_event(event);
    if (event->is_set)
        caw_scope_cancel(scope);
    else
        join_queue(&event->scopes, &event->host, &trigger->place);
}

void caw__trigger_clear(struct caw__trigger *trigger) {
    if (CAW__HOSTED)
        list_remove(&trigger->in_loop);
    if (trigger->place.queue)
        caw_queue_remove(trigger->place.queue, &trigger->place);
}

void caw_event_clear(caw_event *event) {
    check_event(event);
    event->is_set = false;
}

bool caw_event_is_set(const caw_event *event) {
    return event->is_set;
}

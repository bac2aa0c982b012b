/* What a loop does between its tasks: I/O, reports, and giving memory back. */
#include "core/heap.h"
#include "hosted.h"

#if CAW__HOSTED
/* While tasks stay ready and this many polls have found nothing, polls are spaced out. */
enum { EAGER_POLLS = 16 };
#define POLL_SPACING (50 * CAW_US)
#define SETTLING_PAUSE CAW_MS
#define TRIM_DELAY CAW_SEC

void caw_port_idle(caw_thread_state *self, caw_ns deadline) {
    caw_ns left = deadline > 0 && deadline != CAW_FOREVER ? deadline - caw_port_now() : 0;
    caw__backend_wait(self->port_data, deadline == CAW_FOREVER ? -1 : left > 0 ? left : 0);
}

void caw_port_wake(caw_thread_state *thread) {
    caw__backend_wake(thread->port_data);
}

void caw__attend_outside(struct caw__loop *loop) {
    struct caw__hosted *hosted = hosted_of(loop);
    hosted->has_had_mail = true;
    caw__pass_on_shared_wake(loop);
    if (hosted->has_callers && atomic_exchange(&hosted->has_callers, false))
        hosted->answer_door(loop, DOOR_STAYS);
    if (hosted->wants_dump) {
        caw__report_tasks("the tasks of one loop");
        hosted->wants_dump = false;
    }
    if (hosted->is_told_to_stop && atomic_exchange(&hosted->is_told_to_stop, false))
        hosted->on_stop_request(loop);
    if (loop->suspect) {
        caw__report_suspect(loop->suspect);
        loop->suspect = NULL;
    }
}

void caw__glance(struct caw__loop *loop) {
    struct caw__hosted *hosted = hosted_of(loop);
    if (hosted->empty_polls >= EAGER_POLLS && !loop->is_virtual) {
        caw_ns now = caw_port_now();
        if (now - hosted->last_poll < POLL_SPACING)
            return;
        hosted->last_poll = now;
    }
    if (caw__backend_wait(hosted->backend, 0))
        hosted->empty_polls = 0;
    else if (hosted->empty_polls < EAGER_POLLS)
        hosted->empty_polls++;
}

bool caw__settle(struct caw__loop *loop, bool may_pause) {
    struct caw__backend *backend = hosted_of(loop)->backend;
    if (caw__backend_settle(backend))
        return true;
    if (may_pause && caw__backend_is_settling(backend))
        caw__backend_wait(backend, SETTLING_PAUSE);
    return false;
}

/* Pages that are free are marked, and those that nothing has needed a second later are released.
 * That is done a step at a time, with a turn of the loop between steps. Gives the time of the next.
 */
static caw_ns trim_when_due(struct caw__hosted *hosted) {
    if (hosted->trim_time) {
        if (hosted->trim_time > caw_port_now())
            return hosted->trim_time;
        if (caw__heap_trim_step())
            return 0;
        hosted->trim_time = 0;
    }
    if (!caw__heap_has_surplus())
        return CAW_FOREVER;
    caw__heap_mark_surplus();
    return hosted->trim_time = caw_port_now() + TRIM_DELAY;
}

caw_ns caw__prepare_to_sleep(struct caw__loop *loop, caw_ns deadline) {
    struct caw__hosted *hosted = hosted_of(loop);
    hosted->empty_polls = 0;
    if (!deadline && caw__backend_is_settling(hosted->backend) &&
        caw__wheel_next(&loop->wheel) > loop->virtual_now)
        deadline = caw_port_now() + SETTLING_PAUSE;
    caw_ns trim =
        hosted->trim_time || caw__heap_has_surplus() ? trim_when_due(hosted) : CAW_FOREVER;
    return trim < deadline ? trim : deadline;
}

caw_ns caw__flush(struct caw__loop *loop) {
    caw_ns limit = caw__backend_flush(hosted_of(loop)->backend);
    return limit < 0 ? CAW_FOREVER : limit;
}

void caw__note_deadlock(struct caw__loop *loop) {
    if (hosted_of(loop)->door && !loop->top.region.cancelled)
        return; /* another thread may yet call */
    if (!hosted_of(loop)->reported_deadlock)
        caw__report_tasks("deadlock: every task is waiting, and nothing can wake one");
    hosted_of(loop)->reported_deadlock = true;
}
#endif

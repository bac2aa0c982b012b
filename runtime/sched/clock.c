/* The clock, timers and sleeping. */
#include "loop.h"

caw_ns caw_now(void) {
    struct caw__loop *loop = loop_or_null();
    return loop ? loop_now(loop) : caw_port_now();
}

void caw_timer_start(caw_timer *timer, caw_ns delay, void (*fire)(caw_timer *)) {
    timer_start(this_loop(), timer, delay, fire);
}

void caw_timer_stop(caw_timer *timer) {
    if (timer->link.next)
        wheel_remove(&this_loop()->wheel, timer);
}

static void end_sleep(caw_timer *timer) {
    caw_wait_complete(&caw_container_of(timer, struct caw_sleep_co_wait, timer)->wait, 0);
}

static void abort_sleep(caw_wait *wait) {
    caw_timer_stop(&caw_container_of(wait, struct caw_sleep_co_wait, wait)->timer);
    caw_wait_complete(wait, -ECANCELED);
}

int caw_sleep_co_wait_start(struct caw_sleep_co_wait *self, caw_context *context, int *result,
                            caw_ns delay) {
    static const caw_wait_type type = {NAMED("a timer"), abort_sleep,
                                       DESCRIBED_BY(caw__describe_sleep)};
    (void)context;
    if (caw_cancelled())
        return caw_wait_ready(&self->wait, result, -ECANCELED);
    timer_start(this_loop(), &self->timer, delay, end_sleep);
    return caw_wait_park(&self->wait, &type);
}

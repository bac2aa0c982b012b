/* The clock, timers and sleeping. */
#define _DEFAULT_SOURCE

#include <time.h>

#include "loop.h"

caw_ns caw__real_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * CAW_SEC + now.tv_nsec;
}

caw_ns caw_now(void) {
    struct caw__loop *loop = loop_or_null();
    return loop ? loop_now(loop) : caw__real_now();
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

static void describe_sleep(const caw_wait *wait, FILE *out) {
    caw_ns deadline = caw_container_of(wait, struct caw_sleep_co_wait, wait)->timer.deadline;
    caw_ns now = caw_now();
    if (deadline == CAW_FOREVER)
        (void)fputs(" that never fires", out);
    else if (deadline < now)
        (void)fputs(" that is due", out);
    else
        (void)fprintf(out, " that fires in %.3f s", (double)(deadline - now) / CAW_SEC);
}

int caw_sleep_co_wait_start(struct caw_sleep_co_wait *self, caw_context *context, int *result,
                            caw_ns delay) {
    static const caw_wait_type type = {"a timer", abort_sleep, describe_sleep};
    (void)context;
    if (caw_cancelled())
        return caw_wait_ready(&self->wait, result, -ECANCELED);
    timer_start(this_loop(), &self->timer, delay, end_sleep);
    return caw_wait_park(&self->wait, &type);
}

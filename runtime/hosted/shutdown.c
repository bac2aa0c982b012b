/* What a request to stop, such as SIGTERM, does to `async int main`. */
#include "hosted.h"

#if CAW__HAS_IO
/* A signal handler reads these two. */
static _Atomic(caw_ns) timeout = 10 * CAW_SEC, grace;

static caw_event *event;
static caw_timer grace_timer;
static bool has_set_event, has_cancelled_main;

void caw_set_shutdown_timeout(caw_ns limit) {
    timeout = limit > 0 ? limit : 1;
}

void caw_on_shutdown(caw_event *stop, caw_ns time) {
    if (!loop_or_null() || !hosted_of(loop_or_null())->on_stop_request)
        caw__fail("caw_on_shutdown needs the loop of async int main");
    event = stop;
    grace = stop && time > 0 ? time : 0;
}

caw_ns caw__shutdown_limit(void) {
    const caw_ns longest = INT32_MAX * CAW_SEC, first = grace, second = timeout;
    return first > longest || second > longest - first ? CAW_FOREVER : first + second;
}

static bool main_is_running(const struct caw__loop *loop) {
    return loop->main && !(loop->main->root.flags & CAW__FINISHED);
}

static void cancel_main(caw_timer *timer) {
    (void)timer;
    has_cancelled_main = main_is_running(this_loop());
    caw_cancel(this_loop()->main);
}

void caw__begin_shutdown(struct caw__loop *loop) {
    if (!event) {
        cancel_main(NULL);
    } else if (main_is_running(loop)) { /* or else the event may have been a local of main */
        has_set_event = true;
        caw_event_set(event);
        caw_timer_start(&grace_timer, grace, cancel_main);
    }
}

bool caw__main_has_drained(void) {
    return has_set_event && !has_cancelled_main;
}
#endif

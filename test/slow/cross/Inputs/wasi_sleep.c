/* On WASI a loop sleeps and does not spin, takes a wake from a timer, and uses WASI's codes. */
#include <cawait.h>

#include "check.h"

_Static_assert(CAW_CANCELED == -ECANCELED && ECANCELED != 125, "the codes are WASI's own");

static int sleeps;
static caw_waker *waker;

int __real_clock_nanosleep(const void *clock, int flags, const void *span, void *left);

int __wrap_clock_nanosleep(const void *clock, int flags, const void *span, void *left) {
    sleeps++;
    return __real_clock_nanosleep(clock, flags, span, left);
}

static void wake(caw_timer *timer) {
    (void)timer;
    waker->wake(waker);
}

async int main(void) {
    caw_ns start = caw_now();
    CHECK_EQ(await caw_wait_for(200 * CAW_MS + 1, caw_sleep(CAW_FOREVER)), -ETIMEDOUT);
    CHECK(caw_now() - start > 200 * CAW_MS);
    CHECK(sleeps >= 1 && sleeps <= 8);

    caw_timer timer = {0};
    waker = caw_current_waker();
    caw_timer_start(&timer, CAW_MS, wake);
    CHECK_EQ(await caw_suspend(), 0);
    return 42;
}

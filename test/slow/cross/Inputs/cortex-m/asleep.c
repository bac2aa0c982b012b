/* The loop sleeps when it is idle. Linked with --wrap=caw_port_idle. QEMU skips the time that is
 * spent in `wfi`, so a port that spun instead would take hours to get through this. */
#include "loops.h"

static long idles;

void __real_caw_port_idle(caw_thread_state *self, caw_ns deadline);

void __wrap_caw_port_idle(caw_thread_state *self, caw_ns deadline) {
    idles++;
    __real_caw_port_idle(self, deadline);
}

static async void wait_for_nothing(void) {
    caw_future future = {0};
    caw_event event = {0};
    await caw_all(caw_suspend(), caw_future_wait(&future, NULL), caw_event_wait(&event),
                  caw_sleep(CAW_FOREVER));
}

/* The port sleeps for four seconds at most, and its counter wraps after 72 minutes. */
async int main(void) {
    const long seconds = 2 * 60 * 60;
    caw_ns start = caw_now();
    EXPECT(await caw_wait_for(seconds * CAW_SEC, wait_for_nothing()) == -ETIMEDOUT);
    caw_ns late = caw_now() - start - seconds * CAW_SEC;
    EXPECT(late >= 0 && late < CAW_MS);
    EXPECT(idles > seconds / 5 && idles < seconds / 4);
    return 0;
}

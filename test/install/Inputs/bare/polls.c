/* Needs only the core. */
#include <cawait/keywords.h>

static async void wait_once(void) {
    await caw_suspend();
}

int main(void) {
    static caw_frame(wait_once) frame;
    caw_coro *coro = caw_init(&frame, wait_once());
    int was_suspended = caw_coro_poll(coro, NULL);
    return !was_suspended || caw_coro_poll(coro, NULL);
}

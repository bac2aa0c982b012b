/* A port whose time passes only while it idles, and which checks how the scheduler calls it. */
#include <stdio.h>
#include <stdlib.h>

#include <cawait/port.h>

#include "expect.h"

enum { TOKEN = 0x5a };

static caw_ns now = 12345 * CAW_SEC;
static bool is_locked, is_woken;

void caw_panic(const char *message) {
    fprintf(stderr, "panic: %s\n", message);
    exit(1);
}

caw_ns caw_port_now(void) {
    return now;
}

/* It returns early, as a port may. */
void caw_port_idle(caw_thread_state *self, caw_ns deadline) {
    EXPECT(self == caw_port_thread() && !is_locked);
    EXPECT(is_woken || deadline != CAW_FOREVER);
    if (!is_woken && deadline > now)
        now += (deadline - now + 1) / 2;
    is_woken = false;
}

void caw_port_wake(caw_thread_state *thread) {
    EXPECT(thread == caw_port_thread());
    is_woken = true;
}

uintptr_t caw_port_lock(const void *object) {
    EXPECT(object && !is_locked);
    is_locked = true;
    return TOKEN;
}

void caw_port_unlock(uintptr_t saved) {
    EXPECT(saved == TOKEN && is_locked);
    is_locked = false;
}

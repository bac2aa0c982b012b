/* A port whose time passes only while it idles. */
#include <cawait/port.h>

static caw_ns now;

caw_ns caw_port_now(void) {
    return now;
}

void caw_port_idle(caw_thread_state *self, caw_ns deadline) {
    (void)self;
    if (deadline > now)
        now = deadline;
}

void caw_port_wake(caw_thread_state *thread) {
    (void)thread;
}

uintptr_t caw_port_lock(const void *object) {
    (void)object;
    return 0;
}

void caw_port_unlock(uintptr_t saved) {
    (void)saved;
}

/* Letting I/O come to rest before a virtual clock jumps.
 *
 * What is written to a local socket or a pipe can be read at once, unless TCP holds it back for a
 * timer of its own, which runs on the real clock. Mostly the sender waits for an acknowledgement
 * that the receiver delays, so the receiver is told to send it now. Whatever is still on its way
 * after that is waited for. Only descriptors that were used since the last jump are looked at. */
#include "system.h"

#if CAW__HAS_IO
#include "driver.h"

enum {
    /* A segment that has been sent may yet be with a kernel thread. */
    DELIVERY = 1000000,
    /* Linux holds data for 200 ms if the socket is corked, or the peer's window is small. */
    LONGEST_HOLD = 300000000
};

/* How long the socket's output may take to arrive; 0 if there is none, or it waits for a reader. */
static int64_t time_in_transit(struct caw__backend *backend, int fd) {
    enum caw__transit transit = caw__tcp_transit(fd);
    backend->saw_hold |= transit == CAW__HELD_BACK;
    /* What was held back is sent late, and has yet to be delivered then. */
    return transit == CAW__AT_REST ? 0 : backend->saw_hold ? LONGEST_HOLD : DELIVERY;
}

static void hurry_tcp(struct caw__backend *backend) {
    for (uint32_t rest = caw__list_take(backend, CAW__USED); rest;) {
        int fd = caw__list_pop(backend, CAW__USED, &rest);
        if (caw__tcp_hurry(fd))
            caw__list_add(backend, CAW__USED, fd);
    }
}

/* Leaves in the list only the sockets that are worth more waiting. */
static void drop_settled(struct caw__backend *backend, int64_t waited) {
    for (uint32_t rest = caw__list_take(backend, CAW__USED); rest;) {
        int fd = caw__list_pop(backend, CAW__USED, &rest);
        if (time_in_transit(backend, fd) > waited)
            caw__list_add(backend, CAW__USED, fd);
    }
}

bool caw__backend_settle(struct caw__backend *backend) {
    int64_t since = backend->settling_since;
    backend->settling_since = 0;
    if (!backend->pending)
        return true;
    backend->retry_at = 0;
    if (caw__backend_wait(backend, 0))
        return false;
    hurry_tcp(backend);
    if (!backend->lists[CAW__USED])
        return true;
    int64_t now = caw_port_now();
    if (!since) {
        since = now;
        backend->saw_hold = false;
    }
    drop_settled(backend, now - since);
    if (caw__backend_wait(backend, 0))
        return false;
    backend->settling_since = backend->lists[CAW__USED] ? since : 0;
    return !backend->settling_since;
}
#endif

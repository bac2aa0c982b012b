/* Operations that the kernel cannot wait for.
 *
 * A Unix datagram that is sent to an address needs room in the receiver's queue, but its socket
 * polls as writable all the same. On Windows, nothing polls a pipe or the console. Such an
 * operation is stalled: it keeps its place in its queue, no driver watches it, and it is tried
 * again after pauses that grow for as long as none succeeds. */
#include "system.h"

#if CAW__HAS_IO
#include "driver.h"

enum { SHORTEST_PAUSE = 50000, LONGEST_PAUSE = 10000000 };

static void begin_pause(struct caw__backend *backend, int64_t pause) {
    backend->pause = pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE;
    backend->retry_at = caw_port_now() + backend->pause;
}

void caw__backend_stall(struct caw__backend *backend, struct caw__op *op) {
    if (!backend->lists[CAW__STALLED])
        begin_pause(backend, SHORTEST_PAUSE);
    op->state = CAW__OP_STALLED;
    caw__list_add(backend, CAW__STALLED, op->fd);
}

static void retry(struct caw__backend *backend, int fd, int direction) {
    struct caw__op *op = backend->descriptors[fd].first[direction];
    if (op && op->state & CAW__OP_STALLED) {
        op->state = 0;
        caw__backend_advance(backend, fd, direction, backend->driver->start);
    }
}

void caw__backend_retry_stalled(struct caw__backend *backend) {
    int64_t pause = backend->pause;
    size_t pending = backend->pending;
    for (uint32_t rest = caw__list_take(backend, CAW__STALLED); rest;) {
        int fd = caw__list_pop(backend, CAW__STALLED, &rest);
        retry(backend, fd, CAW__INPUT);
        retry(backend, fd, CAW__ROOM);
    }
    if (backend->pending == pending)
        begin_pause(backend, 2 * pause);
}

int64_t caw__backend_until_retry(const struct caw__backend *backend, int64_t limit) {
    int64_t left = backend->retry_at - caw_port_now();
    return limit >= 0 && limit < left ? limit : left > 0 ? left : 0;
}
#endif

/* poll, or WSAPoll. Entry 0 is the wake-up. A descriptor's `place` is its entry, or 0; the entries
 * are brought up to date with the queues just before each wait. */
#include "system.h"

#if CAW__HAS_IO
#include "driver.h"

/* poll has no descriptor that stands for the others, so a host loop must come back this often. */
enum { HOST_INTERVAL = 2000000 };

struct poller {
    struct caw__backend backend;
    struct pollfd *entries;
    uint32_t count, capacity;
};

static struct poller *poller_of(struct caw__backend *backend) {
    return (struct poller *)backend;
}

static int add_entry(struct poller *poller, int fd) {
    if (poller->count == poller->capacity) {
        uint32_t capacity = poller->capacity ? 2 * poller->capacity : 64;
        struct pollfd *entries = caw__resize_array(poller->entries, capacity, sizeof *entries);
        if (!entries)
            return -ENOMEM;
        poller->entries = entries;
        poller->capacity = capacity;
    }
    poller->entries[poller->count++] = (struct pollfd){caw__native(fd), POLLIN, 0};
    return 0;
}

static bool poll_start(struct caw__backend *backend, struct caw__op *op) {
    struct caw__descriptor *descriptor = &backend->descriptors[op->fd];
    if (caw__op_attempt(backend, op))
        return true;
    if (descriptor->place || op->state & CAW__OP_STALLED)
        return false;
    op->result = add_entry(poller_of(backend), op->fd);
    if (op->result < 0)
        return true;
    descriptor->place = poller_of(backend)->count - 1;
    return false;
}

static void poll_forget(struct caw__backend *backend, int fd, bool had_waiters) {
    (void)backend;
    (void)fd;
    (void)had_waiters;
}

static void update_entries(struct poller *poller) {
    uint32_t kept = 1;
    for (uint32_t i = 1; i < poller->count; i++) {
        int fd = caw__fd_of(poller->entries[i].fd);
        struct caw__descriptor *descriptor = &poller->backend.descriptors[fd];
        const struct caw__op *writer = descriptor->first[CAW__ROOM];
        int events = (descriptor->first[CAW__INPUT] ? POLLIN : 0) |
                     (writer && !(writer->state & CAW__OP_STALLED) ? POLLOUT : 0);
        descriptor->place = events ? kept : 0;
        if (events)
            poller->entries[kept++] = (struct pollfd){caw__native(fd), (short)events, 0};
    }
    poller->count = kept;
}

static void poll_wait(struct caw__backend *backend, int64_t timeout) {
    struct poller *poller = poller_of(backend);
    update_entries(poller);
    int ready = caw__poll(poller->entries, poller->count, timeout);
    if (ready < 0 && ready != -EINTR && ready != -ENOMEM && ready != -EAGAIN)
        caw__fail("poll failed: are more descriptors awaited than RLIMIT_NOFILE allows?");
    if (ready <= 0)
        return;
    if (poller->entries[0].revents)
        caw__backend_clear_wake(backend);
    for (uint32_t i = 1; i < poller->count; i++) {
        struct pollfd entry = poller->entries[i];
        if (entry.revents & ~POLLOUT)
            caw__backend_advance(backend, caw__fd_of(entry.fd), CAW__INPUT, caw__op_attempt);
        if (entry.revents & ~POLLIN)
            caw__backend_advance(backend, caw__fd_of(entry.fd), CAW__ROOM, caw__op_attempt);
    }
}

static int poll_descriptor(struct caw__backend *backend) {
    return backend->wake_fd;
}

static int64_t poll_flush(struct caw__backend *backend) {
    struct poller *poller = poller_of(backend);
    if (!backend->pending)
        return -1;
    update_entries(poller);
    return caw__poll(poller->entries, poller->count, 0) != 0 ? 0 : HOST_INTERVAL;
}

static int poll_open(struct caw__backend *backend) {
    return add_entry(poller_of(backend), backend->wake_fd);
}

static void poll_close(struct caw__backend *backend) {
    free(poller_of(backend)->entries);
}

const struct caw__driver caw__poll_driver = {
    .name = "poll",
    .size = sizeof(struct poller),
    .open = poll_open,
    .close = poll_close,
    .start = poll_start,
    .forget = poll_forget,
    .wait = poll_wait,
    .descriptor = poll_descriptor,
    .flush = poll_flush,
};
#endif

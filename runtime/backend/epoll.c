/* Edge-triggered epoll.
 *
 * A descriptor is registered once, for both directions, and a read that follows a short read of a
 * TCP socket is not even tried. After a plain close() both shortcuts would be about a file that has
 * gone, so a wait that took one is a suspect: if it lasts, its registration is renewed. */
#include "system.h"

#if CAW__LINUX
#include "driver.h"

#include <sys/epoll.h>

enum {
    BATCH = 256,
    MILLISECOND = 1000000,
    SUSPECT_AFTER = 10 * MILLISECOND,
    SLOW_TURN = 2 * SUSPECT_AFTER
};

enum {
    HINT_REGISTERED = 1,
    HINT_SHORT_READS_DRAIN = 2, /* TCP, and no end or error has shared an edge with the data */
    HINT_DRAINED = 4,
    HINT_SUSPECT = 8, /* in the list of suspects, where `place` is the next one's fd plus 1 */
    HINT_FRESH = 16   /* has begun a wait since the last review */
};

struct epoll {
    struct caw__backend backend;
    int fd;
    bool whole_milliseconds; /* there is no epoll_pwait2 before Linux 5.11 */
    uint32_t suspects;       /* the first one's fd plus 1 */
    int64_t reviewed_at;
    struct epoll_event events[BATCH];
};

static struct epoll *epoll_of(struct caw__backend *backend) {
    return (struct epoll *)backend;
}

static bool attempt(struct caw__backend *backend, struct caw__op *op) {
    struct caw__descriptor *descriptor = &backend->descriptors[op->fd];
    if (!caw__op_attempt(backend, op))
        return false;
    if (op->kind == CAW__OP_READ && descriptor->hints & HINT_SHORT_READS_DRAIN && op->result > 0 &&
        (size_t)op->result < op->size)
        descriptor->hints |= HINT_DRAINED;
    return true;
}

static bool is_tcp(int fd) {
    int protocol;
    socklen_t size = sizeof protocol;
    return getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &size) == 0 &&
           protocol == IPPROTO_TCP;
}

static int control(const struct epoll *epoll, int command, int fd) {
    struct epoll_event event = {EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, {.fd = fd}};
    return epoll_ctl(epoll->fd, command, fd, &event) < 0 ? errno : 0;
}

static int enrol(struct epoll *epoll, int fd) {
    struct caw__descriptor *descriptor = &epoll->backend.descriptors[fd];
    int error = control(epoll, EPOLL_CTL_ADD, fd);
    if (error == EEXIST) {
        descriptor->hints |= HINT_REGISTERED;
        return 0;
    }
    descriptor->hints &= HINT_SUSPECT;
    if (!error)
        descriptor->hints |= HINT_REGISTERED | (is_tcp(fd) ? HINT_SHORT_READS_DRAIN : 0);
    return -error;
}

/* Takes no shortcut. */
static bool attempt_or_enrol(struct caw__backend *backend, struct caw__op *op) {
    if (attempt(backend, op))
        return true;
    op->result = enrol(epoll_of(backend), op->fd);
    return op->result < 0;
}

static bool epoll_start(struct caw__backend *backend, struct caw__op *op) {
    struct epoll *epoll = epoll_of(backend);
    struct caw__descriptor *descriptor = &backend->descriptors[op->fd];
    if (!(descriptor->hints & HINT_REGISTERED))
        return attempt_or_enrol(backend, op);
    bool futile = op->kind == CAW__OP_READ && descriptor->hints & HINT_DRAINED;
    if (!futile && attempt(backend, op))
        return true;
    if (!(descriptor->hints & HINT_SUSPECT)) {
        descriptor->place = epoll->suspects;
        epoll->suspects = (uint32_t)op->fd + 1;
    }
    descriptor->hints |= HINT_SUSPECT | HINT_FRESH;
    return false;
}

/* The close drops the registration. If a duplicate keeps it, its events are merely spurious. */
static void epoll_forget(struct caw__backend *backend, int fd, bool had_waiters) {
    (void)had_waiters;
    backend->descriptors[fd].hints &= HINT_SUSPECT;
}

static int64_t coarse_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* True if the file is the one that was registered. The kernel then has an event for whatever it is
 * ready for. Otherwise its operations start afresh. */
static bool renew(struct epoll *epoll, int fd) {
    if (control(epoll, EPOLL_CTL_MOD, fd) == 0)
        return true;
    epoll->backend.descriptors[fd].hints = 0;
    caw__backend_advance(&epoll->backend, fd, CAW__INPUT, attempt_or_enrol);
    caw__backend_advance(&epoll->backend, fd, CAW__ROOM, attempt_or_enrol);
    return false;
}

/* Returns whether that may have raised events. */
static bool review_suspects(struct epoll *epoll, bool fresh_ones_too) {
    bool has_renewed = false;
    epoll->reviewed_at = coarse_now();
    for (uint32_t *link = &epoll->suspects; *link;) {
        int fd = (int)*link - 1;
        struct caw__descriptor *descriptor = &epoll->backend.descriptors[fd];
        if (descriptor->hints & HINT_FRESH && !fresh_ones_too) {
            descriptor->hints &= (uint8_t)~HINT_FRESH;
            link = &descriptor->place;
            continue;
        }
        *link = descriptor->place;
        descriptor->hints &= (uint8_t)~(HINT_SUSPECT | HINT_FRESH);
        if (descriptor->first[CAW__INPUT] || descriptor->first[CAW__ROOM])
            has_renewed |= renew(epoll, fd);
    }
    return has_renewed;
}

static int64_t time_to_review(const struct epoll *epoll) {
    int64_t left = epoll->reviewed_at + SUSPECT_AFTER - coarse_now();
    return left > 0 ? left : 0;
}

static void dispatch(struct caw__backend *backend, int fd, uint32_t events) {
    if (fd == backend->wake_fd) {
        caw__backend_clear_wake(backend);
        return;
    }
    struct caw__descriptor *descriptor = &backend->descriptors[fd];
    if (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR))
        descriptor->hints &= (uint8_t)~HINT_SHORT_READS_DRAIN;
    if (events & ~(uint32_t)EPOLLOUT) {
        descriptor->hints &= (uint8_t)~HINT_DRAINED;
        caw__backend_advance(backend, fd, CAW__INPUT, attempt);
    }
    if (events & (EPOLLOUT | EPOLLHUP | EPOLLERR))
        caw__backend_advance(backend, fd, CAW__ROOM, attempt);
}

static int collect(struct epoll *epoll, int64_t timeout) {
    if (timeout > 0 && !epoll->whole_milliseconds) {
        const int64_t limit[] = {timeout / 1000000000, timeout % 1000000000}; /* on 32 bits too */
        int count = (int)syscall(CAW__EPOLL_PWAIT2, (long)epoll->fd, epoll->events, (long)BATCH,
                                 limit, NULL, 0L);
        if (count >= 0 || errno == EINTR)
            return count;
        epoll->whole_milliseconds = true;
    }
    return epoll_wait(epoll->fd, epoll->events, BATCH, caw__milliseconds(timeout));
}

/* Returns how many events there were. They come oldest first, so when there have been as many as
 * there are descriptors, any others came after we began. */
__attribute__((always_inline)) static inline size_t dispatch_all(struct epoll *epoll,
                                                                 int64_t timeout) {
    for (size_t total = 0;; timeout = 0) {
        int count = collect(epoll, timeout);
        if (count < 0 && errno != EINTR)
            caw__fail("epoll_wait failed: was the loop's descriptor closed?");
        for (int i = 0; i < count; i++, total++)
            dispatch(&epoll->backend, epoll->events[i].data.fd, epoll->events[i].events);
        if (count < BATCH || total > epoll->backend.descriptor_count)
            return total;
    }
}

static void epoll_wait_for(struct caw__backend *backend, int64_t timeout) {
    struct epoll *epoll = epoll_of(backend);
    if (epoll->suspects && (timeout < 0 || timeout > SUSPECT_AFTER))
        timeout = SUSPECT_AFTER;
    size_t events = dispatch_all(epoll, timeout);
    if (!epoll->suspects)
        return;
    int64_t since_review = coarse_now() - epoll->reviewed_at;
    /* Deadlines may follow a look, and after a slow turn even a fresh wait has lasted long. */
    bool is_last_chance = timeout == 0 && (!backend->finished || since_review >= SLOW_TURN);
    bool fresh_ones_too = events == 0 || is_last_chance;
    if ((fresh_ones_too || since_review >= SUSPECT_AFTER) && review_suspects(epoll, fresh_ones_too))
        dispatch_all(epoll, 0);
}

static int epoll_descriptor(struct caw__backend *backend) {
    return epoll_of(backend)->fd;
}

static int64_t epoll_flush(struct caw__backend *backend) {
    return epoll_of(backend)->suspects ? time_to_review(epoll_of(backend)) : -1;
}

static int epoll_open(struct caw__backend *backend) {
    struct epoll *epoll = epoll_of(backend);
    struct epoll_event wake = {EPOLLIN, {.fd = backend->wake_fd}};
    epoll->fd = epoll_create1(EPOLL_CLOEXEC);
    if (epoll->fd < 0)
        return -errno;
    if (epoll_ctl(epoll->fd, EPOLL_CTL_ADD, backend->wake_fd, &wake) == 0)
        return 0;
    int error = -errno;
    close(epoll->fd);
    return error;
}

static void epoll_close(struct caw__backend *backend) {
    close(epoll_of(backend)->fd);
}

const struct caw__driver caw__epoll_driver = {
    .name = "epoll",
    .size = sizeof(struct epoll),
    .open = epoll_open,
    .close = epoll_close,
    .start = epoll_start,
    .forget = epoll_forget,
    .wait = epoll_wait_for,
    .descriptor = epoll_descriptor,
    .flush = epoll_flush,
};
#endif

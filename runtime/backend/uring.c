/* io_uring, from Linux 6.1.
 *
 * Reads and writes of sockets are one-shot requests, which reach the kernel together at the next
 * wait. Everything else is a poll request followed by the same attempt that the other drivers make,
 * so pipes raise no SIGPIPE, no kernel worker is left blocked on a terminal, and a cancelled accept
 * has nothing to leak. An operation has one request in flight, and ends on that request's
 * completion only; the completions of cancels are ignored. */
#include "system.h"

#if CAW__LINUX && defined(CAW_HAVE_LIBURING)
#include "driver.h"

#include <errno.h>
#include <liburing.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { SUBMISSIONS = 512, COMPLETIONS = 4096, LARGEST_TRANSFER = 1 << 30 };

/* The user data of requests that are no operation's. */
enum { TAG_IGNORED, TAG_WAKE };

enum { OP_POLLING = CAW__OP_DRIVER };

/* The last receive left nothing, so the next can go straight to waiting. */
enum { HINT_DRAINED = 1 };

struct uring {
    struct caw__backend backend;
    struct io_uring ring;
    int host_fd; /* an eventfd for a host loop, or -1 */
};

static struct uring *uring_of(struct caw__backend *backend) {
    return (struct uring *)backend;
}

static void check_enter(int result) {
    if (result < 0 && result != -EINTR && result != -ETIME && result != -EAGAIN && result != -EBUSY)
        caw__fail(
            "io_uring_enter failed: was the loop's descriptor closed, or its thread changed?");
}

static struct io_uring_sqe *next_request(struct uring *uring) {
    struct io_uring_sqe *request;
    while (CAW__UNLIKELY(!(request = io_uring_get_sqe(&uring->ring))))
        check_enter(io_uring_submit(&uring->ring));
    return request;
}

static void request_wake(struct uring *uring) {
    struct io_uring_sqe *request = next_request(uring);
    io_uring_prep_poll_add(request, uring->backend.wake_fd, POLLIN);
    request->user_data = TAG_WAKE;
}

static void request_poll(struct uring *uring, struct caw__op *op) {
    struct io_uring_sqe *request = next_request(uring);
    io_uring_prep_poll_add(request, op->fd, caw__op_direction(op) == CAW__INPUT ? POLLIN : POLLOUT);
    io_uring_sqe_set_data(request, op);
    op->state = OP_POLLING;
}

/* A poll request always reports POLLRDHUP. Waiting for room in a socket whose peer has only stopped
 * writing would spin on that, so it looks again after a pause instead. */
static void request_pause(struct uring *uring, struct caw__op *op) {
    static struct __kernel_timespec interval = {0, 5000000};
    struct io_uring_sqe *request = next_request(uring);
    io_uring_prep_timeout(request, &interval, 0, 0);
    io_uring_sqe_set_data(request, op);
    op->state = OP_POLLING;
}

static void request_transfer(struct uring *uring, struct caw__op *op, unsigned hints) {
    struct io_uring_sqe *request = next_request(uring);
    size_t size = op->size < LARGEST_TRANSFER ? op->size : LARGEST_TRANSFER;
    if (op->kind == CAW__OP_READ) {
        io_uring_prep_recv(request, op->fd, op->data, size, 0);
        request->ioprio = hints & HINT_DRAINED ? IORING_RECVSEND_POLL_FIRST : 0;
    } else {
        io_uring_prep_send(request, op->fd, op->data, size, MSG_NOSIGNAL);
    }
    io_uring_sqe_set_data(request, op);
}

static bool attempt_or_poll(struct uring *uring, struct caw__op *op) {
    if (caw__op_attempt(&uring->backend, op))
        return true;
    if (!(op->state & CAW__OP_STALLED))
        request_poll(uring, op);
    return false;
}

static bool uring_start(struct caw__backend *backend, struct caw__op *op) {
    if (op->state & CAW__OP_STOPPING) /* by the `done` of the one before it */
        return caw__op_account(op, -ECANCELED);
    const struct caw__descriptor *descriptor = &backend->descriptors[op->fd];
    bool transfer = op->kind <= CAW__OP_WRITE || op->kind == CAW__OP_WRITE_ALL;
    if (!transfer || descriptor->kind != CAW__FILE_SOCKET)
        return attempt_or_poll(uring_of(backend), op);
    request_transfer(uring_of(backend), op, descriptor->hints);
    return false;
}

static void uring_stop(struct caw__backend *backend, struct caw__op *op) {
    struct io_uring_sqe *request = next_request(uring_of(backend));
    io_uring_prep_cancel(request, op, 0);
    request->user_data = TAG_IGNORED;
}

/* Requests name the file by number until they are submitted, and then hold it open until they
 * complete. Both must be over before the close. */
static void uring_forget(struct caw__backend *backend, int fd, bool had_waiters) {
    struct io_uring *ring = &uring_of(backend)->ring;
    backend->descriptors[fd].hints = 0;
    while (had_waiters && io_uring_sq_ready(ring) > 0)
        check_enter(io_uring_submit_and_get_events(ring));
}

static bool give_up(struct caw__op *op) {
    op->result = op->state & CAW__OP_ORPHANED ? -EBADF : -ECANCELED;
    return true;
}

/* This and the next return true if the operation is over, and else have made a new request. */
static bool after_poll(struct uring *uring, struct caw__op *op, int events) {
    if (op->state & CAW__OP_STOPPING)
        return give_up(op);
    if (events < 0 && events != -ETIME && events != -ECANCELED)
        return caw__op_account(op, events);
    if (caw__op_attempt(&uring->backend, op))
        return true;
    if (op->state & CAW__OP_STALLED)
        return false;
    if (events > 0 && !(events & (POLLIN | POLLOUT)))
        request_pause(uring, op);
    else
        request_poll(uring, op);
    return false;
}

static bool after_transfer(struct uring *uring, struct caw__op *op, int result, unsigned flags) {
    struct caw__descriptor *descriptor = &uring->backend.descriptors[op->fd];
    /* Some kernels give EAGAIN for a non-blocking socket instead of waiting. */
    if (CAW__UNLIKELY(result == -EAGAIN || result == -EINTR || result == -ECANCELED ||
                      result == -ENOTSOCK))
        return op->state & CAW__OP_STOPPING ? give_up(op) : attempt_or_poll(uring, op);
    if (op->kind == CAW__OP_READ && !(op->state & CAW__OP_ORPHANED))
        descriptor->hints = result > 0 && !(flags & IORING_CQE_F_SOCK_NONEMPTY) ? HINT_DRAINED : 0;
    if (caw__op_account(op, result))
        return true;
    if (op->state & CAW__OP_STOPPING)
        return give_up(op);
    request_transfer(uring, op, 0);
    return false;
}

static void complete(struct uring *uring, const struct io_uring_cqe *completion) {
    if (CAW__UNLIKELY(completion->user_data <= TAG_WAKE)) {
        if (completion->user_data == TAG_WAKE) {
            caw__backend_clear_wake(&uring->backend);
            request_wake(uring);
        }
        return;
    }
    struct caw__op *op = io_uring_cqe_get_data(completion);
    bool over = op->state & OP_POLLING
                    ? after_poll(uring, op, completion->res)
                    : after_transfer(uring, op, completion->res, completion->flags);
    if (!over)
        return;
    int fd = op->fd, direction = caw__op_direction(op);
    bool has_successor = !(op->state & CAW__OP_ORPHANED) && op->next != op;
    caw__backend_finish(&uring->backend, op);
    if (has_successor)
        caw__backend_advance(&uring->backend, fd, direction, uring_start);
}

static unsigned enter_and_reap(struct uring *uring, int64_t timeout) {
    struct io_uring *ring = &uring->ring;
    struct io_uring_cqe *completion;
    if (timeout < 0) {
        check_enter(io_uring_submit_and_wait(ring, 1));
    } else if (timeout == 0) {
        check_enter(io_uring_submit_and_get_events(ring));
    } else {
        struct __kernel_timespec limit = {timeout / 1000000000, timeout % 1000000000};
        check_enter(io_uring_submit_and_wait_timeout(ring, &completion, 1, &limit, NULL));
    }
    unsigned head, seen = 0;
    io_uring_for_each_cqe(ring, head, completion) {
        complete(uring, completion);
        seen++;
    }
    io_uring_cq_advance(ring, seen);
    return seen;
}

/* A look must leave nothing behind, but the kernel hands over as few as 20 completions at a time,
 * and one can be a mere step of its operation. So it goes on until it is given none. */
static void uring_wait(struct caw__backend *backend, int64_t timeout) {
    /* A long write to a fast reader must not keep the loop here. */
    enum { MOST_FRUITLESS_LOOKS = 64 };
    for (int fruitless = 0; fruitless < MOST_FRUITLESS_LOOKS;) {
        unsigned finished = backend->finished;
        if (!enter_and_reap(uring_of(backend), timeout) || timeout != 0 || !backend->pending)
            return;
        fruitless += backend->finished == finished;
    }
}

/* With deferred work the ring's own descriptor is not woken, but a registered eventfd is. */
static int uring_descriptor(struct caw__backend *backend) {
    struct uring *uring = uring_of(backend);
    if (uring->host_fd >= 0)
        return uring->host_fd;
    int fd = eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK);
    if (fd < 0)
        return -errno;
    int error = io_uring_register_eventfd(&uring->ring, fd);
    if (error) {
        close(fd);
        return error;
    }
    return uring->host_fd = fd;
}

static int64_t uring_flush(struct caw__backend *backend) {
    struct uring *uring = uring_of(backend);
    eventfd_t signals;
    if (uring->host_fd >= 0)
        eventfd_read(uring->host_fd, &signals);
    check_enter(io_uring_submit_and_get_events(&uring->ring));
    /* The eventfd is signalled for the first piece of deferred work only, so none may be left. */
    struct pollfd work = {uring->ring.ring_fd, POLLIN, 0};
    return io_uring_sq_ready(&uring->ring) > 0 || poll(&work, 1, 0) != 0 ? 0 : -1;
}

static int uring_open(struct caw__backend *backend) {
    struct uring *uring = uring_of(backend);
    struct io_uring_params parameters = {.cq_entries = COMPLETIONS,
                                         .flags = IORING_SETUP_CQSIZE | IORING_SETUP_SUBMIT_ALL |
                                                  IORING_SETUP_SINGLE_ISSUER |
                                                  IORING_SETUP_DEFER_TASKRUN};
    int error = io_uring_queue_init_params(SUBMISSIONS, &uring->ring, &parameters);
    if (error)
        return error;
    io_uring_register_ring_fd(&uring->ring); /* if refused, each enter costs one more look-up */
    uring->host_fd = -1;
    request_wake(uring);
    return 0;
}

static void uring_close(struct caw__backend *backend) {
    struct uring *uring = uring_of(backend);
    io_uring_queue_exit(&uring->ring);
    if (uring->host_fd >= 0)
        close(uring->host_fd);
}

const struct caw__driver caw__uring_driver = {
    .name = "io_uring",
    .size = sizeof(struct uring),
    .open = uring_open,
    .close = uring_close,
    .start = uring_start,
    .stop = uring_stop,
    .forget = uring_forget,
    .wait = uring_wait,
    .descriptor = uring_descriptor,
    .flush = uring_flush,
};

#endif

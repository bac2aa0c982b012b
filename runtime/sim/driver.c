/* The back end's operations on simulated descriptors. */
#include "endpoint.h"

#if CAW__POSIX
int caw__sim_refuse(const char *what) {
    (void)fprintf(stderr, "cawait: %s cannot be simulated\n", what);
    return -ENOTSUP;
}

void caw__sim_notify(int fd) {
    each_member(member) {
        const struct caw__backend *backend = &member->backend;
        if ((size_t)fd < backend->descriptor_count && (backend->descriptors[fd].first[CAW__INPUT] ||
                                                       backend->descriptors[fd].first[CAW__ROOM]))
            caw__list_add(&member->backend, CAW__USED, fd);
    }
}

static ssize_t write_output(const struct caw__op *op) {
    struct iovec whole;
    int count = 0;
    const struct iovec *parts = caw__op_parts(op, &whole, &count);
    struct caw__hush hush;
    caw__hush_begin(&hush, op->fd);
    ssize_t result = 0;
    while ((result = caw__or_errno(writev(op->fd, parts, count))) == -EAGAIN || result == -EINTR)
        poll(&(struct pollfd){.fd = op->fd, .events = POLLOUT}, 1, -1);
    return caw__hush_end(&hush, result);
}

static ssize_t attempt_on_foreign(const struct caw__op *op) {
    struct stat status;
    /* Output must not depend on where it goes, or a replay on a terminal would differ. */
    if ((op->fd == STDOUT_FILENO || op->fd == STDERR_FILENO) &&
        caw__op_direction(op) == CAW__ROOM && op->kind != CAW__OP_SENDMSG)
        return op->kind == CAW__OP_WRITABLE ? 0 : write_output(op);
    if (fstat(op->fd, &status) < 0)
        return -errno;
    if (!S_ISREG(status.st_mode)) {
        char what[80];
        (void)snprintf(what, sizeof what, "descriptor %d, which cawait has not opened,", op->fd);
        return caw__sim_refuse(what);
    }
    if (op->kind == CAW__OP_READABLE || op->kind == CAW__OP_WRITABLE)
        return 0;
    bool needs_socket =
        op->kind == CAW__OP_ACCEPT || op->kind == CAW__OP_RECVMSG || op->kind == CAW__OP_SENDMSG;
    return needs_socket ? -ENOTSOCK : CAW__NEEDS_THREAD;
}

static ssize_t attempt_once(struct endpoint *self, const struct caw__op *op) {
    struct iovec whole;
    int count = 0;
    switch (op->kind) {
    case CAW__OP_READABLE:
    case CAW__OP_WRITABLE:
        return caw__sim_is_ready(self, op->kind == CAW__OP_WRITABLE) ? 0 : -EAGAIN;
    case CAW__OP_ACCEPT:
        return caw__sim_accept(self);
    case CAW__OP_RECVMSG:
        return caw__sim_receive(self, op->data, (int)op->size);
    case CAW__OP_SENDMSG:
        return caw__sim_send(self, op->data);
    default:
        break;
    }
    struct msghdr message = {.msg_iov = (struct iovec *)caw__op_parts(op, &whole, &count)};
    message.msg_iovlen = (__typeof__(message.msg_iovlen))count;
    return op->kind == CAW__OP_READ ? caw__sim_receive(self, &message, 0)
                                    : caw__sim_send(self, &message);
}

static bool attempt_simulated(struct caw__backend *backend, struct caw__op *op) {
    struct endpoint *self = endpoint_of(op->fd);
    (void)backend;
    for (;;) {
        ssize_t result = self ? attempt_once(self, op) : attempt_on_foreign(op);
        if (result == -EAGAIN)
            return false;
        if (caw__op_account(op, result))
            return true;
    }
}

static void wait_simulated(struct caw__backend *backend, int64_t timeout) {
    (void)timeout;
    for (uint32_t rest = caw__list_take(backend, CAW__USED); rest;) {
        int fd = caw__list_pop(backend, CAW__USED, &rest);
        caw__backend_advance(backend, fd, CAW__INPUT, attempt_simulated);
        caw__backend_advance(backend, fd, CAW__ROOM, attempt_simulated);
    }
}

static int open_simulated(struct caw__backend *backend) {
    (void)backend;
    return 0;
}

static void close_simulated(struct caw__backend *backend) {
    (void)backend;
}

static void forget_simulated(struct caw__backend *backend, int fd, bool had_waiters) {
    (void)backend, (void)fd, (void)had_waiters;
}

static int no_descriptor(struct caw__backend *backend) {
    (void)backend;
    return caw__sim_refuse("a loop inside another");
}

static int64_t flush_simulated(struct caw__backend *backend) {
    (void)backend;
    return -1;
}

const struct caw__driver caw__sim_driver = {.name = CAW__SIMULATOR,
                                            .size = sizeof(struct member),
                                            .open = open_simulated,
                                            .close = close_simulated,
                                            .start = attempt_simulated,
                                            .forget = forget_simulated,
                                            .wait = wait_simulated,
                                            .descriptor = no_descriptor,
                                            .flush = flush_simulated};
#endif

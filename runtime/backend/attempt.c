/* Each operation as system calls that return at once, whatever the descriptor's flags. Those belong
 * to an open file that other processes may share, so they are never changed. */
#include "system.h"

#if CAW__POSIX
#include "driver.h"

#include <string.h>

#include <cawait/runtime.h>

/* What a terminal that polls as writable is sure to take. */
enum { TERMINAL_ROOM = 256 };

struct transfer {
    int fd, direction;
    const struct iovec *parts;
    int count;
};

static int check_ready(int fd, int direction) {
    struct pollfd entry = {fd, direction == CAW__INPUT ? POLLIN : POLLOUT, 0};
    int count = caw__poll(&entry, 1, 0);
    if (count < 0)
        return count;
    if (entry.revents & POLLNVAL)
        return -EBADF;
    return entry.revents ? 0 : -EAGAIN;
}

static ssize_t move(struct transfer transfer) {
    if (transfer.direction == CAW__INPUT)
        return caw__or_errno(readv(transfer.fd, transfer.parts, transfer.count));
    return caw__or_errno(writev(transfer.fd, transfer.parts, transfer.count));
}

/* For a blocking file that has polled as ready, and so has input, or `room` bytes of room. */
static ssize_t move_within(struct transfer transfer, size_t room) {
    if (transfer.direction == CAW__INPUT)
        return move(transfer);
    int fitting = 0;
    size_t total = 0;
    while (fitting < transfer.count && transfer.parts[fitting].iov_len <= room - total)
        total += transfer.parts[fitting++].iov_len;
    if (total == 0 && fitting < transfer.count)
        return caw__or_errno(write(transfer.fd, transfer.parts[fitting].iov_base, room));
    transfer.count = fitting;
    return move(transfer);
}

/* Only an unnamed pipe, from Linux 6.4 on, can be told not to wait. */
static ssize_t move_in_pipe(struct transfer transfer, int flags) {
    if (flags & O_NONBLOCK)
        return move(transfer);
    ssize_t result = caw__transfer_now(transfer.fd, transfer.direction == CAW__ROOM, transfer.parts,
                                       transfer.count, -1);
    return result == -EOPNOTSUPP ? move_within(transfer, PIPE_BUF) : result;
}

static ssize_t write_to_pipe(struct transfer transfer, int flags) {
    struct caw__hush hush;
    caw__hush_begin(&hush, transfer.fd);
    return caw__hush_end(&hush, move_in_pipe(transfer, flags));
}

static ssize_t move_in_terminal(struct transfer transfer, int flags) {
    caw__reserve_stdio();
    int own = caw__reopen_terminal(transfer.fd, flags & O_ACCMODE);
    caw__release_stdio();
    if (own < 0)
        return move_within(transfer, TERMINAL_ROOM);
    transfer.fd = own;
    ssize_t result = move(transfer);
    close(own);
    return result;
}

static ssize_t move_in_other(struct transfer transfer, mode_t mode) {
    if (S_ISREG(mode) || S_ISBLK(mode))
        return CAW__NEEDS_THREAD;
    int flags = fcntl(transfer.fd, F_GETFL);
    if (flags < 0 ||
        (flags & O_ACCMODE) == (transfer.direction == CAW__INPUT ? O_WRONLY : O_RDONLY))
        return -EBADF;
    /* Also for non-blocking files: a named pipe reads as ended until its first writer comes. */
    int error = check_ready(transfer.fd, transfer.direction);
    if (error)
        return error;
    if (S_ISFIFO(mode))
        return transfer.direction == CAW__INPUT ? move_in_pipe(transfer, flags)
                                                : write_to_pipe(transfer, flags);
    if (!(flags & O_NONBLOCK) && isatty(transfer.fd))
        return move_in_terminal(transfer, flags);
    return move(transfer);
}

static ssize_t send_parts(const struct caw__op *op) {
    struct iovec whole;
    int count;
    struct msghdr message = {.msg_iov = (struct iovec *)caw__op_parts(op, &whole, &count)};
    message.msg_iovlen = count;
    return caw__send_message(op->fd, &message, 0);
}

static inline ssize_t move_in_socket(const struct caw__op *op) {
    if (op->kind == CAW__OP_READ)
        return caw__receive(op->fd, op->data, op->size);
    return caw__op_is_vectored(op) ? send_parts(op) : caw__send(op->fd, op->data, op->size);
}

__attribute__((noinline)) static ssize_t move_by_kind(struct caw__descriptor *descriptor,
                                                      const struct caw__op *op) {
    struct stat status;
    if (fstat(op->fd, &status) < 0)
        return -errno;
    descriptor->kind = S_ISSOCK(status.st_mode) ? CAW__FILE_SOCKET : CAW__FILE_OTHER;
    if (descriptor->kind == CAW__FILE_SOCKET)
        return move_in_socket(op);
    struct iovec whole;
    struct transfer transfer = {.fd = op->fd, .direction = caw__op_direction(op)};
    transfer.parts = caw__op_parts(op, &whole, &transfer.count);
    return move_in_other(transfer, status.st_mode);
}

static inline ssize_t move_bytes(struct caw__descriptor *descriptor, const struct caw__op *op) {
    if (descriptor->kind != CAW__FILE_OTHER) {
        ssize_t result = move_in_socket(op);
        if (result != -ENOTSOCK) {
            descriptor->kind = result == -EBADF ? CAW__FILE_UNKNOWN : CAW__FILE_SOCKET;
            return result;
        }
    }
    return move_by_kind(descriptor, op);
}

/* accept(2) passes on errors of the one connection, which are no reason to stop accepting. */
static bool is_connection_error(int error) {
#ifdef ENONET
    if (error == ENONET)
        return true;
#endif
    return error == ECONNABORTED || error == EPROTO || error == ENETDOWN || error == ENETUNREACH ||
           error == EHOSTDOWN || error == EHOSTUNREACH || error == ENOPROTOOPT ||
           error == EOPNOTSUPP;
}

static int check_listening(int listener) {
    int listening;
    socklen_t size = sizeof listening;
    if (getsockopt(listener, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) < 0)
        return errno == ENOPROTOOPT ? 0 : -errno; /* macOS does not tell */
    return listening ? 0 : -EINVAL;
}

static int check_blocking_listener(int listener) {
    int error = check_listening(listener);
    return error ? error : check_ready(listener, CAW__INPUT);
}

static int accept_one(int listener) {
    int flags = fcntl(listener, F_GETFL);
    if (flags < 0)
        return -errno;
    int error = flags & O_NONBLOCK ? 0 : check_blocking_listener(listener);
    if (error)
        return error;
    int fd = caw__accept_socket(listener);
    /* The kernel runs out of descriptors before it looks for a connection. */
    if ((fd == -EMFILE || fd == -ENFILE) && check_ready(listener, CAW__INPUT) == -EAGAIN)
        return -EAGAIN;
    /* That is also the answer, for ever, of a socket whose type has no connections. */
    if (fd == -EOPNOTSUPP && (!CAW__LINUX || check_listening(listener)))
        return fd;
    return is_connection_error(-fd) ? -EINTR : fd;
}

static ssize_t call_once(struct caw__descriptor *descriptor, const struct caw__op *op) {
    switch (op->kind) {
    case CAW__OP_READABLE:
    case CAW__OP_WRITABLE:
        return check_ready(op->fd, caw__op_direction(op));
    case CAW__OP_ACCEPT:
        return accept_one(op->fd);
    case CAW__OP_WRITEV:
        return op->size > INT_MAX ? -EINVAL : move_bytes(descriptor, op); /* a negative count */
    case CAW__OP_RECVMSG:
        return caw__receive_message(op->fd, op->data, (int)op->size);
    case CAW__OP_SENDMSG:
        return caw__send_message(op->fd, op->data, (int)op->size);
    default:
        return move_bytes(descriptor, op);
    }
}

static bool names_unix_receiver(const struct msghdr *message) {
    sa_family_t family = AF_UNSPEC;
    size_t offset = offsetof(struct sockaddr, sa_family);
    if (message->msg_name && message->msg_namelen >= offset + sizeof family)
        memcpy(&family, (const char *)message->msg_name + offset, sizeof family);
    return family == AF_UNIX;
}

bool caw__op_attempt(struct caw__backend *backend, struct caw__op *op) {
    if (CAW__UNLIKELY(op->state & CAW__OP_STALLED))
        return false;
    for (;;) {
        ssize_t result = call_once(&backend->descriptors[op->fd], op);
        if (result == -EAGAIN) {
            if (op->kind == CAW__OP_SENDMSG && names_unix_receiver(op->data))
                caw__backend_stall(backend, op);
            return false;
        }
        if (result == 0 && op->kind >= CAW__OP_WRITE_ALL && op->size > 0)
            result = -EIO; /* a device that takes nothing would hold us here for ever */
        if (result != -EINTR && caw__op_account(op, result))
            return true;
    }
}
#endif

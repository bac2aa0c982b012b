/* Each operation as system calls that return at once, whatever the descriptor's flags. Those belong
 * to an open file that other processes may share, so they are never changed. */
#define _GNU_SOURCE
#include "driver.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cawait/runtime.h>

/* What a terminal that polls as writable is sure to take. */
enum { TERMINAL_ROOM = 256 };

struct transfer {
    int fd, direction;
    const struct iovec *parts;
    int count;
};

static ssize_t or_errno(ssize_t result) {
    return result < 0 ? -errno : result;
}

static int check_ready(int fd, int direction) {
    struct pollfd entry = {fd, direction == CAW__INPUT ? POLLIN : POLLOUT, 0};
    if (poll(&entry, 1, 0) < 0)
        return -errno;
    if (entry.revents & POLLNVAL)
        return -EBADF;
    return entry.revents ? 0 : -EAGAIN;
}

static ssize_t move(struct transfer transfer, int flags) {
    if (transfer.direction == CAW__INPUT)
        return or_errno(preadv2(transfer.fd, transfer.parts, transfer.count, -1, flags));
    return or_errno(pwritev2(transfer.fd, transfer.parts, transfer.count, -1, flags));
}

/* For a blocking file that has polled as ready, and so has input, or `room` bytes of room. */
static ssize_t move_within(struct transfer transfer, size_t room) {
    if (transfer.direction == CAW__INPUT)
        return move(transfer, 0);
    int fitting = 0;
    size_t total = 0;
    while (fitting < transfer.count && transfer.parts[fitting].iov_len <= room - total)
        total += transfer.parts[fitting++].iov_len;
    if (total == 0 && fitting < transfer.count)
        return or_errno(write(transfer.fd, transfer.parts[fitting].iov_base, room));
    transfer.count = fitting;
    return move(transfer, 0);
}

/* Named pipes, and all pipes before Linux 6.4, refuse RWF_NOWAIT. */
static ssize_t move_in_pipe(struct transfer transfer, int flags) {
    if (flags & O_NONBLOCK)
        return move(transfer, 0);
    ssize_t result = move(transfer, RWF_NOWAIT);
    return result == -EOPNOTSUPP ? move_within(transfer, PIPE_BUF) : result;
}

/* Pipes have no MSG_NOSIGNAL: hold the signal back, and take it if this write raised it. */
static ssize_t write_to_pipe(struct transfer transfer, int flags) {
    sigset_t sigpipe, before, pending;
    sigemptyset(&sigpipe);
    sigaddset(&sigpipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe, &before);
    bool was_pending =
        sigismember(&before, SIGPIPE) && !sigpending(&pending) && sigismember(&pending, SIGPIPE);
    ssize_t result = move_in_pipe(transfer, flags);
    if (result == -EPIPE && !was_pending)
        sigtimedwait(&sigpipe, NULL, &(struct timespec){0, 0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}

/* Goes through a non-blocking open file of our own for the same terminal. There is none for the
 * master of a pseudo-terminal, where opening makes a new one, or for another user's terminal. */
static ssize_t move_in_terminal(struct transfer transfer, int flags) {
    unsigned number;
    if (ioctl(transfer.fd, TIOCGPTN, &number) == 0)
        return move_within(transfer, TERMINAL_ROOM);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", transfer.fd);
    caw__reserve_stdio();
    int own = open(path, (flags & O_ACCMODE) | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    caw__release_stdio();
    if (own < 0)
        return move_within(transfer, TERMINAL_ROOM);
    transfer.fd = own;
    ssize_t result = move(transfer, 0);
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
    return move(transfer, 0);
}

static bool is_vectored(const struct caw__op *op) {
    return op->kind == CAW__OP_WRITEV || op->kind == CAW__OP_WRITEV_ALL;
}

const struct iovec *caw__op_parts(const struct caw__op *op, struct iovec *whole, int *count) {
    *whole = (struct iovec){op->data, op->size};
    *count = !is_vectored(op) ? 1 : op->size < IOV_MAX ? (int)op->size : IOV_MAX;
    return is_vectored(op) ? op->data : whole;
}

void caw__op_consume_parts(struct caw__op *op, size_t size) {
    struct iovec *part = op->data;
    for (; op->size > 0 && part->iov_len <= size; part++, op->size--) {
        size -= part->iov_len;
        part->iov_len = 0;
    }
    if (op->size > 0)
        *part = (struct iovec){(char *)part->iov_base + size, part->iov_len - size};
    op->data = part;
}

static ssize_t move_in_socket(const struct caw__op *op) {
    if (op->kind == CAW__OP_READ)
        return or_errno(recv(op->fd, op->data, op->size, MSG_DONTWAIT));
    if (!is_vectored(op))
        return or_errno(send(op->fd, op->data, op->size, MSG_DONTWAIT | MSG_NOSIGNAL));
    struct msghdr message = {.msg_iov = op->data,
                             .msg_iovlen = op->size < IOV_MAX ? op->size : IOV_MAX};
    return or_errno(sendmsg(op->fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL));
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
    return error == ECONNABORTED || error == EPROTO || error == ENETDOWN || error == ENETUNREACH ||
           error == EHOSTDOWN || error == EHOSTUNREACH || error == ENONET || error == ENOPROTOOPT ||
           error == EOPNOTSUPP;
}

static int check_listening(int listener) {
    int listening;
    socklen_t size = sizeof listening;
    if (getsockopt(listener, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) < 0)
        return -errno;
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
    int fd = (int)or_errno(accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK));
    /* The kernel runs out of descriptors before it looks for a connection. */
    if ((fd == -EMFILE || fd == -ENFILE) && check_ready(listener, CAW__INPUT) == -EAGAIN)
        return -EAGAIN;
    /* That is also the answer, for ever, of a socket whose type has no connections. */
    if (fd == -EOPNOTSUPP && check_listening(listener))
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
        return or_errno(recvmsg(op->fd, op->data, (int)op->size | MSG_DONTWAIT | MSG_CMSG_CLOEXEC));
    case CAW__OP_SENDMSG:
        return or_errno(sendmsg(op->fd, op->data, (int)op->size | MSG_DONTWAIT | MSG_NOSIGNAL));
    default:
        return move_bytes(descriptor, op);
    }
}

static bool names_unix_receiver(const struct msghdr *message) {
    sa_family_t family = AF_UNSPEC;
    if (message->msg_name && message->msg_namelen >= sizeof family)
        memcpy(&family, message->msg_name, sizeof family);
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

/* Each operation as system calls that return at once. Sockets are non-blocking, and a poll tells
 * when to try again. A pipe or the console is stalled instead, and anything else needs a thread. */
#include "backend/system.h"

#if CAW__WINDOWS
#include "backend/driver.h"

enum {
    MOST_PARTS = 64,
    /* A socket with any room takes a whole send, and keeps a copy however large it is. */
    LARGEST_SEND = 256 * 1024
};

static ULONG at_most(size_t size, size_t limit) {
    return (ULONG)(size < limit ? size : limit);
}

static bool is_datagram_socket(int fd) {
    return caw__socket_type(fd) == SOCK_DGRAM;
}

/* Winsock reports a datagram's rejection as a reset, also to a socket that has no peer. */
static int reset_error(int fd) {
    struct sockaddr_storage peer;
    if (!is_datagram_socket(fd))
        return -ECONNRESET;
    return getpeername(caw__native(fd), (struct sockaddr *)&peer, &(int){sizeof peer}) < 0
               ? -EINTR
               : -ECONNREFUSED;
}

static int transfer_error(int fd, int direction) {
    int error = caw__socket_error(fd);
    if (error == -ECONNRESET || error == -ENETRESET)
        return reset_error(fd);
    if (error == -ECONNABORTED)
        return direction == CAW__INPUT ? -ECONNRESET : -EPIPE;
    return error;
}

ssize_t caw__receive(int fd, void *buf, size_t n) {
    int size = (int)at_most(n, INT32_MAX), count = recv(caw__native(fd), buf, size, 0);
    if (count >= 0)
        return count;
    return WSAGetLastError() == WSAEMSGSIZE ? size : transfer_error(fd, CAW__INPUT);
}

/* With MSG_TRUNC, the rest of a datagram that does not fit is received too, and so counted. */
static ssize_t receive_message(int fd, struct msghdr *message, size_t flags) {
    static char unread[UINT16_MAX];
    WSABUF parts[] = {
        {at_most(message->msg_iov->iov_len, INT32_MAX / 2), message->msg_iov->iov_base},
        {sizeof unread, unread}};
    bool is_datagram = flags & MSG_TRUNC;
    struct sockaddr *from = is_datagram ? message->msg_name : NULL;
    DWORD count = 0;
    if (WSARecvFrom(caw__native(fd), parts, is_datagram ? 2 : 1, &count, &(DWORD){0}, from,
                    from ? &message->msg_namelen : NULL, NULL, NULL) < 0)
        return transfer_error(fd, CAW__INPUT);
    if (!from)
        message->msg_namelen = 0;
    return (ssize_t)count;
}

static ssize_t send_parts(int fd, const struct iovec *parts, int count, const void *to,
                          int length) {
    WSABUF buffers[MOST_PARTS] = {{0}};
    DWORD used = 0, sent = 0;
    size_t room = LARGEST_SEND;
    for (; count > 0 && used < MOST_PARTS && room > 0; parts++, count--) {
        buffers[used] = (WSABUF){at_most(parts->iov_len, room), parts->iov_base};
        room -= buffers[used].len;
        used += parts->iov_len > 0;
    }
    if (count > 0 && is_datagram_socket(fd))
        return -EMSGSIZE;
    used += !used;
    if ((to ? WSASendTo(caw__native(fd), buffers, used, &sent, 0, to, length, NULL, NULL)
            : WSASend(caw__native(fd), buffers, used, &sent, 0, NULL, NULL)) < 0)
        return transfer_error(fd, CAW__ROOM);
    return (ssize_t)sent;
}

static int check_ready(int fd, int direction) {
    struct pollfd entry = {caw__native(fd), direction == CAW__INPUT ? POLLIN : POLLOUT, 0};
    int count = caw__poll(&entry, 1, 0);
    if (count < 0)
        return count;
    return entry.revents & POLLNVAL ? -EBADF : entry.revents ? 0 : -EAGAIN;
}

static int accept_one(int listener) {
    int fd = caw__own_socket(accept(caw__native(listener), NULL, NULL));
    if (fd >= 0)
        SetHandleInformation((HANDLE)caw__native(fd), HANDLE_FLAG_INHERIT, 0);
    /* An error of the one connection is no reason to stop accepting. */
    return fd == -ECONNRESET || fd == -ECONNABORTED ? -EINTR : fd;
}

static ssize_t call_on_socket(const struct caw__op *op) {
    struct msghdr *message = op->data;
    struct iovec whole;
    int count = 0;
    switch (op->kind) {
    case CAW__OP_READ:
        return caw__receive(op->fd, op->data, op->size);
    case CAW__OP_READABLE:
    case CAW__OP_WRITABLE:
        return check_ready(op->fd, caw__op_direction(op));
    case CAW__OP_ACCEPT:
        return accept_one(op->fd);
    case CAW__OP_RECVMSG:
        return receive_message(op->fd, message, op->size);
    case CAW__OP_SENDMSG:
        return send_parts(op->fd, message->msg_iov, 1, message->msg_name, message->msg_namelen);
    default: {
        const struct iovec *parts = caw__op_parts(op, &whole, &count);
        return send_parts(op->fd, parts, count, NULL, 0);
    }
    }
}

static ssize_t read_other(HANDLE handle, void *buf, size_t n) {
    DWORD events;
    if (GetFileType(handle) == FILE_TYPE_PIPE)
        return caw__read_pipe(handle, buf, n);
    if (GetNumberOfConsoleInputEvents(handle, &events))
        return caw__read_console(handle, buf, n);
    return n ? CAW__NEEDS_THREAD : 0;
}

/* The answer is kept, because any question to a pipe waits for a write that a thread is stuck in.
 */
static ssize_t write_other(struct caw__descriptor *descriptor, HANDLE handle,
                           const struct caw__op *op) {
    if (descriptor->kind == CAW__FILE_OTHER || !caw__pipe_never_waits(handle)) {
        descriptor->kind = CAW__FILE_OTHER;
        return CAW__NEEDS_THREAD;
    }
    struct iovec part = caw__first_part(op);
    return caw__write_pipe(handle, part.iov_base, part.iov_len);
}

static ssize_t call_on_other(struct caw__descriptor *descriptor, const struct caw__op *op) {
    HANDLE handle = caw__handle_of(op->fd);
    if (!handle)
        return -EBADF;
    switch (op->kind) {
    case CAW__OP_READ:
        return read_other(handle, op->data, op->size);
    case CAW__OP_READABLE:
        return read_other(handle, NULL, 0);
    case CAW__OP_WRITABLE:
        return 0;
    case CAW__OP_ACCEPT:
    case CAW__OP_RECVMSG:
    case CAW__OP_SENDMSG:
        return -ENOTSOCK;
    default:
        return write_other(descriptor, handle, op);
    }
}

bool caw__op_attempt(struct caw__backend *backend, struct caw__op *op) {
    if (op->state & CAW__OP_STALLED)
        return false;
    bool is_socket = caw__is_socket(op->fd);
    for (;;) {
        ssize_t result = op->kind == CAW__OP_WRITEV && op->size > INT32_MAX ? -EINVAL
                         : is_socket                                        ? call_on_socket(op)
                                     : call_on_other(&backend->descriptors[op->fd], op);
        if (result == -EAGAIN) {
            if (!is_socket)
                caw__backend_stall(backend, op);
            return false;
        }
        if (result != -EINTR && caw__op_account(op, result))
            return true;
    }
}
#endif

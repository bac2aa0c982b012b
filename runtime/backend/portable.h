/* system.h for any other POSIX system, in calls that macOS and the BSDs all have. */
#ifndef CAWAIT_BACKEND_PORTABLE_H
#define CAWAIT_BACKEND_PORTABLE_H

#include <string.h>
#include <sys/select.h>

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

/* Takes what a call that opens a descriptor gave. */
static inline int caw__set_up_descriptor(int fd, bool non_blocking) {
    if (fd < 0)
        return -errno;
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    if (non_blocking)
        fcntl(fd, F_SETFL, O_NONBLOCK);
    return fd;
}

static inline int caw__open_pipe(int ends[2]) {
    if (pipe(ends) < 0)
        return -errno;
    caw__set_up_descriptor(ends[0], false);
    caw__set_up_descriptor(ends[1], false);
    return 0;
}

static inline int caw__open_socket(int family, int type, int protocol) {
    return caw__set_up_descriptor(socket(family, type, protocol), true);
}

static inline int caw__accept_socket(int listener) {
    return caw__set_up_descriptor(accept(listener, NULL, NULL), true);
}

/* macOS refuses a size above INT_MAX. */
static inline ssize_t caw__receive(int fd, void *data, size_t size) {
    return caw__or_errno(recv(fd, data, size < INT_MAX ? size : INT_MAX, MSG_DONTWAIT));
}

/* Only Linux tells the length of what it has cut off, so the rest is received too. */
static inline ssize_t caw__receive_whole(int fd, struct msghdr *message, int flags) {
    char rest[64 * 1024];
    struct iovec *part = message->msg_iov, parts[] = {*part, {rest, sizeof rest}};
    message->msg_iov = parts;
    message->msg_iovlen = 2;
    ssize_t length = caw__or_errno(recvmsg(fd, message, flags));
    message->msg_iov = part;
    message->msg_iovlen = 1;
    if (length > 0 && (size_t)length > part->iov_len)
        message->msg_flags |= MSG_TRUNC;
    return length;
}

static inline void caw__set_up_passed(struct msghdr *message) {
    for (struct cmsghdr *item = CMSG_FIRSTHDR(message); item; item = CMSG_NXTHDR(message, item)) {
        if (item->cmsg_level != SOL_SOCKET || item->cmsg_type != SCM_RIGHTS)
            continue;
        /* If the item was cut short, macOS leaves its length as it was. */
        size_t room =
            message->msg_controllen - (size_t)((char *)item - (char *)message->msg_control);
        size_t end = item->cmsg_len < room ? item->cmsg_len : room;
        for (size_t at = CMSG_LEN(0); at + sizeof(int) <= end; at += sizeof(int)) {
            int fd;
            memcpy(&fd, (char *)item + at, sizeof fd);
            caw__set_up_descriptor(fd, false);
        }
    }
}

static inline ssize_t caw__receive_message(int fd, struct msghdr *message, int flags) {
    bool wants_length = flags & MSG_TRUNC && message->msg_iovlen == 1;
    flags = (flags & ~MSG_TRUNC) | MSG_DONTWAIT;
    ssize_t length = wants_length ? caw__receive_whole(fd, message, flags)
                                  : caw__or_errno(recvmsg(fd, message, flags));
    if (length >= 0)
        caw__set_up_passed(message);
    return length;
}

static inline ssize_t caw__send_message(int fd, const struct msghdr *message, int flags) {
#if defined(MSG_NOSIGNAL) && !defined(__APPLE__) /* where older kernels ignore it */
    return caw__or_errno(sendmsg(fd, message, flags | MSG_DONTWAIT | MSG_NOSIGNAL));
#else
    struct caw__hush hush;
    caw__hush_begin(&hush, fd);
    return caw__hush_end(&hush, caw__or_errno(sendmsg(fd, message, flags | MSG_DONTWAIT)));
#endif
}

static inline ssize_t caw__send(int fd, const void *data, size_t size) {
    struct iovec part = {(void *)data, size < INT_MAX ? size : INT_MAX};
    return caw__send_message(fd, &(struct msghdr){.msg_iov = &part, .msg_iovlen = 1}, 0);
}

static inline ssize_t caw__transfer_now(int fd, bool writes, const struct iovec *parts, int count,
                                        int64_t offset) {
    (void)fd, (void)writes, (void)parts, (void)count, (void)offset;
    return -EOPNOTSUPP;
}

static inline bool caw__has_page_cache(int fd) {
    (void)fd;
    return false;
}

/* What caw__poll does, for descriptors below FD_SETSIZE. */
static inline int caw__poll_by_select(struct pollfd *entries, nfds_t count, int64_t timeout) {
    fd_set input, room;
    FD_ZERO(&input);
    FD_ZERO(&room);
    for (nfds_t i = 0; i < count; i++) {
        if (entries[i].events & POLLIN)
            FD_SET(entries[i].fd, &input);
        if (entries[i].events & POLLOUT)
            FD_SET(entries[i].fd, &room);
    }
    int milliseconds = caw__milliseconds(timeout);
    struct timeval limit = {milliseconds / 1000, milliseconds % 1000 * 1000};
    if (select(FD_SETSIZE, &input, &room, NULL, timeout < 0 ? NULL : &limit) < 0)
        return -errno;
    int ready = 0;
    for (nfds_t i = 0; i < count; i++) {
        entries[i].revents = (short)((FD_ISSET(entries[i].fd, &input) ? POLLIN : 0) |
                                     (FD_ISSET(entries[i].fd, &room) ? POLLOUT : 0));
        ready += entries[i].revents != 0;
    }
    return ready;
}

/* The poll of macOS calls devices such as /dev/tty invalid, but its select knows them. */
static inline int caw__poll(struct pollfd *entries, nfds_t count, int64_t timeout) {
    int ready = (int)caw__or_errno(poll(entries, count, caw__milliseconds(timeout)));
    bool has_device = false;
    for (nfds_t i = 0; ready > 0 && i < count; i++) {
        bool is_invalid = entries[i].revents & POLLNVAL;
        if (entries[i].fd < 0 || entries[i].fd >= FD_SETSIZE ||
            (is_invalid && fcntl(entries[i].fd, F_GETFD) < 0))
            return ready;
        has_device |= is_invalid;
    }
    return has_device ? caw__poll_by_select(entries, count, timeout) : ready;
}

static inline int caw__bell_open(struct caw__bell *bell) {
    int ends[2];
    bell->fd = bell->ringing_fd = -1;
    if (pipe(ends) < 0)
        return -errno;
    bell->fd = caw__set_up_descriptor(ends[0], true);
    bell->ringing_fd = caw__set_up_descriptor(ends[1], true);
    return 0;
}

/* A pipe that is too full for this is readable already. */
static inline void caw__bell_ring(struct caw__bell bell) {
    (void)!write(bell.ringing_fd, "", 1);
}

static inline void caw__bell_clear(struct caw__bell bell) {
    char rings[256];
    while (read(bell.fd, rings, sizeof rings) == sizeof rings)
        continue;
}

static inline int caw__open_stand_in(void) {
    return (int)caw__or_errno(open("/", O_RDONLY | O_CLOEXEC));
}

static inline bool caw__is_stand_in(int fd) {
    struct stat status;
    return fcntl(fd, F_GETFD) & FD_CLOEXEC && fstat(fd, &status) == 0 && S_ISDIR(status.st_mode);
}

static inline int caw__reopen_terminal(int fd, int access_mode) {
    (void)fd, (void)access_mode;
    return -ENOTSUP;
}

static inline int caw__open_child(pid_t pid) {
    (void)pid;
    return -ENOTSUP;
}

static inline int caw__unacknowledged(int fd) {
    int size = 0;
#if defined(SO_NWRITE)
    socklen_t length = sizeof size;
    return getsockopt(fd, SOL_SOCKET, SO_NWRITE, &size, &length) < 0 ? -errno : size;
#elif defined(FIONWRITE)
    return ioctl(fd, FIONWRITE, &size) < 0 ? -errno : size;
#else
    (void)fd, (void)size;
    return -ENOTSUP;
#endif
}

static inline enum caw__transit caw__tcp_transit(int fd) {
    int size = caw__unacknowledged(fd);
    return size > 0 ? CAW__HELD_BACK : size == -ENOTSUP ? CAW__ON_ITS_WAY : CAW__AT_REST;
}

static inline bool caw__tcp_hurry(int fd) {
    int family = caw__socket_family(fd), type = 0;
    socklen_t size = sizeof type;
    return (family == AF_INET || family == AF_INET6) &&
           getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_STREAM;
}

static inline void caw__discard_signal(const sigset_t *only, int number) {
    sigset_t pending;
    if (sigpending(&pending) == 0 && sigismember(&pending, number))
        sigwait(only, &number);
}

static inline const char *caw__trusted_getenv(const char *name) {
    return getuid() == geteuid() && getgid() == getegid() ? getenv(name) : NULL;
}

#endif

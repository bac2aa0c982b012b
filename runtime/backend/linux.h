/* system.h for Linux. What glibc 2.28 or musl 1.2 does not wrap is called by its number, and no
 * header of the kernel's is needed. */
#ifndef CAWAIT_BACKEND_LINUX_H
#define CAWAIT_BACKEND_LINUX_H

#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

/* Calls from Linux 5.1 on have the same number on each architecture, above a base of its own. */
#if defined(__alpha__)
#define CAW__CALL_BASE 110
#elif defined(__mips__)
#define CAW__CALL_BASE (SYS_read / 1000 * 1000)
#elif defined(__x86_64__) && defined(__ILP32__)
#define CAW__CALL_BASE 0x40000000
#else
#define CAW__CALL_BASE 0
#endif
enum { CAW__PIDFD_OPEN = CAW__CALL_BASE + 434, CAW__EPOLL_PWAIT2 = CAW__CALL_BASE + 441 };

static inline int caw__open_pipe(int ends[2]) {
    return (int)caw__or_errno(pipe2(ends, O_CLOEXEC));
}

static inline int caw__open_socket(int family, int type, int protocol) {
    return (int)caw__or_errno(socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, protocol));
}

static inline int caw__accept_socket(int listener) {
    return (int)caw__or_errno(accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

static inline ssize_t caw__receive(int fd, void *data, size_t size) {
    return caw__or_errno(recv(fd, data, size, MSG_DONTWAIT));
}

static inline ssize_t caw__receive_message(int fd, struct msghdr *message, int flags) {
    return caw__or_errno(recvmsg(fd, message, flags | MSG_DONTWAIT | MSG_CMSG_CLOEXEC));
}

static inline ssize_t caw__send(int fd, const void *data, size_t size) {
    return caw__or_errno(send(fd, data, size, MSG_DONTWAIT | MSG_NOSIGNAL));
}

static inline ssize_t caw__send_message(int fd, const struct msghdr *message, int flags) {
    return caw__or_errno(sendmsg(fd, message, flags | MSG_DONTWAIT | MSG_NOSIGNAL));
}

static inline ssize_t caw__transfer_now(int fd, bool writes, const struct iovec *parts, int count,
                                        int64_t offset) {
#ifdef RWF_NOWAIT
    ssize_t result = writes ? pwritev2(fd, parts, count, offset, RWF_NOWAIT)
                            : preadv2(fd, parts, count, offset, RWF_NOWAIT);
#else
    const long no_wait = 8;
    ssize_t result = syscall(writes ? SYS_pwritev2 : SYS_preadv2, (long)fd, parts, (long)count,
                             (long)offset, (long)(offset >> 32), no_wait);
#endif
    return result < 0 && errno == ENOSYS ? -EOPNOTSUPP : caw__or_errno(result);
}

/* With O_DIRECT, RWF_NOWAIT still waits for the device. */
static inline bool caw__has_page_cache(int fd) {
    return !(fcntl(fd, F_GETFL) & O_DIRECT);
}

static inline int caw__poll(struct pollfd *entries, nfds_t count, int64_t timeout) {
    if (timeout <= 0)
        return (int)caw__or_errno(poll(entries, count, timeout < 0 ? -1 : 0));
    int64_t seconds = timeout / 1000000000;
    struct timespec limit = {.tv_sec = seconds < INT_MAX ? (time_t)seconds : INT_MAX,
                             .tv_nsec = (long)(timeout % 1000000000)};
    return (int)caw__or_errno(ppoll(entries, count, &limit, NULL));
}

static inline int caw__bell_open(struct caw__bell *bell) {
    bell->fd = bell->ringing_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return bell->fd < 0 ? -errno : 0;
}

static inline void caw__bell_ring(struct caw__bell bell) {
    eventfd_write(bell.ringing_fd, 1);
}

static inline void caw__bell_clear(struct caw__bell bell) {
    eventfd_t rings;
    eventfd_read(bell.fd, &rings);
}

static inline int caw__open_stand_in(void) {
    return (int)caw__or_errno(open("/", O_PATH | O_CLOEXEC));
}

static inline bool caw__is_stand_in(int fd) {
    return fcntl(fd, F_GETFL) & O_PATH;
}

/* Opening the master of a pseudo-terminal would make a new one. */
static inline int caw__reopen_terminal(int fd, int access_mode) {
    unsigned number;
    if (ioctl(fd, TIOCGPTN, &number) == 0)
        return -ENOTSUP;
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return (int)caw__or_errno(open(path, access_mode | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

static inline int caw__open_child(pid_t pid) {
    return (int)caw__or_errno(syscall(CAW__PIDFD_OPEN, (long)pid, 0L));
}

/* For a socket this request is also called SIOCOUTQ. */
static inline int caw__unacknowledged(int fd) {
    int size = 0;
    return ioctl(fd, TIOCOUTQ, &size) < 0 ? -errno : size;
}

static inline enum caw__transit caw__tcp_transit(int fd) {
    /* Words of the kernel's struct tcp_info, of which C libraries declare only the start. */
    enum { UNACKED = 6, SEGS_OUT = 34, NOTSENT_BYTES = 36, SND_WND = 57 };
    uint32_t info[SND_WND + 1] = {0};
    socklen_t size = sizeof info;
    if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, info, &size) < 0)
        return CAW__AT_REST;
    if (info[NOTSENT_BYTES] && (info[UNACKED] || info[SND_WND]))
        return CAW__HELD_BACK;
    /* A listener has the length of its backlog in UNACKED, and has sent nothing. */
    return info[UNACKED] && info[SEGS_OUT] ? CAW__ON_ITS_WAY : CAW__AT_REST;
}

static inline bool caw__tcp_hurry(int fd) {
    int on = 1;
    return setsockopt(fd, IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on) == 0;
}

static inline void caw__discard_signal(const sigset_t *only, int number) {
    (void)number;
    sigtimedwait(only, NULL, &(struct timespec){0});
}

static inline const char *caw__trusted_getenv(const char *name) {
    return secure_getenv(name);
}

#endif

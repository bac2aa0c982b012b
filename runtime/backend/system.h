/* The calls that differ between systems. linux.h and portable.h each define what is declared here,
 * and windows/system.h has what the files that are not for POSIX alone use. They are inline so that
 * the libraries for TLS and HTTP can use them with nothing exported.
 *
 * A file includes this before any other header, since it chooses what the C library declares. No
 * off_t or time_t crosses our ABI, so a program need not make the same choices. */
#ifndef CAWAIT_BACKEND_SYSTEM_H
#define CAWAIT_BACKEND_SYSTEM_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#if !defined(_TIME_BITS) && defined(__linux__)
#define _TIME_BITS 64 /* or fstat fails on a file that is dated after 2038 */
#endif

#include <cawait/core.h>

#if CAW__HAS_IO
#include <limits.h>

/* What becomes of a TCP socket's output while nobody reads it. */
enum caw__transit {
    CAW__AT_REST,
    CAW__ON_ITS_WAY, /* sent, or possibly so */
    CAW__HELD_BACK   /* until a timer of TCP's runs out, or possibly so */
};

/* Rounds up, for a call that takes milliseconds and -1 for no limit. */
static inline int caw__milliseconds(int64_t timeout) {
    int64_t milliseconds = timeout < 0 ? -1 : timeout / 1000000 + (timeout % 1000000 > 0);
    return milliseconds < INT_MAX ? (int)milliseconds : INT_MAX;
}
#endif

#if CAW__POSIX
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

_Static_assert(sizeof(off_t) == 8, "the runtime needs large files");

/* Unless it says otherwise, a call gives a negative errno on failure, and what it opens is
 * close-on-exec. */

static inline int caw__open_pipe(int ends[2]);
/* These two give a socket that is non-blocking. */
static inline int caw__open_socket(int family, int type, int protocol);
static inline int caw__accept_socket(int listener);

/* These never wait and never raise SIGPIPE. MSG_TRUNC asks for the whole length of a datagram. */
static inline ssize_t caw__receive(int fd, void *data, size_t size);
static inline ssize_t caw__receive_message(int fd, struct msghdr *message, int flags);
static inline ssize_t caw__send(int fd, const void *data, size_t size);
static inline ssize_t caw__send_message(int fd, const struct msghdr *message, int flags);

/* A read or write that does not wait, whatever the descriptor's flags, or else -EOPNOTSUPP. An
 * offset of -1 is the file's position. */
static inline ssize_t caw__transfer_now(int fd, bool writes, const struct iovec *parts, int count,
                                        int64_t offset);
/* Whether a read of a regular file may be tried with that. */
static inline bool caw__has_page_cache(int fd);

/* poll, with a timeout in nanoseconds, of which a negative one has no limit. */
static inline int caw__poll(struct pollfd *entries, nfds_t count, int64_t timeout);

/* A bell is a descriptor that is readable from when it is rung until it is cleared. A read of
 * CAW__BELL_READ bytes clears it too, unless it gives that many. Ringing is safe in a signal
 * handler, but may change errno. */
struct caw__bell {
    int fd, ringing_fd;
};
enum { CAW__BELL_READ = 16 };
static inline int caw__bell_open(struct caw__bell *bell);
static inline void caw__bell_ring(struct caw__bell bell);
static inline void caw__bell_clear(struct caw__bell bell);

/* A descriptor that can be neither read nor written. */
static inline int caw__open_stand_in(void);
static inline bool caw__is_stand_in(int fd);

/* A non-blocking open file of our own for the same terminal, if there is a way to one. */
static inline int caw__reopen_terminal(int fd, int access_mode);

/* A descriptor that is readable once the child can be reaped, if there is a way to one. */
static inline int caw__open_child(pid_t pid);

/* How many bytes of a TCP socket's output the peer has yet to acknowledge. */
static inline int caw__unacknowledged(int fd);

static inline enum caw__transit caw__tcp_transit(int fd);
/* Has a delayed acknowledgement sent now, if there is a way to. False unless it is a TCP socket. */
static inline bool caw__tcp_hurry(int fd);

/* Takes the blocked signal that is the only member of the set, if it is pending. */
static inline void caw__discard_signal(const sigset_t *only, int number);

/* getenv, but NULL in a program that is set-user-ID or set-group-ID. */
static inline const char *caw__trusted_getenv(const char *name);

static inline ssize_t caw__or_errno(ssize_t result) {
    return result < 0 ? -errno : result;
}

/* What the system's calls on sockets take for a descriptor, and back. */
static inline int caw__native(int fd) {
    return fd;
}

static inline int caw__fd_of(int native) {
    return native;
}

/* The negative errno for one of the system's codes. */
static inline int caw__error_of(int code) {
    return -code;
}

/* Why such a call has just failed. */
static inline int caw__socket_error(int fd) {
    (void)fd;
    return -errno;
}

static inline bool caw__is_open(int fd) {
    return fcntl(fd, F_GETFD) >= 0;
}

static inline bool caw__is_write_only(int fd) {
    return (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY;
}

static inline bool caw__is_other_than_socket(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 && !S_ISSOCK(status.st_mode);
}

/* Linux has closed the descriptor even if it was interrupted. */
static inline int caw__close_descriptor(int fd) {
    return close(fd) < 0 && errno != EINTR ? -errno : 0;
}

/* Pages straight from the system, or NULL. */
static inline void *caw__map(size_t size) {
    void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return data == MAP_FAILED ? NULL : data;
}

#define caw__unmap munmap
#define caw__find_bytes memmem

static inline void caw__bell_close(struct caw__bell bell) {
    close(bell.fd);
    if (bell.ringing_fd != bell.fd)
        close(bell.ringing_fd);
}

/* AF_UNSPEC unless it is a socket. */
static inline int caw__socket_family(int fd) {
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    address.ss_family = AF_UNSPEC;
    return getsockname(fd, (struct sockaddr *)&address, &size) < 0 ? AF_UNSPEC : address.ss_family;
}

/* A write between these two raises no SIGPIPE. */
#ifdef F_SETNOSIGPIPE
/* macOS sends the signal to the process, so blocking it in one thread is not enough. */
struct caw__hush {
    int fd, before;
};

static inline void caw__hush_begin(struct caw__hush *hush, int fd) {
    *hush = (struct caw__hush){fd, fcntl(fd, F_GETNOSIGPIPE)};
    if (!hush->before)
        fcntl(fd, F_SETNOSIGPIPE, 1);
}

static inline ssize_t caw__hush_end(const struct caw__hush *hush, ssize_t result) {
    if (!hush->before)
        fcntl(hush->fd, F_SETNOSIGPIPE, 0);
    return result;
}
#else
struct caw__hush {
    sigset_t sigpipe, before;
    bool was_pending;
};

static inline void caw__hush_begin(struct caw__hush *hush, int fd) {
    (void)fd;
    sigset_t pending;
    sigemptyset(&hush->sigpipe);
    sigaddset(&hush->sigpipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &hush->sigpipe, &hush->before);
    hush->was_pending = sigismember(&hush->before, SIGPIPE) && !sigpending(&pending) &&
                        sigismember(&pending, SIGPIPE);
}

static inline ssize_t caw__hush_end(const struct caw__hush *hush, ssize_t result) {
    if (result == -EPIPE && !hush->was_pending)
        caw__discard_signal(&hush->sigpipe, SIGPIPE);
    pthread_sigmask(SIG_SETMASK, &hush->before, NULL);
    return result;
}
#endif

#ifdef __linux__
#define CAW__LINUX 1
#include "linux.h"
#else
#define CAW__LINUX 0
#include "portable.h"
#endif

#else
#define CAW__LINUX 0
#if CAW__WINDOWS
#include "windows/system.h"
#endif
#endif

#endif

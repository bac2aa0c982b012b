/* For tests of I/O: running a case on each back end, and things to wait on. */
#ifndef TEST_SUPPORT_IO_H
#define TEST_SUPPORT_IO_H

#include <fcntl.h>
#include <string.h>

#ifdef _WIN32
#include "io_windows.h"
#define SIMULATED_TOO ON_EACH_BACKEND
#define is_simulated() false
#else
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include <cawait/runtime.h>

#include "check.h"

enum { WATCHED_FDS = 1024 };

static inline int open_fds(void) {
    int count = 0;
    for (int fd = 0; fd < WATCHED_FDS; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

/* Containers often forbid io_uring; backend/selection.c checks that it starts where it is not. */
static inline bool can_start(const char *backend) {
    CHECK_EQ(caw_set_backend(backend), 0);
    if (caw_loop_open() < 0) {
#ifdef __linux__
        CHECK(strcmp(backend, "io_uring") == 0);
#endif
        CHECK(strcmp(backend, "poll") != 0);
        return false;
    }
    caw_loop_close();
    return true;
}

static inline bool is_simulated(void) {
    return strcmp(caw_backend_name(), "sim") == 0;
}

static inline bool next_of(int count, const char *title) {
    static const char *const names[] = {"io_uring", "epoll", "poll", "sim"};
    static int next, fds_before;
    const char *only = getenv("CAW_BACKEND");
    if (next > 0)
        CHECK_EQ(open_fds(), fds_before);
    else if (only && strcmp(only, "sim") == 0)
        next = 3;
    while (next < count && !can_start(names[next]))
        next++;
    if (next == count) {
        next = 0;
        CHECK_EQ(caw_set_backend("poll"), 0);
        return false;
    }
    fprintf(stderr, "%s on %s\n", title, names[next++]);
    fds_before = open_fds();
    return true;
}

static inline bool next_backend(const char *title) {
    return next_of(3, title);
}

/* As ON_EACH_BACKEND, and then in the simulator, which is thus held to the kernel's behaviour. */
#define SIMULATED_TOO(call)                                                                        \
    while (next_of(4, #call))                                                                      \
    CHECK_EQ(caw_run(call), 0)

static inline void hold_the_loop(caw_ns length) {
    if (!caw_backend_name() || !is_simulated())
        nanosleep(&(struct timespec){0, (long)length}, NULL);
}

static inline void make_sockets(int ends[2]) {
    CHECK_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
}

/* Blocking, and made behind the runtime's back: ends[0] is the accepted one. */
static inline void make_tcp(int listener, int ends[2]) {
    caw_address address;
    CHECK_EQ(caw_local_address(listener, &address), 0);
    ends[1] = socket(AF_INET, SOCK_STREAM, 0);
    CHECK_EQ(connect(ends[1], (struct sockaddr *)&address.storage, address.length), 0);
    while ((ends[0] = accept(listener, NULL, NULL)) < 0)
        CHECK_EQ(errno, EAGAIN);
}

static inline ssize_t write_now(int fd, const void *buf, size_t n) {
    return write(fd, buf, n);
}

static inline bool closes_on_exec(int fd) {
    return fcntl(fd, F_GETFD) == FD_CLOEXEC;
}

static inline int socket_option(int fd, int level, int name) {
    int value;
    socklen_t size = sizeof value;
    CHECK_EQ(getsockopt(fd, level, name, &value, &size), 0);
    return value;
}

/* Tells a spin from a wait however busy the machine is: a wait uses next to none. */
static inline caw_ns processor_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * CAW_SEC + time.tv_nsec;
}
#endif

/* Runs the call in a new loop on each back end, and checks that it leaves no descriptor open. */
#define ON_EACH_BACKEND(call)                                                                      \
    while (next_backend(#call))                                                                    \
    CHECK_EQ(caw_run(call), 0)

/* Long enough for a call that is bound to wait to have begun waiting. */
#define MOMENT (2 * CAW_MS)

static inline void close_both(int ends[2]) {
    CHECK_EQ(caw_close(ends[0]), 0);
    CHECK_EQ(caw_close(ends[1]), 0);
}

/* The byte at each position of a test stream. It has no short period. */
static inline unsigned char byte_at(size_t position) {
    return (unsigned char)((uint32_t)position * 2654435761u >> 24 ^ position >> 13);
}

static inline void fill_bytes(void *buf, size_t position, size_t n) {
    for (size_t i = 0; i < n; i++)
        ((unsigned char *)buf)[i] = byte_at(position + i);
}

static inline void check_bytes(const void *buf, size_t position, size_t n) {
    for (size_t i = 0; i < n; i++)
        if (((const unsigned char *)buf)[i] != byte_at(position + i))
            CHECK_EQ(((const unsigned char *)buf)[i], byte_at(position + i));
}

#endif

/* The helpers of io.h that go behind the runtime's back, in forms that work in the simulator too.
 */
#ifndef TEST_SUPPORT_CONNECTED_H
#define TEST_SUPPORT_CONNECTED_H

#include "io.h"

#if CAW__POSIX
/* As with socketpair, ends[0] gets the lowest free number. */
static inline void make_any_sockets(int ends[2]) {
    if (!is_simulated()) {
        make_sockets(ends);
        return;
    }
    int lowest = dup(STDERR_FILENO), listener = -1;
    caw_run_inline(listener = caw_unix_listen("pair"));
    caw_run_inline(ends[1] = caw_unix_connect("pair"));
    close(lowest);
    caw_run_inline(ends[0] = caw_accept(listener));
    CHECK(ends[0] >= 0 && caw_close(listener) == 0);
}

static inline ssize_t write_any_now(int fd, const void *buf, size_t n) {
    ssize_t count = -1;
    if (!is_simulated())
        return write_now(fd, buf, n);
    caw_run_inline(count = caw_write(fd, buf, n));
    return count;
}

#define make_sockets make_any_sockets
#define write_now write_any_now
#endif

#endif

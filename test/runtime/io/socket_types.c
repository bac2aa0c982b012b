// Calls whose meaning to the kernel depends on the type of the socket.
// RUN: %build %asan %s -o %t -Wl,--wrap={accept,accept4,sendmsg,__sendmsg64} && %t
#define _GNU_SOURCE
#include <sys/un.h>
#include "io.h"
#include <cawait.h>

static int accept_error;
static long sends;

// NOLINTBEGIN: the linker's names
int __real_accept4(int listener, struct sockaddr *address, socklen_t *length, int flags);
ssize_t __real_sendmsg(int fd, const struct msghdr *message, int flags);

int __wrap_accept4(int listener, struct sockaddr *address, socklen_t *length, int flags) {
    if (!accept_error)
        return __real_accept4(listener, address, length, flags);
    errno = accept_error;
    accept_error = 0;
    return -1;
}

int __wrap_accept(int listener, struct sockaddr *address, socklen_t *length) {
    return __wrap_accept4(listener, address, length, 0);
}

ssize_t __wrap_sendmsg(int fd, const struct msghdr *message, int flags) {
    sends++;
    return __real_sendmsg(fd, message, flags);
}

/* Its name in a 32-bit glibc, for code with 64-bit times. */
ssize_t __wrap___sendmsg64(int fd, const struct msghdr *message, int flags) {
    return __wrap_sendmsg(fd, message, flags);
}
// NOLINTEND

static async void accept_skips_failed_connections(void) {
    static const int errors[] = {
#ifdef __linux__
        ENONET,       EOPNOTSUPP,
#endif
        ECONNABORTED, ENETDOWN,   EPROTO, ENOPROTOOPT, EHOSTDOWN, EHOSTUNREACH, ENETUNREACH};
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
        int ends[2] = {await caw_tcp_connect("127.0.0.1", caw_local_port(listener))};
        accept_error = errors[i];
        ends[1] = await caw_accept(listener);
        CHECK(ends[1] >= 0 && !accept_error);
        close_both(ends);
    }
    caw_close(listener);

    int datagrams = await caw_udp_bind("127.0.0.1", 0, NULL);
    CHECK_EQ(await caw_accept(datagrams), -EOPNOTSUPP);
    caw_close(datagrams);
}

static async void recv_from_keeps_a_stream_whole(void) {
    int listener = await caw_tcp_listen("127.0.0.1", 0), ends[2];
    char got[8] = "";
    caw_address from;
    make_tcp(listener, ends);
    CHECK_EQ(write(ends[1], "hello", 5), 5);
    CHECK_EQ(await caw_recv_from(ends[0], got, 2, &from), 2);
    CHECK_EQ(await caw_recv_from(ends[0], got + 2, 5, NULL), 3);
    CHECK(strcmp(got, "hello") == 0);
    close_both(ends);
    caw_close(listener);
}

/* ends[0] receives, and has as many datagrams as it will take. Returns how many that is. */
static int make_full_receiver(int ends[2], caw_address *address) {
    struct sockaddr_un any = {.sun_family = AF_UNIX};
    for (int i = 0; i < 2; i++)
        ends[i] = socket(AF_UNIX, SOCK_DGRAM, 0);
    CHECK_EQ(bind(ends[0], (struct sockaddr *)&any, sizeof any.sun_family), 0);
    CHECK_EQ(caw_local_address(ends[0], address), 0);
    /* Each has a sender of its own, so that what fills is not the buffer of one. */
    for (int count = 0;; count++) {
        int sender = socket(AF_UNIX, SOCK_DGRAM, 0);
        ssize_t sent = sendto(sender, "-", 1, MSG_DONTWAIT, (struct sockaddr *)&address->storage,
                              address->length);
        close(sender);
        if (sent < 0)
            return count;
    }
}

static async void receive_later(int fd, int skipped, const char *expected) {
    await caw_sleep(10 * MOMENT);
    for (int i = -skipped; i < (int)strlen(expected); i++) {
        char byte = 0;
        CHECK_EQ(await caw_wait_for(60 * CAW_SEC, caw_read(fd, &byte, 1)), 0);
        CHECK_EQ(byte, i < 0 ? '-' : expected[i]);
    }
}

static async void sends_wait_for_room(void) {
    int ends[2];
    caw_address to;
    int queued = make_full_receiver(ends, &to);
    sends = 0;
    CHECK_EQ(await caw_wait_for(100 * CAW_MS, caw_send_to(ends[1], "x", 1, &to)), -ETIMEDOUT);
    CHECK(sends > 0 && sends < 40);

    caw_with_group(senders);
    caw_task *first = caw_spawn(caw_send_to(ends[1], "x", 1, &to));
    caw_group_spawn(&senders, caw_send_to(ends[1], "a", 1, &to));
    caw_group_spawn(&senders, caw_send_to(ends[1], "b", 1, &to));
    await caw_checkpoint();
    caw_cancel(first);
    await caw_join(first);
    await receive_later(ends[0], queued, "ab");
    close_both(ends);
}

static async void close_ends_a_waiting_send(int end, int expected) {
    int ends[2];
    caw_address to;
    ssize_t result;
    make_full_receiver(ends, &to);
    await caw_all(result = caw_send_to(ends[1], "x", 1, &to), caw_close(ends[end]));
    CHECK_EQ(result, expected);
    caw_close(ends[!end]);
}

int main(void) {
    ON_EACH_BACKEND(accept_skips_failed_connections());
    ON_EACH_BACKEND(recv_from_keeps_a_stream_whole());
    ON_EACH_BACKEND(sends_wait_for_room());
    ON_EACH_BACKEND(close_ends_a_waiting_send(0, -ECONNREFUSED));
    ON_EACH_BACKEND(close_ends_a_waiting_send(1, -EBADF));
    CHECK_EQ(caw_set_clock("virtual"), 0);
    ON_EACH_BACKEND(sends_wait_for_room());
}

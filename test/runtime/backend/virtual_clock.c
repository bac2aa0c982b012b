// The virtual clock does not jump past data that TCP is about to deliver, and does jump when the
// data waits for its reader.
// It needs a real kernel: qemu does not pass TCP_INFO on.
// REQUIRES: unemulated
// RUN: %build %asan %s -o %t && %virtual %t
#include <netinet/in.h>
#include <netinet/tcp.h>
#include "io.h"
#include <cawait.h>

#define HOUR (3600 * CAW_SEC)

/* Nagle's algorithm is on, as on any socket that another library has made. */
static async void connect_pair(int ends[2]) {
    caw_socket_options options = {.nagle = true, .receive_buffer = 4096};
    int listener = await caw_tcp_listen_with("127.0.0.1", 0, &options);
    make_tcp(listener, ends);
    caw_close(listener);
}

static async void read_in_no_time(int fd, size_t size) {
    static char buf[1 << 16];
    caw_ns start = caw_now();
    caw_with_timeout(deadline, HOUR);
    for (size_t got = 0; got < size;) {
        ssize_t count = await caw_read(fd, buf, size - got < sizeof buf ? size - got : sizeof buf);
        CHECK(count > 0);
        got += (size_t)count;
    }
    CHECK_EQ(caw_now(), start);
}

/* The second write waits for an acknowledgement, which the receiver soon learns to delay. */
static async void answers_in_two_parts(bool behind_our_back) {
    int ends[2];
    await connect_pair(ends);
    for (int i = 0; i < 50; i++) {
        CHECK_EQ(await caw_write(ends[1], "q", 1), 1);
        if (i == 49)
            CHECK_EQ(caw_shutdown(ends[1]), 0); /* after which it cannot be hurried */
        await read_in_no_time(ends[0], 1);
        for (int part = 0; part < 2; part++)
            if (behind_our_back && i < 49)
                CHECK_EQ(write(ends[0], "a", 1), 1);
            else
                CHECK_EQ(await caw_write(ends[0], "a", 1), 1);
        await read_in_no_time(ends[1], 2);
        await caw_sleep(CAW_SEC);
    }
    close_both(ends);
}

static async void corked(void) {
    int ends[2];
    await connect_pair(ends);
    CHECK_EQ(setsockopt(ends[0], IPPROTO_TCP, TCP_CORK, &(int){1}, sizeof(int)), 0);
    CHECK_EQ(await caw_write(ends[0], "x", 1), 1);
    await read_in_no_time(ends[1], 1);
    close_both(ends);
}

static async void reader_comes_late(void) {
    static char big[1 << 17];
    int ends[2], status;
    size_t written;
    await connect_pair(ends);
    CHECK_EQ(setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){4096}, sizeof(int)), 0);
    CHECK_EQ(await caw_wait_for(HOUR, caw_write_all(ends[1], big, sizeof big, &written)),
             -ETIMEDOUT);
    await caw_all(status = caw_write_all(ends[1], big, sizeof big - written, NULL),
                  read_in_no_time(ends[0], sizeof big));
    CHECK_EQ(status, 0);
    CHECK_EQ(await caw_wait_for(HOUR, caw_read(ends[0], big, 1)), -ETIMEDOUT);
    close_both(ends);
}

int main(void) {
    ON_EACH_BACKEND(answers_in_two_parts(false));
    ON_EACH_BACKEND(answers_in_two_parts(true));
    ON_EACH_BACKEND(corked());
    ON_EACH_BACKEND(reader_comes_late());
}

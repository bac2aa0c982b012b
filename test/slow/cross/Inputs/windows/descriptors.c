// Reads and writes behave alike on pipes and sockets.
#include <fcntl.h>
#include "io.h"
#include <cawait.h>

enum kind { PIPE, TCP, KINDS };
enum { BIG = 4 << 20 };

static char big[BIG], back[BIG];

/* ends[0] reads what ends[1] writes, and fewer than BIG bytes fit between them. */
static void make(enum kind kind, int ends[2]) {
    if (kind == PIPE)
        CHECK_EQ(caw_pipe(ends), 0);
    else
        make_sockets(ends);
}

static async void read_fully(int fd, char *buf, size_t n) {
    for (size_t got = 0; got < n;) {
        ssize_t count = await caw_read(fd, buf + got, n - got);
        CHECK(count > 0);
        got += (size_t)count;
    }
}

static async void waits_when_empty_or_full(enum kind kind) {
    int ends[2], status;
    make(kind, ends);
    caw_ns before = processor_time();
    CHECK_EQ(await caw_wait_for(300 * CAW_MS, status = caw_readable(ends[0])), -ETIMEDOUT);
    CHECK(status == -ECANCELED && processor_time() - before < 100 * CAW_MS);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_read(ends[0], back, 1)), -ETIMEDOUT);
    CHECK_EQ(await caw_writable(ends[1]), 0);

    size_t written;
    await caw_wait_for(MOMENT, status = caw_write_all(ends[1], big, BIG, &written));
    CHECK(status == -ECANCELED && written < BIG);
    CHECK_EQ(await caw_readable(ends[0]), 0);
    memset(back, 0, BIG);
    await caw_all(status = caw_write_all(ends[1], big + written, BIG - written, NULL),
                  read_fully(ends[0], back, BIG));
    CHECK(status == 0 && memcmp(big, back, BIG) == 0);
    close_both(ends);
}

static async void ends_quietly(enum kind kind) {
    int ends[2];
    ssize_t count;
    make(kind, ends);
    await caw_all(count = caw_read(ends[0], back, 1), caw_close(ends[1]));
    CHECK_EQ(count, 0);
    CHECK_EQ(await caw_readable(ends[0]), 0);
    caw_close(ends[0]);

    make(kind, ends);
    await caw_all(count = caw_write_all(ends[1], big, BIG, NULL), caw_close(ends[0]));
    CHECK(count == -EPIPE || count == -ECONNRESET);
    count = await caw_write(ends[1], "x", 1);
    CHECK(count == -EPIPE || (kind == TCP && count == -ECONNRESET));
    caw_close(ends[1]);
}

static async void close_soon(int fd) {
    await caw_sleep(MOMENT);
    CHECK_EQ(caw_close(fd), 0);
}

static async void close_wakes_waiters(enum kind kind) {
    int ends[2];
    ssize_t results[3];
    make(kind, ends);
    await caw_all(results[0] = caw_read(ends[0], back, 1), results[1] = caw_readable(ends[0]),
                  results[2] = caw_read(ends[0], back, 1), close_soon(ends[0]));
    for (int i = 0; i < 3; i++)
        CHECK_EQ(results[i], -EBADF);
    CHECK_EQ(await caw_read(ends[0], back, 1), -EBADF);
    CHECK_EQ(await caw_readable(ends[0]), -EBADF);
    CHECK_EQ(caw_close(ends[0]), -EBADF);
    caw_close(ends[1]);

    make(kind, ends);
    size_t written;
    await caw_all(results[0] = caw_write_all(ends[1], big, BIG, &written), close_soon(ends[1]));
    CHECK_EQ(results[0], -EBADF);
    await read_fully(ends[0], back, written);
    CHECK_EQ(await caw_read(ends[0], back, 1), 0);
    caw_close(ends[0]);
}

static async void serves_in_order(enum kind kind) {
    int ends[2];
    char got[4] = "";
    make(kind, ends);
    await caw_all(
        caw_wait_for(1, caw_read(ends[0], back, 1)), caw_read(ends[0], got, 1),
        caw_read(ends[0], got + 1, 1), caw_read(ends[0], got + 2, 1),
        caw_wait_for(0, caw_read(ends[0], back, 1)),
        caw_join(caw_spawn_after(10 * MOMENT, caw_write_all(ends[1], "\n\032c", 3, NULL))));
    CHECK(strcmp(got, "\n\032c") == 0);
    await caw_all(caw_write_all(ends[1], big, BIG / 2, NULL),
                  caw_write_all(ends[1], big + BIG / 2, BIG / 2, NULL),
                  read_fully(ends[0], back, BIG));
    CHECK(memcmp(big, back, BIG) == 0);
    close_both(ends);
}

static async void writes_vectors(enum kind kind) {
    enum { PARTS = 2048 };
    static struct iovec parts[PARTS + 1];
    int ends[2], status;
    make(kind, ends);
    struct iovec few[] = {{"", 0}, {"ab", 2}, {"", 0}, {"c", 1}};
    ssize_t count = await caw_writev(ends[1], few, 4);
    CHECK_EQ(count, kind == TCP ? 3 : 2);
    await read_fully(ends[0], back, (size_t)count);
    CHECK(memcmp(back, "abc", (size_t)count) == 0);
    CHECK_EQ(await caw_writev(ends[1], few, 1), 0);
    CHECK_EQ(await caw_writev(ends[1], few, -1), -EINVAL);

    for (size_t i = 0; i < PARTS; i++)
        parts[i] = (struct iovec){big + i * (BIG / PARTS), BIG / PARTS};
    size_t first, second;
    await caw_wait_for(MOMENT, status = caw_writev_all(ends[1], parts, PARTS + 1, &first));
    CHECK_EQ(status, -ECANCELED);
    await caw_all(status = caw_writev_all(ends[1], parts, PARTS + 1, &second),
                  read_fully(ends[0], back, BIG));
    CHECK(status == 0 && first + second == BIG && memcmp(big, back, BIG) == 0);
    close_both(ends);
}

/* Its writes block, in a thread, while the loop goes on reading. Its text mode is not applied. */
static async void pipe_of_the_programs_own(void) {
    int ends[2], first, second;
    CHECK_EQ(_pipe(ends, 16 << 10, _O_TEXT), 0);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_read(ends[0], back, 1)), -ETIMEDOUT);
    memset(back, 0, BIG);
    await caw_all(first = caw_write_all(ends[1], big, BIG / 8, NULL),
                  second = caw_write_all(ends[1], big + BIG / 8, BIG / 8, NULL),
                  read_fully(ends[0], back, BIG / 4));
    CHECK(first == 0 && second == 0 && memcmp(big, back, BIG / 4) == 0);
    close_both(ends);
}

static async void bad_arguments(void) {
    int ends[2];
    CHECK_EQ(caw_pipe(ends), 0);
    CHECK(closes_on_exec(ends[0]) && closes_on_exec(ends[1]));
    CHECK_EQ(await caw_read(-1, back, 1), -EBADF);
    CHECK_EQ(await caw_readable(1 << 30), -EBADF);
    CHECK_EQ(await caw_writable(63), -EBADF);
    CHECK_EQ(await caw_read(ends[1], back, 1), -EBADF);
    CHECK_EQ(await caw_write(ends[0], back, 1), -EBADF);
    CHECK_EQ(await caw_accept(ends[0]), -ENOTSOCK);
    CHECK_EQ(caw_shutdown(ends[1]), -ENOTSOCK);
    CHECK_EQ(caw_local_port(ends[1]), -ENOTSOCK);
    CHECK_EQ(caw_local_port(-1), -EBADF);
    CHECK_EQ(await caw_pread(ends[0], back, 1, 0), -ESPIPE);
    CHECK_EQ(await caw_read(ends[0], back, 0), 0);
    CHECK_EQ(caw_close(-1), -EBADF);
    CHECK_EQ(caw_fd_from_socket(INVALID_SOCKET), -EBADF);
    CHECK(caw_fd_to_socket(ends[0]) == INVALID_SOCKET);
    close_both(ends);
}

/* Winsock reports a refused datagram as a reset. Wine does not, so a mock stands in for it. */
static bool reports_reset;

static int WSAAPI mock_recv(SOCKET socket, char *buf, int n, int flags) {
    DWORD count, in_and_out = (DWORD)flags;
    if (reports_reset) {
        reports_reset = false;
        WSASetLastError(WSAECONNRESET);
        return -1;
    }
    return WSARecv(socket, &(WSABUF){(ULONG)n, buf}, 1, &count, &in_and_out, NULL, NULL)
               ? -1
               : (int)count;
}
__typeof__(mock_recv) *__imp_recv = mock_recv; /* what a call of a DLL goes through */

static async void datagrams(void) {
    int bound = await caw_udp_bind("127.0.0.1", 0, NULL);
    int connected = await caw_udp_connect("127.0.0.1", caw_local_port(bound), NULL);
    reports_reset = true;
    CHECK_EQ(await caw_read(connected, back, 4), -ECONNREFUSED);
    CHECK_EQ(await caw_write(connected, big, 10), 10);
    reports_reset = true;
    CHECK_EQ(await caw_read(bound, back, 4), 4);
    CHECK_EQ(await caw_write(connected, big, 60000), 60000);
    CHECK_EQ(await caw_recv_from(bound, back, 1, NULL), 60000);
    CHECK_EQ(await caw_write(connected, big, BIG), -EMSGSIZE);
    caw_close(bound);
    caw_close(connected);
}

static async void sleep_on_a_thread(int *status) {
    *status = await caw_offload(NULL, Sleep(50));
}

/* The host waits on the loop's descriptor, which a thread's end makes readable. */
static void inside_another_loop(void) {
    CHECK_EQ(caw_loop_open(), 0);
    CHECK(strcmp(caw_backend_name(), "poll") == 0);
    static int status = 1;
    caw_detach(caw_spawn(sleep_on_a_thread(&status)));
    while (caw_loop_step()) {
        struct pollfd entry = {caw_fd_to_socket(caw_loop_fd()), POLLIN, 0};
        if (caw_loop_timeout() > 0)
            CHECK_EQ(WSAPoll(&entry, 1, 60000), 1);
    }
    CHECK_EQ(status, 0);
    caw_loop_close();
    CHECK_EQ(caw_set_backend("epoll"), 0);
    CHECK_EQ(caw_loop_open(), -ENOSYS);
}

int main(void) {
    fill_bytes(big, 0, BIG);
    for (enum kind kind = PIPE; kind < KINDS; kind++) {
        ON_EACH_BACKEND(waits_when_empty_or_full(kind));
        ON_EACH_BACKEND(ends_quietly(kind));
        ON_EACH_BACKEND(close_wakes_waiters(kind));
        ON_EACH_BACKEND(serves_in_order(kind));
        ON_EACH_BACKEND(writes_vectors(kind));
    }
    ON_EACH_BACKEND(pipe_of_the_programs_own());
    ON_EACH_BACKEND(bad_arguments());
    ON_EACH_BACKEND(datagrams());
    inside_another_loop();
}

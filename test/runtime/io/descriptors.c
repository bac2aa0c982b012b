// Reads and writes behave alike on every kind of descriptor and every back end.
// RUN: %build %asan %s -o %t && %t %t.fifo
#define _GNU_SOURCE
#include <signal.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <termios.h>
#include "io.h"
#include <cawait.h>

enum kind { PIPE, NAMED_PIPE, UNIX, TCP, TO_TERMINAL, FROM_TERMINAL, KINDS };
enum { BIG = 1 << 20 };

static const char *fifo_path;
static char big[BIG], back[BIG];

static void make_terminal(int *master, int *slave) {
    struct termios mode;
    *master = posix_openpt(O_RDWR | O_NOCTTY);
    CHECK_EQ(unlockpt(*master), 0);
    *slave = open(ptsname(*master), O_RDWR | O_NOCTTY);
    CHECK_EQ(tcgetattr(*slave, &mode), 0);
    cfmakeraw(&mode);
    CHECK_EQ(tcsetattr(*slave, TCSANOW, &mode), 0);
}

/* ends[0] reads what ends[1] writes, and fewer than BIG bytes fit between them. */
static async void make(enum kind kind, int flags, int ends[2]) {
    if (kind == PIPE) {
        CHECK_EQ(pipe(ends), 0);
    } else if (kind == NAMED_PIPE) {
        unlink(fifo_path);
        CHECK_EQ(mkfifo(fifo_path, 0600), 0);
        ends[0] = open(fifo_path, O_RDONLY | O_NONBLOCK);
        ends[1] = open(fifo_path, O_WRONLY);
    } else if (kind == UNIX) {
        make_sockets(ends);
    } else if (kind == TCP) {
        int listener = await caw_tcp_listen("127.0.0.1", 0);
        make_tcp(listener, ends);
        setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){128 << 10}, sizeof(int));
        caw_close(listener);
    } else {
        make_terminal(&ends[kind == TO_TERMINAL], &ends[kind != TO_TERMINAL]);
    }
    for (int i = 0; i < 2; i++)
        CHECK_EQ(fcntl(ends[i], F_SETFL, flags), 0);
}

static async void read_fully(int fd, char *buf, size_t n) {
    for (size_t got = 0; got < n;) {
        ssize_t count = await caw_read(fd, buf + got, n - got);
        CHECK(count > 0);
        got += (size_t)count;
    }
}

static async void waits_when_empty_or_full(enum kind kind, int flags) {
    int ends[2], status;
    await make(kind, flags, ends);
    ssize_t count;
    CHECK_EQ(await caw_wait_for(MOMENT, count = caw_read(ends[0], back, 1)), -ETIMEDOUT);
    CHECK_EQ(count, -ECANCELED);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_readable(ends[0])), -ETIMEDOUT);
    CHECK_EQ(await caw_writable(ends[1]), 0);

    size_t written;
    await caw_wait_for(MOMENT, status = caw_write_all(ends[1], big, BIG, &written));
    CHECK_EQ(status, -ECANCELED);
    CHECK(written < BIG);
    memset(back, 0, BIG);
    await caw_all(status = caw_write_all(ends[1], big + written, BIG - written, NULL),
                  read_fully(ends[0], back, BIG));
    CHECK_EQ(status, 0);
    CHECK(memcmp(big, back, BIG) == 0);
    for (int i = 0; i < 2; i++)
        CHECK_EQ(fcntl(ends[i], F_GETFL) & O_NONBLOCK, flags);
    close_both(ends);
}

static async void ends_quietly(enum kind kind) {
    int ends[2];
    ssize_t count;
    await make(kind, 0, ends);
    await caw_all(count = caw_read(ends[0], back, 1), caw_close(ends[1]));
    CHECK_EQ(count, 0);
    caw_close(ends[0]);

    await make(kind, 0, ends);
    await caw_all(count = caw_write_all(ends[1], big, BIG, NULL), caw_close(ends[0]));
    CHECK(count == -EPIPE || count == -ECONNRESET);
    CHECK_EQ(await caw_write(ends[1], "x", 1), -EPIPE);
    CHECK_EQ(await caw_writev(ends[1], &(struct iovec){big, 1}, 1), -EPIPE);
    caw_close(ends[1]);
    sigset_t set;
    CHECK(sigpending(&set) == 0 && !sigismember(&set, SIGPIPE));
    CHECK(sigprocmask(SIG_BLOCK, NULL, &set) == 0 && !sigismember(&set, SIGPIPE));
}

static async void close_soon(int fd) {
    await caw_sleep(MOMENT);
    CHECK_EQ(caw_close(fd), 0);
}

static async void close_wakes_waiters(enum kind kind) {
    int ends[2];
    ssize_t results[3];
    await make(kind, 0, ends);
    await caw_all(results[0] = caw_read(ends[0], back, 1), results[1] = caw_readable(ends[0]),
                  results[2] = caw_read(ends[0], back, 1), close_soon(ends[0]));
    for (int i = 0; i < 3; i++)
        CHECK_EQ(results[i], -EBADF);
    CHECK_EQ(await caw_read(ends[0], back, 1), -EBADF);
    caw_close(ends[1]);

    await make(kind, 0, ends);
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
    await make(kind, 0, ends);
    await caw_all(caw_read(ends[0], got, 1), caw_wait_for(0, caw_read(ends[0], back, 1)),
                  caw_read(ends[0], got + 1, 1), caw_read(ends[0], got + 2, 1),
                  caw_write_all(ends[1], "abc", 3, NULL));
    CHECK(strcmp(got, "abc") == 0);
    await caw_all(caw_write_all(ends[1], big, BIG / 2, NULL),
                  caw_write_all(ends[1], big + BIG / 2, BIG / 2, NULL),
                  read_fully(ends[0], back, BIG));
    CHECK(memcmp(big, back, BIG) == 0);
    close_both(ends);
}

static async void writes_vectors(enum kind kind) {
    enum { PARTS = 2048 }; /* more than one system call takes */
    static struct iovec parts[PARTS + 1];
    int ends[2], status;
    await make(kind, 0, ends);
    struct iovec few[] = {{"ab", 2}, {"", 0}, {"c", 1}};
    CHECK_EQ(await caw_writev(ends[1], few, 3), 3);
    await read_fully(ends[0], back, 3);
    CHECK(memcmp(back, "abc", 3) == 0);
    CHECK_EQ(await caw_writev(ends[1], few, -1), -EINVAL);
    CHECK_EQ(await caw_writev_all(ends[1], few, -1, NULL), -EINVAL);
    CHECK_EQ(await caw_writev_all(ends[1], few + 1, 1, NULL), 0);

    for (size_t i = 0; i < PARTS; i++)
        parts[i] = (struct iovec){big + i * (BIG / PARTS), BIG / PARTS};
    size_t first, second;
    await caw_wait_for(MOMENT, status = caw_writev_all(ends[1], parts, PARTS + 1, &first));
    CHECK_EQ(status, -ECANCELED);
    await caw_all(status = caw_writev_all(ends[1], parts, PARTS + 1, &second),
                  read_fully(ends[0], back, BIG));
    CHECK_EQ(status, 0);
    CHECK_EQ(first + second, BIG);
    CHECK(memcmp(big, back, BIG) == 0);
    close_both(ends);
}

static async void every_kind(void) {
    for (enum kind kind = PIPE; kind < KINDS; kind++) {
        await waits_when_empty_or_full(kind, 0);
        await waits_when_empty_or_full(kind, O_NONBLOCK);
        await serves_in_order(kind);
        await writes_vectors(kind);
        if (kind <= TCP) {
            await ends_quietly(kind);
            await close_wakes_waiters(kind);
        }
    }
}

/* Leaves the back end with all that it may remember: a registration and a short read. */
static async void exchange(int ends[2]) {
    for (int i = 0; i < 3; i++) {
        ssize_t count;
        await caw_all(count = caw_read(ends[0], back, 100), caw_write(ends[1], "xy", 2));
        CHECK_EQ(count, 2);
    }
}

static async void reused_numbers(bool plain) {
    enum { NUMBER = 200 };
    for (int step = 0; step < 2 * 4 * 4; step++) {
        int ends[2];
        await make((enum kind)(step % 2 ? step / 2 % 4 : step / 8), 0, ends);
        CHECK_EQ(dup2(ends[0], NUMBER), NUMBER);
        close(ends[0]);
        ends[0] = NUMBER;
        await exchange(ends);
        CHECK_EQ(plain ? close(NUMBER) : caw_close(NUMBER), 0);
        close(ends[1]);
        if (step % 5 == 0) {
            int file = open("/proc/self/exe", O_RDONLY);
            CHECK_EQ(dup2(file, NUMBER), NUMBER);
            close(file);
            char magic[4];
            CHECK_EQ(await caw_read(NUMBER, magic, 4), 4);
            CHECK(memcmp(magic, "\177ELF", 4) == 0);
            close(NUMBER);
        }
    }
}

static async void keep_busy(int ends[2]) {
    while (await caw_write(ends[1], "x", 1) > 0 && await caw_write(ends[0], "x", 1) > 0)
        await caw_all(caw_read(ends[0], back, 2), caw_read(ends[1], back, 2));
}

static async void reused_numbers_on_a_busy_loop(void) {
    int ends[2];
    make_sockets(ends);
    CHECK_EQ(await caw_race(reused_numbers(true), keep_busy(ends)), 0);
    close_both(ends);
}

/* The reader is not waiting when the one edge comes. */
static async void data_and_end_together(void) {
    int ends[2];
    await make(TCP, 0, ends);
    await exchange(ends);
    CHECK_EQ(write(ends[1], "end", 3), 3);
    CHECK_EQ(caw_shutdown(ends[1]), 0);
    await caw_sleep(MOMENT);
    CHECK_EQ(await caw_read(ends[0], back, 100), 3);
    CHECK_EQ(await caw_read(ends[0], back, 100), 0);
    CHECK_EQ(await caw_write(ends[0], "ok", 2), 2);
    CHECK_EQ(await caw_read(ends[1], back, 100), 2);
    close_both(ends);
}

/* A read stops short at urgent data, and what follows brings no edge of its own. */
static async void data_behind_a_short_read(void) {
    int ends[2];
    await make(TCP, 0, ends);
    await exchange(ends);
    CHECK_EQ(send(ends[1], "ab!", 3, MSG_OOB), 3);
    CHECK_EQ(write(ends[1], "cd", 2), 2);
    await read_fully(ends[0], back, 1);
    CHECK_EQ(await caw_read(ends[0], back, 100), 1);
    CHECK_EQ(await caw_wait_for(60 * CAW_SEC, read_fully(ends[0], back, 2)), 0);
    CHECK(memcmp(back, "cd", 2) == 0);
    close_both(ends);
}

static async void half_closed_peer_causes_no_spin(void) {
    int ends[2];
    await make(UNIX, 0, ends);
    CHECK_EQ(caw_shutdown(ends[0]), 0);
    size_t written = 0;
    for (ssize_t count; (count = send(ends[1], big, BIG, MSG_DONTWAIT)) > 0;)
        written += (size_t)count;
    caw_ns before = processor_time();
    CHECK_EQ(await caw_wait_for(60 * CAW_MS, caw_writable(ends[1])), -ETIMEDOUT);
    CHECK_EQ(await caw_wait_for(60 * CAW_MS, caw_write(ends[1], "x", 1)), -ETIMEDOUT);
    CHECK(processor_time() - before < 20 * CAW_MS);
    int status;
    await caw_all(status = caw_writable(ends[1]), read_fully(ends[0], back, written));
    CHECK_EQ(status, 0);
    close_both(ends);
}

static async void read_for_ever(int fd) {
    while (await caw_read(fd, back, 64) == 64)
        continue;
}

static async void count_turns(int *turns) {
    while (await caw_checkpoint() == 0)
        ++*turns;
}

static async void devices(void) {
    int zero = open("/dev/zero", O_RDONLY), null = open("/dev/null", O_RDWR), turns = 0;
    CHECK_EQ(await caw_wait_for(10 * CAW_MS, read_for_ever(zero)), -ETIMEDOUT);
    caw_with_group(siblings);
    caw_group_spawn(&siblings, count_turns(&turns));
    while (turns < 3)
        CHECK_EQ(await caw_read(zero, back, 64), 64);
    CHECK_EQ(await caw_read(null, back, 1), 0);
    CHECK_EQ(await caw_write_all(null, big, BIG, NULL), 0);
    CHECK_EQ(await caw_readable(null), 0);
    CHECK_EQ(await caw_writable(null), 0);
    caw_close(zero);
    caw_close(null);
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
    CHECK_EQ(await caw_read(ends[0], back, 0), 0);
    CHECK_EQ(caw_close(-1), -EBADF);
    CHECK_EQ(write(ends[1], "x", 1), 1);
    {
        caw_with_timeout(expired, 0);
        size_t written = 9;
        CHECK_EQ(await caw_read(ends[0], back, 1), -ECANCELED);
        CHECK_EQ(await caw_write_all(ends[1], "y", 1, &written), -ECANCELED);
        CHECK_EQ(written, 0);
    }
    CHECK_EQ(await caw_read(ends[0], back, 9), 1);
    close_both(ends);
}

static async void closed_standard_input(void) {
    CHECK_EQ(await caw_read(STDIN_FILENO, back, 8), -EBADF);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    fifo_path = argv[1];
    fill_bytes(big, 0, BIG);
    signal(SIGPIPE, SIG_DFL);
    ON_EACH_BACKEND(every_kind());
    ON_EACH_BACKEND(reused_numbers(false));
    ON_EACH_BACKEND(reused_numbers(true));
    ON_EACH_BACKEND(reused_numbers_on_a_busy_loop());
    ON_EACH_BACKEND(data_and_end_together());
    ON_EACH_BACKEND(data_behind_a_short_read());
    ON_EACH_BACKEND(half_closed_peer_causes_no_spin());
    ON_EACH_BACKEND(devices());
    ON_EACH_BACKEND(bad_arguments());
    close(STDIN_FILENO);
    ON_EACH_BACKEND(closed_standard_input());
}

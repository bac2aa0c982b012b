// More operations at once than a ring or a batch holds, kernels that give EAGAIN instead of
// waiting, and no allocation in a primitive wait.
// REQUIRES: liburing
// RUN: %build %asan %s -o %t && %virtual %t
#define _GNU_SOURCE
#include <dlfcn.h>
#include <liburing.h>
#include "io.h"
#include <cawait.h>

static bool injecting;
static long injected;

/* With MSG_DONTWAIT this kernel answers as those others do. On the virtual clock every submission
 * comes through here. */
int io_uring_submit_and_get_events(struct io_uring *ring) {
    for (unsigned i = ring->sq.sqe_head; injecting && i != ring->sq.sqe_tail; i++) {
        struct io_uring_sqe *request = &ring->sq.sqes[i & ring->sq.ring_mask];
        if (request->opcode == IORING_OP_RECV || request->opcode == IORING_OP_SEND) {
            request->msg_flags |= MSG_DONTWAIT;
            request->ioprio = 0;
            injected++;
        }
    }
    return ((int (*)(struct io_uring *))dlsym(RTLD_NEXT, __func__))(ring);
}

static async void read_slowly(int fd, size_t size) {
    static char buf[1 << 16];
    for (size_t got = 0; got < size;) {
        await caw_sleep(CAW_SEC);
        ssize_t count = await caw_read(fd, buf, sizeof buf);
        CHECK(count > 0);
        check_bytes(buf, got, (size_t)count);
        got += (size_t)count;
    }
}

static async void eagain_is_hidden(void) {
    static char big[1 << 20];
    fill_bytes(big, 0, sizeof big);
    int ends[2], status;
    make_sockets(ends);
    injecting = true;
    injected = 0;
    for (int i = 0; i < 3; i++)
        CHECK_EQ(await caw_wait_for(CAW_SEC, caw_read(ends[0], big, 1)), -ETIMEDOUT);
    await caw_all(status = caw_write_all(ends[1], big, 1, NULL), read_slowly(ends[0], 1));
    await caw_all(status = caw_write_all(ends[1], big, sizeof big, NULL),
                  read_slowly(ends[0], sizeof big));
    CHECK_EQ(status, 0);
    CHECK_EQ(injected > 0, strcmp(caw_backend_name(), "io_uring") == 0);
    injecting = false;
    close_both(ends);
}

static async void read_until_cancelled(int fd, int *got, int *cancelled) {
    char byte;
    ssize_t count;
    while ((count = await caw_read(fd, &byte, 1)) > 0)
        ++*got;
    *cancelled += count == -ECANCELED;
}

/* The clock may jump only once every read that can finish has. */
static async void crowd(int pairs) {
    int(*ends)[2] = calloc((size_t)pairs, sizeof *ends), got = 0, cancelled = 0;
    {
        caw_with_group(readers);
        for (int i = 0; i < pairs; i++) {
            make_sockets(ends[i]);
            caw_group_spawn(&readers, read_until_cancelled(ends[i][0], &got, &cancelled));
        }
        for (int round = 1; round <= 2; round++) {
            await caw_sleep(CAW_SEC);
            for (int i = 0; i < pairs; i++)
                CHECK_EQ(write(ends[i][1], "x", 1), 1);
            await caw_sleep(1);
            CHECK_EQ(got, round * pairs);
        }
    }
    CHECK_EQ(cancelled, pairs);
    for (int i = 0; i < pairs; i++)
        close_both(ends[i]);
    free(ends);
}

static long allocations;

/* Under ASan this sees frames too, as each is a block of its own. */
void __sanitizer_malloc_hook(const volatile void *block, size_t size) { // NOLINT: ASan's name
    (void)block;
    (void)size;
    allocations++;
}

static async void bounce(int fd, bool serves, long *made) {
    char byte = 'x';
    for (int i = 0; i < 100; i++) {
        if (i == 10)
            *made = -allocations;
        if (i == 90)
            *made += allocations;
        if (serves || i > 0)
            CHECK_EQ(await caw_write_all(fd, &byte, 1, NULL), 0);
        CHECK_EQ(await caw_readable(fd), 0);
        CHECK_EQ(await caw_read(fd, &byte, 1), 1);
    }
    CHECK_EQ(await caw_write(fd, &byte, 1), 1);
}

static async void waits_allocate_nothing(void) {
    int ends[2];
    long made[2];
    make_sockets(ends);
    await caw_all(bounce(ends[0], true, &made[0]), bounce(ends[1], false, &made[1]));
    CHECK(allocations > 0 && made[0] == 0 && made[1] == 0);
    close_both(ends);
}

int main(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max < 10100 ? limit.rlim_max : 10100;
    CHECK_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);
    ON_EACH_BACKEND(eagain_is_hidden());
    ON_EACH_BACKEND(crowd((int)limit.rlim_cur / 2 - 50));
    ON_EACH_BACKEND(waits_allocate_nothing());
}

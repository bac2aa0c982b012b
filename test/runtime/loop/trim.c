// A loop releases a burst's memory a little in each turn, though some of its tasks live on. It then
// leaves the system alone while light traffic goes on.
// REQUIRES: unemulated
// RUN: %build -O2 %s -Wl,--wrap=munmap,--wrap=madvise -o %t && %t
#include <poll.h>
#include <sys/mman.h>

#include <cawait.h>

#include "check.h"
#include "resident.h"

enum { TASKS = 500000, MOST_IN_A_TURN = 2 << 20 };

static size_t released;
static long running;

int __real_munmap(void *address, size_t size);
int __real_madvise(void *address, size_t size, int advice);

int __wrap_munmap(void *address, size_t size) {
    released += size;
    return __real_munmap(address, size);
}

int __wrap_madvise(void *address, size_t size, int advice) {
    released += advice == MADV_DONTNEED ? size : 0;
    return __real_madvise(address, size, advice);
}

static async void session(bool stays) {
    if (stays)
        await caw_sleep(CAW_FOREVER);
    running--;
}

/* The first half leaves survivors in every chunk, and the second leaves none. */
static void burst(long tasks, long *peak) {
    for (long i = 0; i < tasks; i++) {
        bool stays = i < tasks / 2 && i % 5000 == 4999;
        running += !stays;
        caw_detach(caw_spawn(session(stays)));
    }
    *peak = resident_megabytes();
    while (running)
        caw_loop_step();
}

static void turn_until_idle(void) {
    for (caw_ns timeout = 0; timeout != CAW_FOREVER;) {
        poll(NULL, 0, (int)((timeout + CAW_MS - 1) / CAW_MS));
        released = 0;
        caw_loop_step();
        timeout = caw_loop_timeout();
        CHECK(released <= MOST_IN_A_TURN);
    }
}

int main(void) {
    CHECK_EQ(caw_loop_open(), 0);
    long before = resident_megabytes(), peak = 0;
    burst(TASKS, &peak);
    CHECK(peak > before + 30);
    turn_until_idle();
    CHECK(resident_megabytes() <= before + 3);

    released = 0;
    for (int round = 0; round < 200; round++) {
        burst(100, &peak);
        CHECK_EQ(caw_loop_timeout(), CAW_FOREVER);
    }
    CHECK_EQ(released, 0);
    caw_loop_close();
}

/* A busy loop is reached with no system call. */
// REQUIRES: native
// RUN: %build -Wno-blocking-call -O2 %s -o %t && %t
#include <stdatomic.h>
#include <unistd.h>

#include <cawait.h>

#include "check.h"

enum { CALLS = 1000 };
static atomic_int calls;
static atomic_bool is_busy;

/* A wake-up is a write. */
static long writes_so_far(void) {
    char text[256] = "";
    FILE *file = fopen("/proc/thread-self/io", "r");
    CHECK(file);
    long writes = -1;
    while (fgets(text, sizeof text, file) && sscanf(text, "syscw: %ld", &writes) != 1)
        continue;
    fclose(file);
    CHECK(writes >= 0);
    return writes;
}

static void count_call(void) {
    calls++;
}

static async void stay_busy(void) {
    is_busy = true;
    while (await caw_checkpoint() == 0)
        continue;
}

int main(void) {
    caw_loop *loop;
    CHECK_EQ(caw_loop_start(&loop), 0);
    usleep(20000);
    long before = writes_so_far();
    CHECK_EQ(caw_detach_on(loop, stay_busy()), 0);
    CHECK(writes_so_far() - before <= 1);
    while (!is_busy)
        usleep(100);

    before = writes_so_far();
    for (int i = 1; i <= CALLS; i++) {
        CHECK_EQ(caw_detach_on(loop, count_call()), 0);
        while (i % 100 == 0 && calls < i)
            usleep(100);
    }
    CHECK_EQ(writes_so_far(), before);
    return caw_run(caw_loop_stop(loop));
}

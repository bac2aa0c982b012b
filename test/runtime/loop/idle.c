// A loop gives back the memory of a burst of tasks, and then stays asleep.
// REQUIRES: unemulated
// RUN: %build -O2 %s -o %t && %t
#include <sys/resource.h>

#include <cawait.h>

#include "check.h"
#include "resident.h"

enum { TASKS = 2000000 };

static async void burst(long *peak) {
    caw_with_group(group);
    for (long i = 0; i < TASKS; i++)
        CHECK_EQ(caw_group_spawn(&group, caw_sleep(CAW_MS)), 0);
    *peak = resident_megabytes();
    await caw_group_wait(&group);
}

static long microseconds(const struct rusage *usage) {
    return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000 + usage->ru_utime.tv_usec +
           usage->ru_stime.tv_usec;
}

async int main(void) {
    long before = resident_megabytes(), peak = 0;
    await burst(&peak);
    CHECK(peak > before + 100);
    for (int tries = 0; resident_megabytes() > before + 4; tries++) {
        CHECK(tries < 100);
        await caw_sleep(100 * CAW_MS);
    }

    struct rusage start, end;
    getrusage(RUSAGE_SELF, &start);
    await caw_sleep(CAW_SEC);
    getrusage(RUSAGE_SELF, &end);
    long wakes = end.ru_nvcsw - start.ru_nvcsw;
    /* A loop that spins has none, and one that ticks has many. */
    CHECK(wakes >= 1 && wakes <= 8);
    printf("%ld MiB, then %ld, then %ld; an idle second: %ld wakes, %ld us of CPU\n", before, peak,
           resident_megabytes(), wakes, microseconds(&end) - microseconds(&start));
}

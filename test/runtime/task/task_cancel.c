// RUN: %build %asan %s -o %t && %virtual %t | diff - %S/Inputs/task_cancel.out
// RUN: %build_clang -O2 %s -o %t && %virtual %t | diff - %S/Inputs/task_cancel.out

/* Cancelling a group and a timeout scope; cleanup that waits. */
#include <errno.h>
#include <stdio.h>
#include <cawait.h>

static caw_ns start;
static long elapsed_ms(void) {
    return (long)((caw_now() - start) / CAW_MS);
}

async void job(int seconds) {
    defer {
        await caw_sleep(seconds * 10 * CAW_MS);
        printf("%ld ms: job %d cleaned up\n", elapsed_ms(), seconds);
    }
    if (await caw_sleep(seconds * CAW_SEC) == 0)
        printf("%ld ms: job %d finished\n", elapsed_ms(), seconds);
}

async int main(void) {
    start = caw_now();
    {
        caw_with_group(g);
        for (int i = 1; i <= 3; i++)
            caw_group_spawn(&g, job(i));
        await caw_sleep(1500 * CAW_MS);
        caw_group_cancel(&g);
        await caw_group_wait(&g);
    }
    printf("%ld ms: group left\n", elapsed_ms());

    start = caw_now();
    {
        caw_with_timeout(limit, 250 * CAW_MS);
        int laps = 0;
        while (await caw_sleep(100 * CAW_MS) == 0)
            laps++;
        printf("%ld ms: %d laps, expired: %d\n", elapsed_ms(), laps, caw_scope_expired(&limit));
    }
    await caw_sleep(50 * CAW_MS);
    printf("%ld ms: carried on\n", elapsed_ms());
}

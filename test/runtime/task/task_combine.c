// RUN: %build %asan %s -o %t && %virtual %t | diff - %S/Inputs/task_combine.out
// RUN: %build_clang -O2 %s -o %t && %virtual %t | diff - %S/Inputs/task_combine.out

/* as_completed, gather, race, wait_for and an async generator. */
#include <errno.h>
#include <stdio.h>
#include <cawait.h>

static caw_ns start;
static long elapsed_ms(void) {
    return (long)((caw_now() - start) / CAW_MS);
}

async int fetch(int seconds) {
    int rc = await caw_sleep(seconds * CAW_SEC);
    return rc < 0 ? rc : seconds;
}

async generator(int) void ticks(void) {
    defer {
        await caw_sleep(5 * CAW_MS);
        puts("ticks closed");
    }
    for (int i = 1; await caw_sleep(100 * CAW_MS) == 0; i++)
        yield(i);
}

async int main(void) {
    const int seconds[] = {3, 2, 1};
    caw_coro *jobs[100];
    int results[100];

    start = caw_now();
    for (int i = 0; i < 3; i++)
        jobs[i] = caw_new(results[i] = fetch(seconds[i]));
    await_foreach (size_t i, caw_as_completed(jobs, 3))
        printf("%ld ms: job %zu gave %d\n", elapsed_ms(), i, results[i]);

    start = caw_now();
    for (int i = 0; i < 100; i++)
        jobs[i] = caw_new(results[i] = fetch(2));
    await caw_gather(jobs, 100);
    int sum = 0;
    for (int i = 0; i < 100; i++)
        sum += results[i];
    printf("%ld ms: gathered %d\n", elapsed_ms(), sum);

    start = caw_now();
    int slow = 0, quick = 0;
    int first = await caw_race(slow = fetch(9), quick = fetch(1));
    printf("%ld ms: arm %d gave %d, loser cancelled: %d\n", elapsed_ms(), first, quick,
           slow == -ECANCELED);

    start = caw_now();
    int rc = await caw_wait_for(500 * CAW_MS, fetch(9));
    printf("%ld ms: timed out: %d\n", elapsed_ms(), rc == -ETIMEDOUT);

    start = caw_now();
    await_foreach (int i, ticks())
        if (i == 3)
            break;
    printf("%ld ms\n", elapsed_ms());
}

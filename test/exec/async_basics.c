// RUN: %build %asan %s -o %t && %virtual %t | diff - %S/Inputs/async_basics.out
// RUN: %build_clang -O2 %s -o %t && %virtual %t | diff - %S/Inputs/async_basics.out

/* Nested awaits, sleeps that overlap, and tasks that start when spawned but are joined in order. */
#include <stdio.h>
#include <cawait.h>

static caw_ns start;
static long elapsed_ms(void) {
    return (long)((caw_now() - start) / CAW_MS);
}

async int compute(int x, int y) {
    printf("compute %d + %d\n", x, y);
    await caw_sleep(CAW_SEC);
    return x + y;
}

async int fetch(int id, int seconds) {
    await caw_sleep(seconds * CAW_SEC);
    printf("%ld ms: fetched %d\n", elapsed_ms(), id);
    return id * 10;
}

async int main(void) {
    start = caw_now();
    int sum = await compute(await compute(1, 2), 4);
    printf("%ld ms: %d\n", elapsed_ms(), sum);

    start = caw_now();
    const int seconds[] = {2, 3, 1};
    caw_task *tasks[3];
    int pages[3];
    for (int i = 0; i < 3; i++)
        tasks[i] = caw_spawn(pages[i] = fetch(i + 1, seconds[i]));
    for (int i = 0; i < 3; i++) {
        await caw_join(tasks[i]);
        printf("%ld ms: joined %d\n", elapsed_ms(), pages[i]);
    }
}

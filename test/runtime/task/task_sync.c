// RUN: %build %asan %s -o %t && %virtual %t | diff - %S/Inputs/task_sync.out
// RUN: %build_clang -O2 %s -o %t && %virtual %t | diff - %S/Inputs/task_sync.out

/* A future, a mutex held across a sleep, a channel, and blocking calls on a pool of three threads.
 */
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <cawait.h>

#include "check.h"

static caw_mutex lock;

async void locker(const char *name) {
    if (await caw_mutex_lock(&lock) < 0)
        return;
    defer caw_mutex_unlock(&lock);
    printf("%s in\n", name);
    await caw_sleep(CAW_SEC);
    printf("%s out\n", name);
}

async void produce(caw_channel(int) ch) {
    defer caw_channel_close(ch);
    for (int i = 1; i <= 10 && await caw_channel_send(ch, &i) == 0; i++) {
    }
}

async int consume(caw_channel(int) ch) {
    int sum = 0;
    for (int item; await caw_channel_recv(ch, &item) == 0;)
        sum += item;
    return sum;
}

#if CAW__HAS_IO
static atomic_int running, most;

static int blocking_square(int n) {
    int now = ++running, seen = most;
    while (now > seen && !atomic_compare_exchange_weak(&most, &seen, now)) {
    }
    nanosleep(&(struct timespec){.tv_nsec = 30 * 1000 * 1000}, NULL);
    running--;
    return n * n;
}

static async void square_on_a_pool(void) {
    caw_pool *pool = caw_pool_new(3);
    defer caw_pool_free(pool);
    caw_coro *jobs[20];
    int squares[20];
    for (int i = 0; i < 20; i++)
        jobs[i] = caw_new(caw_offload(pool, squares[i] = blocking_square(i)));
    await caw_gather(jobs, 20);
    int sum = 0;
    for (int i = 0; i < 20; i++)
        sum += squares[i];
    CHECK_EQ(sum, 2470);
    CHECK_EQ(most, 3);
}
#endif

async int main(void) {
    caw_future answer = {0};
    intptr_t value = 0;
    caw_task *timer = caw_spawn_after(CAW_SEC, caw_future_resolve(&answer, 42));
    await caw_future_wait(&answer, &value);
    await caw_join(timer);
    printf("future gave %ld\n", (long)value);

    await caw_all(locker("a"), locker("b"));

    caw_channel(int) ch = caw_channel_new(int, 2);
    defer caw_channel_free(ch);
    int sum = 0;
    await caw_all(produce(ch), sum = consume(ch));
    printf("channel carried %d\n", sum);

#if CAW__HAS_IO
    await square_on_a_pool();
#endif
}

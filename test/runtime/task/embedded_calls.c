/* An awaited caw_all, caw_race or caw_wait_for keeps its visible calls and its primitive waits in
 * the caller's frame. */
// RUN: %build --no-heap %asan %s -o %t && %virtual %t
// RUN: %build_clang -O2 %s -o %t && %virtual %t
#include <cawait.h>

#include "check.h"

static int allocations;

static void *count_allocation(void *data, size_t size, size_t align) {
    (void)data, (void)align;
    allocations++;
    return malloc(size);
}

static void release(void *data, void *block, size_t size, size_t align) {
    (void)data, (void)size, (void)align;
    free(block);
}

static async int after(int milliseconds, int value) {
    int error = await caw_sleep(milliseconds * CAW_MS);
    return error ? error : value;
}

static async int defined_later(int value);

static async void visible_calls(void) {
    int first = 0, second = 0;
    long widened = 0;
    CHECK_EQ(await caw_all(first = after(2, 1), second = after(1, 2), widened = defined_later(3)),
             0);
    CHECK(first == 1 && second == 2 && widened == 3);
    for (int slow = 0; slow < 2; slow++)
        CHECK_EQ(await caw_race(first = after(slow ? 9 : 1, 4), second = after(5, 5)), slow);
    CHECK(first == -ECANCELED && second == 5);
    CHECK_EQ(await caw_wait_for(CAW_MS, first = after(5, 6)), -ETIMEDOUT);
    CHECK_EQ(await caw_wait_for(CAW_SEC, first = after(5, await after(1, 7))), 0);
    CHECK_EQ(first, 7);
    CHECK_EQ(await caw_all(after(1, 0)) + await caw_race(after(2, 0), after(1, 0)), 1);
}

static async int defined_later(int value) {
    return await caw_wait_for(CAW_SEC, caw_sleep(CAW_MS)) + value;
}

static async void primitive_waits(void) {
    caw_channel_buffer(short, 0) buffer;
    caw_channel(short) channel = caw_channel_init(&buffer);
    short item = 0;
    long outcome = 1;
    CHECK_EQ(await caw_wait_for(CAW_MS, outcome = caw_channel_recv(channel, &item)), -ETIMEDOUT);
    CHECK_EQ(outcome, -ECANCELED);
    CHECK_EQ(
        await caw_all(caw_channel_recv(channel, &item), caw_channel_send(channel, &(short){8})), 0);
    CHECK_EQ(item, 8);
    caw_event never = {0};
    CHECK_EQ(await caw_race(caw_event_wait(&never), caw_sleep(CAW_MS), caw_suspend()), 1);
}

static async void hold_and_signal(caw_mutex *mutex, caw_cond *cond) {
    CHECK_EQ(await caw_mutex_lock(mutex), 0);
    await caw_sleep(CAW_MS);
    caw_cond_signal(cond);
    caw_mutex_unlock(mutex);
}

/* An arm takes the lock for the task that awaits the combinator. */
static async void locks(void) {
    caw_mutex mutex = {0};
    caw_cond cond = {0};
    CHECK_EQ(await caw_race(caw_mutex_lock(&mutex), caw_sleep(CAW_SEC)), 0);
    CHECK_EQ(await caw_all(caw_cond_wait(&cond, &mutex), hold_and_signal(&mutex, &cond)), 0);
    caw_mutex_unlock(&mutex);
    CHECK_EQ(await caw_all(hold_and_signal(&mutex, &cond), caw_mutex_lock(&mutex)), 0);
    caw_mutex_unlock(&mutex);
}

static async void nested(void) {
    int inner = 0, first = 0;
    CHECK_EQ(await caw_wait_for(3 * CAW_MS, inner = caw_all(first = after(1, 9), after(5, 0))),
             -ETIMEDOUT);
    CHECK(inner == -ECANCELED && first == 9);
    CHECK_EQ(await caw_race(caw_sleep(CAW_SEC), inner = caw_wait_for(CAW_MS, after(5, 0))), 1);
    CHECK_EQ(inner, -ETIMEDOUT);
}

async int main(void) {
    CHECK_EQ(caw_set_allocator(&(caw_allocator){count_allocation, release, NULL}), 0);
    await visible_calls();
    await primitive_waits();
    await locks();
    await nested();
    CHECK_EQ(allocations, 0);
    return 0;
}

// A coroutine that is cancelled before it is awaited runs cancelled, and its caller does not.
// RUN: %build -O2 %s -o %t && %virtual %t
// RUN: %build_clang %asan %s -o %t && %virtual %t
#include <cawait.h>

#include "allocator.h"

static int cleanups;

static async int sleeper(void) {
    defer cleanups += await caw_sleep(CAW_SEC) == 0;
    await caw_sleep(CAW_FOREVER);
    return await caw_sleep(CAW_FOREVER);
}

static async void await_cancelled(void) {
    int result = 0, before = cleanups;
    caw_coro *call = caw_new(result = sleeper());
    caw_coro_cancel(call);
    CHECK_EQ(await caw_coro_await(call), 0);
    CHECK_EQ(result, CAW_CANCELED);
    CHECK_EQ(cleanups, before + 1);
}

static async void caller_goes_on(void) {
    await await_cancelled();
    CHECK_EQ(await caw_sleep(CAW_MS), 0);
}

static async void in_a_task(void) {
    await caller_goes_on();

    /* The caller's own cancellation is kept, and does not cut the cleanup short. */
    CHECK_EQ(await caw_wait_for(CAW_MS, await_cancelled()), 0);
    {
        caw_with_timeout(limit, CAW_MS);
        await await_cancelled();
        CHECK_EQ(await caw_sleep(CAW_FOREVER), CAW_CANCELED);
    }

    caw_coro *polled = caw_new(caller_goes_on());
    while (caw_coro_poll(polled, caw_current_waker()))
        await caw_suspend();
    caw_coro_free(polled);
}

static async int suspender(void) {
    defer cleanups += await caw_suspend() == 0;
    return await caw_suspend();
}

static async void without_a_loop(void) {
    int result = 0;
    caw_frame(suspender) frame;
    caw_coro *call = caw_init(&frame, result = suspender());
    caw_coro_cancel(call);
    CHECK_EQ(await caw_coro_await(call), 0);
    CHECK_EQ(result, CAW_CANCELED);
    CHECK_EQ(await caw_suspend(), 0);
}

int main(void) {
    count_blocks();
    caw_frame(without_a_loop) frame;
    caw_coro *polled = caw_init(&frame, without_a_loop());
    for (int polls = 0; caw_coro_poll(polled, NULL); polls++)
        CHECK(polls < 4);
    CHECK_EQ(cleanups, 1);
    CHECK_EQ(blocks.made, 0);

    CHECK_EQ(caw_run(in_a_task()), 0);

    int result = 0;
    caw_coro *call = caw_new(result = sleeper());
    caw_coro_cancel(call);
    CHECK_EQ(caw_run_coro(call), 0);
    CHECK_EQ(result, CAW_CANCELED);
    check_no_block_is_left();
}

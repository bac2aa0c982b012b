// RUN: %four_ways(%s)
// RUN: not --crash %t stubborn 2>&1 | FileCheck %s
// CHECK: caw_run_inline has cancelled 'stubborn', which still waits for {{.+}}

/* caw_run_inline runs an async call from a plain function, and cancels it if it has to wait. */
#include <cawait.h>

#include "allocator.h"

static int cleaned;

static async int later(int value);

static async int busy(int laps) {
    defer cleaned++;
    int sum = 0;
    for (int i = 0; i < laps; i++)
        sum += await caw_checkpoint() + await caw_pace() + 1;
    return sum;
}

static async int suspends(void) {
    defer cleaned++;
    await caw_checkpoint();
    return await caw_suspend();
}

static async int wakes_itself(void) {
    caw_waker *waker = caw_current_waker();
    waker->wake(waker);
    return await caw_suspend();
}

static async int sleeps(void) {
    defer cleaned++;
    return await caw_sleep(CAW_FOREVER);
}

static async int awaits_event(caw_event *event) {
    defer cleaned++;
    return await caw_event_wait(event);
}

static async void stubborn(void) {
    defer await caw_sleep(CAW_FOREVER);
}

static int plain(int value) {
    return value + 1;
}

static void needs_no_heap(void) {
    long before = blocks.made, wide = 0;
    int result = 0;
    cleaned = 0;
    CHECK_EQ(caw_run_inline(result = busy(1000)), 0);
    CHECK_EQ(result, 1000);
    CHECK_EQ(caw_run_inline(wide = later(-4)), 0);
    CHECK_EQ(wide, -8);
    caw_run_inline(result = plain(1));
    CHECK_EQ(result, 2);
    CHECK_EQ(caw_run_inline(result = wakes_itself()), 0);
    CHECK_EQ(result, 0);
    CHECK_EQ(caw_run_inline(result = suspends()), CAW_CANCELED);
    CHECK_EQ(result, CAW_CANCELED);
    CHECK_EQ(cleaned, 2);
    CHECK_EQ(blocks.made, before);
}

static void waits(void) {
    caw_event event = {0};
    int result = 0;
    async int (*pointer)(void) = sleeps;
    cleaned = 0;
    CHECK_EQ(caw_run_inline(result = pointer()), CAW_CANCELED);
    CHECK_EQ(result, CAW_CANCELED);
    CHECK_EQ(caw_run_inline(awaits_event(&event)), CAW_CANCELED);
    caw_event_set(&event);
    CHECK_EQ(caw_run_inline(result = awaits_event(&event)), 0);
    CHECK_EQ(result, 0);
    CHECK_EQ(cleaned, 3);
}

static async int later(int value) {
    int doubled = 0;
    if (value < 0)
        caw_run_inline(doubled = later(-value));
    return value < 0 ? -doubled : 2 * value;
}

static async void in_task(void) {
    needs_no_heap();
    waits();
    CHECK_EQ(await caw_sleep(1), 0);
}

int main(int argc, char **argv) {
    (void)argv;
    count_blocks();
    if (argc > 1)
        return caw_run_inline(stubborn());
    needs_no_heap();
    waits();
    CHECK(!caw_backend_name());
    CHECK_EQ(caw_run(in_task()), 0);
    check_no_block_is_left();
}

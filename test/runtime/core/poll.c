// Coroutines polled by hand, with no loop and inside a task.
// RUN: %build %asan %s -o %t && %t
#include "cases.h"

#include <cawait.h>

static int wakes;

static void count_wake(caw_waker *self) {
    (void)self;
    wakes++;
}

static caw_waker counter = {count_wake};

static async void stubborn(void) {
    defer {
        CHECK_EQ(await caw_suspend(), 0);
        note('d');
    }
    CHECK(caw_current_waker() == &counter);
    {
        caw_with_shield();
        CHECK_EQ(await caw_suspend(), 0);
        note('s');
    }
    CHECK_EQ(await caw_suspend(), CAW_CANCELED);
    CHECK_EQ(await caw_suspend(), CAW_CANCELED);
    note('c');
}

static void cancellation_is_sticky_and_waits_for_shields(void) {
    caw_coro *coro = caw_new(stubborn());
    CHECK_EQ(caw_coro_poll(coro, &counter), 1);
    caw_coro_cancel(coro);
    CHECK_EQ(caw_coro_poll(coro, &counter), 1);
    CHECK(notes_are("sc"));
    CHECK_EQ(caw_coro_poll(coro, &counter), 0);
    CHECK_EQ(caw_coro_poll(coro, &counter), 0);
    CHECK(notes_are("scd"));
    CHECK_EQ(wakes, 0);
    CHECK(!caw_current_waker());
    caw_coro_free(coro);
}

static void a_checkpoint_wakes_the_poller(void) {
    caw_coro *coro = caw_new(caw_checkpoint());
    CHECK_EQ(caw_coro_poll(coro, &counter), 1);
    CHECK_EQ(wakes, 1);
    CHECK_EQ(caw_coro_poll(coro, &counter), 0);
    caw_coro_free(coro);
}

static async void ignores_cancellation(int *waits) {
    for (; *waits < 300; ++*waits)
        CHECK_EQ(await caw_suspend(), CAW_CANCELED);
}

static void cancelled_waits_use_up_the_budget(void) {
    int waits = 0;
    caw_coro *coro = caw_new(ignores_cancellation(&waits));
    caw_coro_cancel(coro);
    wakes = 0;
    CHECK_EQ(caw_coro_poll(coro, &counter), 1);
    CHECK_EQ(waits, 128);
    CHECK_EQ(wakes, 1);
    CHECK_EQ(caw_coro_poll(coro, &counter), 1);
    CHECK_EQ(caw_coro_poll(coro, &counter), 0);
    CHECK_EQ(wakes, 2);
    caw_coro_free(coro);
}

/* Polls with the caller's own waker, and passes cancellation on. */
static async void drive(caw_coro *coro) {
    while (caw_coro_poll(coro, caw_current_waker())) {
        if (caw_cancelled()) {
            caw_coro_cancel(coro);
            if (!caw_coro_poll(coro, caw_current_waker()))
                break;
            caw_with_shield();
            await caw_suspend();
        } else {
            await caw_suspend();
        }
    }
    caw_coro_free(coro);
}

static async void nap(caw_ns delay) {
    defer {
        CHECK_EQ(await caw_sleep(1), 0);
        note('d');
    }
    note(await caw_sleep(delay) ? 'c' : 'w');
}

static async void suspend_until_cancelled(void) {
    for (int wakes_left = 3; await caw_suspend() == 0; wakes_left--)
        CHECK(wakes_left);
}

static async void uses_the_loop(void) {
    CHECK_EQ(await caw_sleep(10), 0);
    CHECK_EQ(await caw_wait_for(10, caw_sleep(CAW_SEC)), -ETIMEDOUT);
    CHECK_EQ(await caw_wait_for(10, suspend_until_cancelled()), -ETIMEDOUT);
    await caw_all(nap(9), nap(CAW_SEC));
}

static async void the_loop_serves_polled_coroutines(void) {
    await drive(caw_new(drive(caw_new(uses_the_loop()))));
    CHECK_EQ(caw_now(), 30 + CAW_SEC + 1);
    CHECK(notes_are("wdwd"));
}

static async void cancelling_a_polled_coroutine_reaches_its_groups(void) {
    await caw_wait_for(100, drive(caw_new(uses_the_loop())));
    CHECK_EQ(caw_now(), 101);
    CHECK(notes_are("wdcd"));
}

static async void a_spurious_poll_does_not_end_a_wait(void) {
    int result = 1;
    caw_coro *coro = caw_new(result = caw_sleep(CAW_SEC));
    for (int i = 0; i < 3; i++)
        CHECK_EQ(caw_coro_poll(coro, &counter), 1);
    caw_coro_cancel(coro);
    CHECK_EQ(caw_coro_poll(coro, &counter), 0);
    CHECK_EQ(result, -ECANCELED);
    caw_coro_free(coro);
    await caw_checkpoint();
}

static async void wakes_itself_early(void) {
    caw_waker *waker = caw_current_waker();
    waker->wake(waker);
    CHECK_EQ(await caw_sleep(5), 0);
    CHECK_EQ(await caw_suspend(), 0);
    CHECK_EQ(caw_now(), 5);
}

int main(void) {
    count_blocks();
    cancellation_is_sticky_and_waits_for_shields();
    a_checkpoint_wakes_the_poller();
    cancelled_waits_use_up_the_budget();
    RUN_CASE(the_loop_serves_polled_coroutines());
    RUN_CASE(cancelling_a_polled_coroutine_reaches_its_groups());
    RUN_CASE(a_spurious_poll_does_not_end_a_wait());
    RUN_CASE(wakes_itself_early());
    RUN_CASE(drive(caw_new(wakes_itself_early())));
}

/* Wakes and futures from an interrupt. QEMU counts instructions, so one interrupt after each number
 * of cycles in turn lands on each instruction between the start of a wait and the loop's sleep. No
 * other interrupt follows that could hide a lost wake. */
#include "board.h"
#include "line.h"
#include "loops.h"

enum { LONGEST = 2500 };
#define PATIENCE CAW_SEC

static void (*volatile handler)(void);
static struct line line;
static caw_future future;
static volatile intptr_t sent;

void on_systick(void) {
    systick_stop();
    handler();
}

static void raise_line(void) {
    line_raise(&line);
}

static void resolve(void) {
    EXPECT(caw_future_resolve(&future, ++sent));
}

static void do_both(void) {
    raise_line();
    resolve();
}

static void interrupt_after(uint32_t cycles, void (*what)(void)) {
    future = (caw_future){0};
    handler = what;
    systick_start(cycles);
}

static async void suspend_for_line(void) {
    line.waker = caw_current_waker();
    while (!line.is_high && await caw_suspend() == 0) {
    }
    line.is_high = 0;
}

static async void park_for_line(void) {
    await line_rises(&line);
}

static async void receive(void) {
    intptr_t value = 0;
    EXPECT(await caw_future_wait(&future, &value) == 0 && value == sent);
}

static async void nothing_is_lost(void) {
    for (uint32_t cycles = 1; cycles < LONGEST; cycles++) {
        caw_ns start = caw_now();
        caw_with_timeout(scope, PATIENCE);
        interrupt_after(cycles, raise_line);
        await suspend_for_line();
        line.waker = NULL;
        interrupt_after(cycles, raise_line);
        await park_for_line();
        interrupt_after(cycles, resolve);
        await receive();
        interrupt_after(cycles, do_both);
        await caw_all(park_for_line(), receive());
        EXPECT(caw_now() - start < 10 * CAW_MS);
    }
}

static async void wait_twice(int *cancelled) {
    intptr_t value = 0;
    int error = await caw_future_wait(&future, &value);
    EXPECT(error ? error == -ECANCELED && !value : value == sent);
    *cancelled += error < 0;
    caw_with_shield();
    EXPECT(await caw_wait_for(PATIENCE, receive()) == 0);
}

static async void watch_twice(int *cancelled) {
    if (await line_rises(&line) == 0)
        return;
    ++*cancelled;
    caw_with_shield();
    EXPECT(await caw_wait_for(PATIENCE, park_for_line()) == 0);
}

/* The interrupt races with a cancel for the same wait, and each wins some of the time. */
static async void one_side_wins(void) {
    int futures = 0, lines = 0;
    caw_task_frame(wait_twice) waiter;
    caw_task_frame(watch_twice) watcher;
    for (uint32_t cycles = 1; cycles < LONGEST; cycles++) {
        interrupt_after(cycles, do_both);
        caw_task *waiting = caw_spawn_in(&waiter, wait_twice(&futures));
        caw_task *watching = caw_spawn_in(&watcher, watch_twice(&lines));
        await caw_checkpoint();
        caw_cancel(waiting);
        caw_cancel(watching);
        await caw_join(waiting);
        await caw_join(watching);
    }
    EXPECT(futures > 100 && futures < LONGEST - 100 && lines > 100 && lines < LONGEST - 100);
}

async int main(void) {
    await nothing_is_lost();
    await one_side_wins();
    return 0;
}

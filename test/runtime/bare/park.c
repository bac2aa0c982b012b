// caw_park under a poll, in a task, and in a polled coroutine that has become a loop's polled task.
// REQUIRES: native
// RUN: %build %asan --no-heap %s -o %t && %t
// RUN: %build -ffreestanding -Os --no-heap %s %S/Inputs/simulated_port.c -o %t && %t
#include "Inputs/line.h"
#include "Inputs/loops.h"

static int wakes;

static void count_wake(caw_waker *waker) {
    (void)waker;
    wakes++;
}

static caw_waker counter = {count_wake};

static async int watch(struct line *line) {
    return await line_rises(line);
}

/* The call waits for `line`, and gives `result`. */
static void poll_until_raised(caw_coro *call, struct line *line, const int *result) {
    wakes = 0;
    EXPECT(caw_coro_poll(call, &counter) && line->looks == 1 && wakes == 0);
    EXPECT(caw_coro_poll(call, &counter) && line->looks == 2 && wakes == 0);
    line_raise(line);
    EXPECT(wakes == 1 && !caw_coro_poll(call, &counter) && *result == 0);
}

static void under_a_poll(void) {
    caw_frame(watch) frame;
    struct line line = {0};
    int result = 1;
    poll_until_raised(caw_init(&frame, result = watch(&line)), &line, &result);
    caw_coro *call = caw_init(&frame, result = watch(&line));
    EXPECT(caw_coro_poll(call, &counter));
    caw_coro_cancel(call);
    EXPECT(!caw_coro_poll(call, &counter) && result == CAW_CANCELED);
}

static async void in_a_task(void) {
    caw_task_frame(watch) memory;
    struct line line = {0};
    int result = 1;
    caw_task *task = caw_spawn_in(&memory, result = watch(&line));
    await caw_sleep(TICK);
    EXPECT(line.looks == 1);
    line.waker->wake(line.waker);
    await caw_sleep(TICK);
    EXPECT(line.looks == 2 && result == 1);
    line_raise(&line);
    EXPECT(await caw_join(task) == 0 && result == 0 && line.looks == 3);
}

static async void earlier_wake_is_kept(void) {
    struct line line = {0};
    caw_with_timeout(scope, TICK);
    caw_current_waker()->wake(caw_current_waker());
    EXPECT(await line_rises(&line) == CAW_CANCELED);
    EXPECT(line.looks == 3 && caw_scope_interrupted(&scope));
}

/* It cannot be cancelled, as when a device has to finish with a buffer. */
async void transfer(struct line *line);

struct transfer_co_wait {
    struct line *line;
    caw_parking parking;
};

static int transfer_co_wait_step(struct transfer_co_wait *self, caw_context *context) {
    (void)context;
    self->line->looks++;
    self->line->waker = caw_current_waker();
    return self->line->is_high ? CAW_DONE : caw_park(&self->parking);
}

static int transfer_co_wait_start(struct transfer_co_wait *self, caw_context *context,
                                  struct line *line) {
    self->line = line;
    return transfer_co_wait_step(self, context);
}

static async void finish_transfer(struct line *line) {
    await transfer(line);
}

static async void cancelled_task_stays_parked(void) {
    caw_task_frame(finish_transfer) memory;
    struct line line = {0};
    caw_task *task = caw_spawn_in(&memory, finish_transfer(&line));
    await caw_sleep(TICK);
    caw_cancel(task);
    await caw_sleep(TICK);
    EXPECT(line.looks == 2);
    line_raise(&line);
    EXPECT(await caw_join(task) == 0 && line.looks == 3);
}

static async int lock_and_watch(struct line *line) {
    caw_mutex mutex = {0};
    EXPECT(caw_mutex_try_lock(&mutex) == 0);
    defer caw_mutex_unlock(&mutex);
    return await line_rises(line);
}

static async void under_a_poll_in_a_task(void) {
    caw_frame(lock_and_watch) frame;
    struct line line = {0};
    int result = 1;
    poll_until_raised(caw_init(&frame, result = lock_and_watch(&line)), &line, &result);
}

#if __STDC_HOSTED__
static async int watch_for_a_tick(struct line *line) {
    caw_with_timeout(scope, TICK);
    return await line_rises(line);
}

static async void as_a_polled_task(void) {
    caw_frame(watch_for_a_tick) frame;
    struct line line = {0};
    int result = 1;
    poll_until_raised(caw_init(&frame, result = watch_for_a_tick(&line)), &line, &result);
    caw_coro *call = caw_init(&frame, result = watch_for_a_tick(&line));
    wakes = 0;
    EXPECT(caw_coro_poll(call, &counter) && wakes == 0);
    await caw_sleep(2 * TICK);
    EXPECT(wakes == 1 && !caw_coro_poll(call, &counter) && result == CAW_CANCELED);
}
#endif

int main(void) {
    under_a_poll();
    RUN_CASE(in_a_task);
    RUN_CASE(earlier_wake_is_kept);
    RUN_CASE(cancelled_task_stays_parked);
    RUN_CASE(under_a_poll_in_a_task);
#if __STDC_HOSTED__
    RUN_CASE(as_a_polled_task);
#endif
    return 0;
}

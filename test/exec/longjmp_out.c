// REQUIRES: glibc
// RUN: %four_ways(%s)
// RUN: for backend in $BACKENDS; do env CAW_BACKEND=$backend %t || exit 1; done

/* A longjmp that leaves plain functions, inline runs, generators, shields or a whole loop. */
#include <setjmp.h>
#include <unistd.h>

#include <cawait.h>

#include "allocator.h"
#include "twice.h"

DEFINE_ID

static jmp_buf back;

static async int descend(int depth) {
    await caw_checkpoint();
    if (!depth)
        longjmp(back, 1);
    return 1 + await descend(depth - 1);
}

static async int alternate(int depth);

static int alternate_plainly(int depth) {
    return caw_run_inline(alternate(depth));
}

static async int alternate(int depth) {
    if (!depth)
        return await descend(40);
    return depth % 3 ? await alternate(depth - 1) : alternate_plainly(depth - 1);
}

static async void through_inline_runs(void) {
    caw_waker *waker = caw_current_waker();
    long live = blocks.live;
    if (!setjmp(back)) {
        await id(0);
        await alternate(10);
        abort();
    }
    CHECK(waker == caw_current_waker());
    CHECK_EQ(blocks.live, live);
    await id(0);
}

static void to_a_plain_function(void) {
    long live = blocks.live;
    if (!setjmp(back)) {
        alternate_plainly(10);
        abort();
    }
    CHECK_EQ(blocks.live, live);
}

static async void to_a_plain_function_in_a_task(void) {
    to_a_plain_function();
    CHECK_EQ(await caw_sleep(1), 0);
}

#pragma GCC diagnostic ignored "-Wskipped-defer"
static async void runs_no_defer(void) {
    {
        defer note('k');
        if (!setjmp(back)) {
            defer note('s');
            await id(0);
            await descend(2);
        }
    }
    CHECK_NOTES("k");
}

static generator(int) void catching(void) {
    defer note('d');
    for (volatile int i = 0;; i++) {
        if (setjmp(back))
            yield(-i);
        else
            yield(i + 1);
        if (!i++)
            longjmp(back, 1);
    }
}

static void in_a_generator(void) {
    foreach (int value, catching()) {
        if (note('1' + value) == '5')
            break;
    }
    CHECK_NOTES("205d");
}

static async int shielded(void) {
    caw_with_shield();
    return await descend(3);
}

static async void leaves_shields(void) {
    caw_with_timeout(scope, 0);
    if (!setjmp(back))
        await shielded();
    CHECK_EQ(await caw_sleep(CAW_SEC), -ECANCELED);
}

static async void own_buffer(int laps) {
    static jmp_buf shared;
    for (volatile int lap = 0; lap < laps; lap++) {
        if (setjmp(shared))
            continue;
        await caw_sleep(1);
        note('0' + laps);
        longjmp(shared, 1);
    }
}

static async void tasks_take_turns(void) {
    await caw_all(own_buffer(2), own_buffer(3));
    CHECK_NOTES("23233");
}

static caw_mutex mutex;

static async int read_for_ever(int fd) {
    char byte;
    return (int)await caw_read(fd, &byte, 1);
}

static async int fail_later(void) {
    await caw_sleep(CAW_MS);
    return await descend(40);
}

static async void failing_test(int fd) {
    caw_with_timeout(scope, 60 * CAW_SEC);
    caw_with_group(group);
    caw_detach(caw_spawn(caw_sleep(60 * CAW_SEC)));
    caw_group_spawn(&group, read_for_ever(fd));
    caw_group_spawn(&group, caw_mutex_lock(&mutex));
    await caw_all(caw_sleep(60 * CAW_SEC), fail_later());
}

static void out_of_caw_run(void) {
    int ends[2];
    CHECK_EQ(caw_pipe(ends), 0);
    for (volatile int i = 0; i < 2; i++)
        if (!setjmp(back)) {
            caw_run(failing_test(ends[0]));
            abort();
        }
    if (!setjmp(back)) {
        caw_run(alternate(10));
        abort();
    }
    close(ends[0]);
    close(ends[1]);
}

int main(void) {
    count_blocks();
    out_of_caw_run();
    RUN(through_inline_runs());
    id_suspends = 0;
    CHECK_EQ(caw_run(through_inline_runs()), 0);
    to_a_plain_function();
    CHECK_EQ(caw_run(to_a_plain_function_in_a_task()), 0);
    CHECK_EQ(caw_run(runs_no_defer()), 0);
    in_a_generator();
    CHECK_EQ(caw_run(leaves_shields()), 0);
    caw_set_clock("virtual");
    CHECK_EQ(caw_run(tasks_take_turns()), 0);
    check_no_block_is_left();
}

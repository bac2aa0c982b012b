// Cancellation, timeouts, shields and combinators with no heap.
// REQUIRES: native
// RUN: %build %asan --no-heap %s -o %t && %t
// RUN: %build -ffreestanding -Os --no-heap %s %S/Inputs/simulated_port.c -o %t && %t
#include "Inputs/loops.h"

static async void nap_twice(void) {
    defer await nap(1, 'd');
    await nap(5, 'a');
    await nap(5, 'b');
}

static async void cancellation_is_sticky(void) {
    caw_task_frame(nap_twice) memory;
    caw_task *task = caw_spawn_in(&memory, nap_twice());
    await caw_sleep(TICK);
    caw_cancel(task);
    EXPECT(await caw_join(task) == 0);
    EXPECT(notes_are("ABd") && ticks_passed() == 2);
}

static async void outer_deadline_wins(void) {
    caw_with_timeout(outer, 2 * TICK);
    {
        caw_with_timeout(inner, 9 * TICK);
        EXPECT(await caw_sleep(CAW_FOREVER) == -ECANCELED);
        EXPECT(!caw_scope_interrupted(&inner) && caw_scope_interrupted_from_outside(&inner));
    }
    EXPECT(caw_scope_expired(&outer) && caw_scope_interrupted(&outer) && ticks_passed() == 2);
    EXPECT(await caw_suspend() == CAW_CANCELED);
}

static async void deadlines_move(void) {
    {
        caw_with_timeout(scope, 3 * TICK);
        for (int i = 0; i < 3; i++) {
            await nap(2, 'a');
            caw_scope_reset(&scope, 3 * TICK);
        }
        await nap(9, 'b');
    }
    await nap(1, 'c');
    EXPECT(notes_are("aaaBc") && ticks_passed() == 10);
}

static async void shields_hold_back(void) {
    caw_with_timeout(outer, TICK);
    {
        caw_with_shield();
        await nap(2, 'a');
        caw_with_timeout(inner, TICK);
        await nap(5, 'b');
    }
    await nap(5, 'c');
    EXPECT(notes_are("aBC") && ticks_passed() == 3);
}

static async void join_passes_it_on(void) {
    caw_task_frame(nap_twice) memory;
    caw_with_timeout(scope, TICK);
    EXPECT(await caw_join(caw_spawn_in(&memory, nap_twice())) == -ECANCELED);
    EXPECT(notes_are("ABd") && ticks_passed() == 2);
}

static async void parent(void) {
    caw_task_frame(nap) child;
    defer note('p');
    caw_with_group(group);
    caw_group_spawn_in(&group, &child, nap(9, 'c'));
    await caw_group_wait(&group);
}

static async void it_reaches_grandchildren(void) {
    caw_task_frame(parent) parents[2];
    {
        caw_with_timeout(scope, TICK);
        caw_with_group(group);
        caw_group_spawn_in(&group, &parents[0], parent());
        caw_group_spawn_in(&group, &parents[1], parent());
        EXPECT(await caw_group_wait(&group) == -ECANCELED);
    }
    EXPECT(notes_are("CCpp") && ticks_passed() == 1);
}

static async void fail_soon(caw_group *group) {
    await caw_sleep(TICK);
    caw_group_fail(group, -EPIPE);
}

static async void failure_cancels_siblings(void) {
    caw_task_frame(nap) sibling;
    caw_task_frame(fail_soon) failing;
    caw_with_group(group);
    caw_group_spawn_in(&group, &sibling, nap(9, 'a'));
    caw_group_spawn_in(&group, &failing, fail_soon(&group));
    EXPECT(await caw_group_wait(&group) == -EPIPE && notes_are("A") && !caw_cancelled());
}

static async void all_but_the_caller(void) {
    caw_task_frame(parent) memory;
    caw_task *task = caw_spawn_in(&memory, parent());
    await caw_sleep(TICK);
    caw_cancel_all();
    EXPECT(await caw_join(task) == 0 && notes_are("Cp"));
}

static async generator(int) void hold_group(void) {
    caw_task_frame(nap) child;
    caw_with_group(group);
    caw_group_spawn_in(&group, &child, nap(3, 'g'));
    yield(1);
}

static async void start_in_scope(caw_agen(int) holder) {
    caw_with_timeout(scope, TICK);
    EXPECT(await caw_agen_next(holder, NULL));
}

static async void group_outlives_its_task(void) {
    caw_frame(hold_group) frame;
    caw_task_frame(start_in_scope) starter;
    caw_agen(int) holder = caw_init(&frame, hold_group());
    await caw_join(caw_spawn_in(&starter, start_in_scope(holder)));
    await nap(4, 'a');
    await caw_agen_close(holder);
    EXPECT(notes_are("ga"));
}

static async void calls_combine(void) {
    int first = 1, second = 1;
    EXPECT(await caw_all(first = nap(2, 'a'), second = nap(1, 'b'), caw_sleep(3 * TICK)) == 0);
    EXPECT(notes_are("ba") && first == 0 && second == 0 && ticks_passed() == 3);
    EXPECT(await caw_race(first = nap(5, 'a'), caw_sleep(TICK), nap_twice()) == 1);
    EXPECT(notes_are("AABd") && first == -ECANCELED && ticks_passed() == 5);
    EXPECT(await caw_wait_for(2 * TICK, nap(1, 'a')) == 0);
    EXPECT(await caw_wait_for(TICK, caw_sleep(CAW_FOREVER)) == -ETIMEDOUT);
    EXPECT(notes_are("a") && ticks_passed() == 7);
    caw_with_timeout(scope, TICK);
    EXPECT(await caw_all(nap(5, 'a'), nap(5, 'b')) == -ECANCELED && notes_are("AB"));
}

int main(void) {
    RUN_CASE(cancellation_is_sticky);
    RUN_CASE(outer_deadline_wins);
    RUN_CASE(deadlines_move);
    RUN_CASE(shields_hold_back);
    RUN_CASE(join_passes_it_on);
    RUN_CASE(it_reaches_grandchildren);
    RUN_CASE(failure_cancels_siblings);
    RUN_CASE(all_but_the_caller);
    RUN_CASE(group_outlives_its_task);
    RUN_CASE(calls_combine);
    return 0;
}

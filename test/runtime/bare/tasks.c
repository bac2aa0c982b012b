// Tasks, timers and groups with no heap, on this system and over a port. ./dev cross runs this
// directory on a Cortex-M0 too.
// REQUIRES: native
// RUN: %build %asan --no-heap %s -o %t && %t
// RUN: %build -ffreestanding -Os --no-heap %s %S/Inputs/simulated_port.c -o %t && %t
#include "Inputs/loops.h"

enum { CORE_CANCELED = CAW_CANCELED, CORE_NOMEM = CAW_NOMEM };
_Static_assert(CORE_CANCELED + ECANCELED == 0 && CORE_NOMEM + ENOMEM == 0, "the codes agree");

static async void take_turns(char letter) {
    for (int i = 0; i < 2; i++) {
        note(letter);
        await caw_checkpoint();
    }
}

static async void tasks_take_turns(void) {
    caw_task_frame(take_turns) a, b;
    caw_task *first = caw_spawn_in(&a, take_turns('a'));
    caw_task *second = caw_spawn_in(&b, take_turns('b'));
    EXPECT(notes_are(""));
    EXPECT(await caw_join(second) == 0 && await caw_join(first) == 0);
    EXPECT(notes_are("abab"));
}

static async long long square(int value) {
    _Alignas(32) volatile int aligned[1] = {value};
    await caw_checkpoint();
    EXPECT((uintptr_t)aligned % 32 == 0);
    return (long long)aligned[0] * value;
}

static async void memory_is_used_again(void) {
    caw_task_frame(square) memory;
    for (int i = 0; i < 300; i++) {
        long long result = -1;
        EXPECT(await caw_join(caw_spawn_in(&memory, result = square(i << 16))) == 0);
        EXPECT(result == (long long)i * i << 32);
    }
    long long result = -1;
    caw_detach(caw_spawn_in(&memory, result = square(2)));
    await caw_sleep(TICK);
    EXPECT(result == -1);
}

static async void timers_fire_in_order(void) {
    static const int delays[] = {3, 1, 4, 1, 5, 2};
    caw_task_frame(nap) naps[6];
    caw_with_group(group);
    for (int i = 0; i < 6; i++)
        EXPECT(caw_group_spawn_in(&group, &naps[i], nap(delays[i], (char)('a' + i))) == 0);
    EXPECT(await caw_group_wait(&group) == 0);
    EXPECT(notes_are("bdface") && ticks_passed() == 5);
}

static void note_firing(caw_timer *timer) {
    (void)timer;
    note('t');
}

static async void timers_stop(void) {
    caw_timer timers[3] = {0};
    caw_timer_start(&timers[0], CAW_FOREVER - 1, note_firing);
    caw_timer_start(&timers[1], TICK, note_firing);
    caw_timer_start(&timers[2], -TICK, note_firing);
    caw_timer_stop(&timers[1]);
    await nap(2, 'a');
    for (int i = 0; i < 3; i++)
        caw_timer_stop(&timers[i]);
    EXPECT(notes_are("ta"));
}

/* More nanoseconds than 32 bits hold. */
static async void long_sleeps_are_never_early(void) {
    caw_ns start = caw_now();
    await caw_sleep(100 * CAW_SEC);
    EXPECT(caw_now() >= start + 100 * CAW_SEC && caw_now() < start + 100 * CAW_SEC + TICK);
}

static async void groups_have_limits(void) {
    caw_task_frame(nap) naps[5];
    caw_with_group(group);
    caw_group_limit(&group, 2);
    for (int i = 0; i < 5; i++)
        caw_group_spawn_in(&group, &naps[i], nap(1, (char)('a' + i)));
    await caw_group_wait(&group);
    EXPECT(notes_are("abcde") && ticks_passed() == 3);
}

static async void leave_tasks_behind(void) {
    static caw_task_frame(nap) detached, unjoined;
    caw_detach(caw_spawn_in(&detached, nap(100, 'a')));
    (void)caw_spawn_in(&unjoined, nap(100, 'b'));
    await caw_checkpoint();
}

static void another_loop_drives(void) {
    static caw_task_frame(take_turns) turns;
    static caw_task_frame(nap) sleeper;
    EXPECT(caw_set_clock("real") == 0 && caw_set_clock("sundial") == -EINVAL);
    for (int round = 0; round < 2; round++) {
        EXPECT(caw_loop_open() == 0);
        caw_detach(caw_spawn_in(&turns, take_turns('a')));
        caw_detach(caw_spawn_in(&sleeper, nap(10000, 'b')));
        EXPECT(caw_loop_timeout() == 0);
        EXPECT(caw_loop_step() && notes_are("a"));
        EXPECT(caw_loop_step() && caw_loop_step() && notes_are("a"));
        EXPECT(caw_loop_timeout() > 0 && caw_loop_timeout() <= 10000 * TICK);
        caw_loop_close();
        EXPECT(notes_are("B"));
    }
}

int main(void) {
    RUN_CASE(tasks_take_turns);
    RUN_CASE(memory_is_used_again);
    RUN_CASE(timers_fire_in_order);
    RUN_CASE(timers_stop);
    RUN_CASE(long_sleeps_are_never_early);
    RUN_CASE(groups_have_limits);
    RUN_CASE(leave_tasks_behind);
    EXPECT(notes_are(__STDC_HOSTED__ ? "AB" : "ABAB"));
    another_loop_drives();
    return 0;
}

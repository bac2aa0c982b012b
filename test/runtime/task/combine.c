// Combinators and async generators, above all when they are cancelled or left early.
// RUN: %build %asan %s -o %t && %t
#include "cases.h"

#include <cawait.h>

/* Notes its name if it wakes and '!' if it is cancelled, then '.' after a cleanup that takes 1 ns.
 */
static async int sleeper(caw_ns delay, char name) {
    defer {
        CHECK_EQ(await caw_sleep(1), 0);
        note('.');
    }
    int result = await caw_sleep(delay);
    note(result ? '!' : name);
    return result;
}

static void make_sleepers(caw_coro **jobs, int *results) {
    for (int i = 0; i < 5; i++)
        jobs[i] = caw_new(results[i] = sleeper(50 - 10 * (caw_ns)i, (char)('a' + i)));
}

static async void a_cancelled_gather_waits_for_every_defer(void) {
    caw_coro *jobs[5];
    int results[5];
    make_sleepers(jobs, results);
    caw_with_timeout(limit, 5);
    CHECK_EQ(await caw_gather(jobs, 5), -ECANCELED);
    CHECK(notes_are("!!!!!.....") && results[4] == -ECANCELED);
}

static async void leaving_as_completed_waits_for_every_defer(void) {
    caw_coro *jobs[5];
    int results[5];
    make_sleepers(jobs, results);
    await_foreach (size_t i, caw_as_completed(jobs, 5)) {
        if (i == 3)
            break;
    }
    CHECK(notes_are("e.d.!!!...") && caw_now() == 22);
}

static async void as_completed_stops_when_cancelled(void) {
    caw_coro *jobs[5];
    int results[5], result = 0;
    make_sleepers(jobs, results);
    caw_with_timeout(limit, 15);
    await_foreach (size_t i, result = caw_as_completed(jobs, 5))
        note((char)('0' + i));
    CHECK(notes_are("e.4!!!!....") && result == -ECANCELED);
}

static async void a_null_job_starts_none(void) {
    caw_coro *jobs[] = {caw_new(note('a')), NULL, caw_new(caw_all(note('b'), note('c')))};
    CHECK_EQ(await caw_gather(jobs, 3), -ENOMEM);
    CHECK_EQ(await caw_gather(jobs, 0), 0);
    CHECK(notes_are(""));
}

static async void shielded_sleep(caw_ns delay) {
    caw_with_shield();
    await caw_sleep(delay);
}

static async void only_an_interruption_is_an_error(void) {
    CHECK_EQ(await caw_wait_for(5, shielded_sleep(10)), 0);
    CHECK_EQ(await caw_wait_for(0, note('a')), 0);
    CHECK_EQ(await caw_wait_for(5, caw_all(caw_sleep(1), caw_sleep(10))), -ETIMEDOUT);
    CHECK_EQ(await caw_wait_for(50, caw_race(caw_sleep(1), caw_sleep(10))), 0);
    int inner = 0;
    CHECK_EQ(await caw_wait_for(50, inner = caw_wait_for(5, caw_sleep(10))), 0);
    CHECK_EQ(inner, -ETIMEDOUT);
    CHECK_EQ(await caw_wait_for(5, inner = caw_wait_for(50, caw_sleep(10))), -ETIMEDOUT);
    CHECK_EQ(inner, -ECANCELED);

    caw_with_timeout(expired, 0);
    CHECK_EQ(await caw_all(note('b'), shielded_sleep(1)), 0);
    CHECK_EQ(await caw_race(shielded_sleep(1), note('c')), 1);
    CHECK_EQ(await caw_race(note('d'), sleeper(1, 'x')), -ECANCELED);
    CHECK(notes_are("abcd!."));
}

static async void the_losers_of_a_race_write_their_results(void) {
    int slow = 1, quick = 1, tied = 1;
    CHECK_EQ(await caw_race(slow = sleeper(50, 'a'), quick = caw_sleep(10), tied = caw_sleep(10)),
             1);
    CHECK(slow == -ECANCELED && quick == 0 && tied == 0 && caw_now() == 11);
}

static async generator(int) int ticks(void) {
    defer {
        CHECK_EQ(await caw_sleep(1), 0);
        note('z');
    }
    int result = 0;
    for (int i = 0; (result = await caw_sleep(10)) == 0; i++)
        yield(i);
    return result;
}

static async void a_generator_shares_its_consumers_cancellation(void) {
    int result = 0;
    caw_with_timeout(limit, 25);
    await_foreach (int i, result = ticks())
        note((char)('0' + i));
    CHECK(notes_are("01z") && result == -ECANCELED);
}

static async void closing_a_generator_is_shielded(void) {
    caw_with_timeout(limit, 15);
    await_foreach (int i, ticks()) {
        if (await caw_sleep(100 + i))
            return;
    }
}

static async generator(caw_group *) void holds_a_group(void) {
    caw_with_group(group);
    caw_group_spawn(&group, sleeper(100, 'a'));
    for (;;)
        yield(&group);
}

static async void cancelling_a_held_group_spares_the_consumer(void) {
    await_foreach (caw_group *group, holds_a_group()) {
        caw_group_cancel(group);
        CHECK_EQ(await caw_sleep(10), 0);
        CHECK(notes_are("!."));
        break;
    }
}

static async void a_held_group_outlives_the_scope_of_its_first_step(void) {
    caw_agen(caw_group *) first = caw_new(holds_a_group());
    caw_agen(caw_group *) second = caw_new(holds_a_group());
    {
        caw_with_timeout(outer, 50);
        {
            caw_with_timeout(inner, 10);
            CHECK_EQ(await caw_agen_next(first, NULL), 1);
            CHECK_EQ(await caw_agen_next(second, NULL), 1);
        }
        await caw_sleep(20);
        await caw_agen_close(first);
        CHECK(notes_are("!."));
        CHECK_EQ(await caw_sleep(CAW_FOREVER), -ECANCELED);
    }
    await caw_sleep(5);
    CHECK(notes_are("!.!."));
    await caw_agen_close(second);
}

static async void a_held_group_outlives_the_task_of_its_first_step(void) {
    caw_agen(caw_group *) source = caw_new(holds_a_group());
    await caw_all(caw_agen_next(source, NULL));
    await caw_sleep(200);
    CHECK(notes_are("a."));
    caw_cancel_all();
    await caw_agen_close(source);
}

int main(void) {
    RUN_CASE(a_cancelled_gather_waits_for_every_defer());
    RUN_CASE(leaving_as_completed_waits_for_every_defer());
    RUN_CASE(as_completed_stops_when_cancelled());
    RUN_CASE(a_null_job_starts_none());
    RUN_CASE(only_an_interruption_is_an_error());
    ORDERED_CASE(the_losers_of_a_race_write_their_results());
    RUN_CASE(a_generator_shares_its_consumers_cancellation());
    RUN_CASE(closing_a_generator_is_shielded());
    CHECK(notes_are("z"));
    RUN_CASE(cancelling_a_held_group_spares_the_consumer());
    RUN_CASE(a_held_group_outlives_the_scope_of_its_first_step());
    RUN_CASE(a_held_group_outlives_the_task_of_its_first_step());
}

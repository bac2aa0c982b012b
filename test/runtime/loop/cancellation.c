// The rules of cancellation: tasks, timeouts, shields and groups.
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

static async void it_is_sticky_until_the_scope_is_left(void) {
    {
        caw_with_timeout(limit, 10);
        CHECK_EQ(await caw_sleep(100), -ECANCELED);
        CHECK(caw_cancelled() && caw_scope_expired(&limit) && caw_scope_interrupted(&limit));
        CHECK_EQ(await caw_checkpoint(), -ECANCELED);
        caw_scope_reset(&limit, 100);
        caw_with_timeout(inner, 100);
        CHECK_EQ(await caw_sleep(1), -ECANCELED);
        CHECK(!caw_scope_expired(&inner) && caw_scope_interrupted_from_outside(&inner));
    }
    CHECK(!caw_cancelled() && caw_now() == 10);
    CHECK_EQ(await caw_sleep(1), 0);
}

static async void a_deadline_can_move(void) {
    caw_with_timeout(limit, 10);
    await caw_sleep(9);
    caw_scope_reset(&limit, CAW_FOREVER);
    CHECK_EQ(await caw_sleep(100), 0);
    caw_scope_reset(&limit, 5);
    CHECK_EQ(await caw_sleep(100), -ECANCELED);
    CHECK_EQ(caw_now(), 114);
}

static async void another_task_can_cancel_a_scope(void) {
    caw_with_scope(scope);
    caw_task *canceller = caw_spawn_after(5, caw_scope_cancel(&scope));
    CHECK_EQ(await caw_sleep(CAW_FOREVER), -ECANCELED);
    CHECK(!caw_scope_expired(&scope) && caw_scope_interrupted(&scope));
    CHECK_EQ(await caw_join(canceller), -ECANCELED);
}

static async void a_shield_holds_back_only_what_is_outside(void) {
    caw_with_timeout(outer, 10);
    {
        caw_with_shield();
        caw_with_group(group);
        caw_group_spawn(&group, sleeper(20, 'a'));
        {
            caw_with_shield();
            CHECK_EQ(await caw_sleep(15), 0);
        }
        CHECK(caw_scope_expired(&outer) && !caw_cancelled());
        CHECK_EQ(await caw_wait_for(10, caw_sleep(100)), -ETIMEDOUT);
    }
    CHECK(notes_are("a.") && caw_cancelled() && !caw_scope_interrupted(&outer));
}

static async void a_cancelled_task_still_enters_its_body(void) {
    int result = 0;
    caw_task *task = caw_spawn(result = sleeper(100, 'a'));
    caw_cancel(task);
    note('m');
    CHECK_EQ(await caw_join(task), 0);
    CHECK(notes_are("m!.") && result == -ECANCELED);
}

static async void join_passes_cancellation_on_and_waits(void) {
    caw_with_timeout(limit, 10);
    caw_task *task = caw_spawn(sleeper(100, 'a'));
    CHECK_EQ(await caw_sleep(20), -ECANCELED);
    {
        caw_with_shield();
        await caw_sleep(10);
        CHECK(notes_are(""));
    }
    CHECK_EQ(await caw_join(task), -ECANCELED);
    CHECK(notes_are("!.") && caw_now() == 21);
}

static async void cancels_the_others(void) {
    await caw_sleep(5);
    caw_cancel_all();
    CHECK_EQ(await caw_sleep(5), 0);
    await sleeper(CAW_FOREVER, 'x');
}

static async void cancel_all_spares_only_its_caller(void) {
    caw_detach(caw_spawn(sleeper(100, 'a')));
    caw_with_group(group);
    caw_group_spawn(&group, sleeper(100, 'b'));
    caw_group_spawn(&group, cancels_the_others());
    CHECK_EQ(await caw_group_wait(&group), -ECANCELED);
    caw_with_shield();
    await caw_sleep(20);
    CHECK(notes_are("!!.."));
}

static async void children_inherit_the_scopes_of_the_group(void) {
    caw_with_timeout(outer, 50);
    caw_with_group(group);
    {
        caw_with_timeout(inner, 10);
        caw_group_spawn(&group, sleeper(20, 'a'));
        caw_group_spawn(&group, sleeper(100, 'b'));
        CHECK_EQ(await caw_group_wait(&group), -ECANCELED);
        CHECK(notes_are("") && caw_now() == 10);
    }
    caw_with_shield();
    CHECK_EQ(await caw_group_wait(&group), 0);
    CHECK(notes_are("a.!.") && caw_now() == 51);
}

static async void the_first_failure_cancels_the_children_only(void) {
    caw_with_group(group);
    caw_group_spawn(&group, sleeper(100, 'a'));
    caw_group_fail(&group, -EIO);
    caw_group_fail(&group, -EPIPE);
    caw_group_spawn(&group, sleeper(100, 'b'));
    CHECK_EQ(await caw_group_wait(&group), -EIO);
    CHECK(notes_are("!!..") && !caw_cancelled());
}

static async void a_limit_starts_children_in_order(void) {
    caw_with_group(group);
    caw_group_limit(&group, 2);
    for (int i = 0; i < 7; i++)
        caw_group_spawn(&group, sleeper(9, (char)('a' + i)));
    await caw_sleep(25);
    CHECK(notes_are("ab..cd.."));
}

static async void waits_for(caw_group *group) {
    CHECK_EQ(await caw_group_wait(group), 0);
    note('w');
}

static async void owns_a_group(caw_task **waiter) {
    caw_with_group(group);
    caw_group_spawn(&group, sleeper(100, 'a'));
    *waiter = caw_spawn(waits_for(&group));
    await caw_sleep(5);
}

static async void a_group_may_end_under_a_waiter(void) {
    caw_task *waiter = NULL;
    await caw_join(caw_spawn(owns_a_group(&waiter)));
    await caw_join(waiter);
    CHECK(notes_are("!.w"));
}

static async void awaits_twice(caw_future *future) {
    intptr_t value = 0;
    CHECK_EQ(await caw_future_wait(future, &value), 0);
    CHECK_EQ(value, 42);
    CHECK_EQ(await caw_future_wait(future, &value), -ECANCELED);
    note('v');
}

static async void completion_wins_over_a_later_cancel(void) {
    caw_future future = {0};
    caw_task *task = caw_spawn(awaits_twice(&future));
    await caw_checkpoint();
    CHECK(caw_future_resolve(&future, 42) && !caw_future_resolve(&future, 43));
    caw_cancel(task);
    await caw_join(task);
    CHECK(notes_are("v"));
}

struct slow_wait {
    caw_wait wait;
    caw_timer timer;
};

static void end_slow_wait(caw_timer *timer) {
    caw_wait_complete(&caw_container_of(timer, struct slow_wait, timer)->wait, 7);
}

static void abort_slowly(caw_wait *wait) {
    note('a');
    caw_timer_start(&caw_container_of(wait, struct slow_wait, wait)->timer, 10, end_slow_wait);
}

static async void an_abort_is_called_once_and_may_finish_later(void) {
    static const caw_wait_type type = {"a test", abort_slowly, NULL};
    struct slow_wait slow;
    caw_with_timeout(outer, 8);
    caw_with_timeout(inner, 5);
    CHECK_EQ(await caw_block(&slow.wait, &type), 7);
    CHECK(notes_are("a") && caw_now() == 15 && !caw_scope_interrupted(&inner));
    CHECK_EQ(await caw_block(&slow.wait, &type), 7);
    CHECK(notes_are("aa") && caw_now() == 25);
}

int main(void) {
    RUN_CASE(it_is_sticky_until_the_scope_is_left());
    RUN_CASE(a_deadline_can_move());
    RUN_CASE(another_task_can_cancel_a_scope());
    RUN_CASE(a_shield_holds_back_only_what_is_outside());
    RUN_CASE(a_cancelled_task_still_enters_its_body());
    RUN_CASE(join_passes_cancellation_on_and_waits());
    RUN_CASE(cancel_all_spares_only_its_caller());
    CHECK(notes_are("!!..!."));
    RUN_CASE(children_inherit_the_scopes_of_the_group());
    RUN_CASE(the_first_failure_cancels_the_children_only());
    RUN_CASE(a_limit_starts_children_in_order());
    CHECK(notes_are("ab..cd..!!..!."));
    RUN_CASE(a_group_may_end_under_a_waiter());
    ORDERED_CASE(completion_wins_over_a_later_cancel());
    RUN_CASE(an_abort_is_called_once_and_may_finish_later());
}

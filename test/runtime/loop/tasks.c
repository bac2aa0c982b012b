// Spawning, joining, order, fairness, local values and the end of a loop.
// RUN: %build %asan %s -o %t && %t
#include "cases.h"

#include <cawait.h>

static async int takes_turns(char name, int turns) {
    for (int i = 0; i < turns; i++) {
        note(name);
        await caw_checkpoint();
    }
    return turns;
}

static async int notes_after(caw_ns delay, char name) {
    int result = await caw_sleep(delay);
    note(result ? '!' : name);
    return result;
}

static async void ready_tasks_run_in_order(void) {
    long first = 0;
    double second = 0;
    caw_task *a = caw_spawn(first = takes_turns('a', 3));
    caw_task *b = caw_spawn(second = takes_turns('b', 2));
    note('m');
    CHECK_EQ(await caw_join(a), 0);
    CHECK_EQ(await caw_join(b), 0);
    CHECK(notes_are("mababa") && first == 3 && second == 2);
    CHECK_EQ(await caw_join(NULL), -ENOMEM);
}

static async void detach_discards_the_destination(void) {
    int result = 7;
    caw_detach(caw_spawn(result = takes_turns('a', 1)));
    caw_task *ended = caw_spawn(note('b'));
    await caw_sleep(1);
    caw_cancel(ended);
    caw_detach(ended);
    caw_detach(NULL);
    CHECK(notes_are("ab") && result == 7);
}

static async void a_delayed_call_starts_on_time_or_never(void) {
    caw_task *late = caw_spawn_after(20, note('l'));
    caw_task *never = caw_spawn_after(10, caw_all(note('x'), note('y')));
    caw_task *now = caw_spawn_after(0, note('n'));
    caw_cancel(never);
    caw_cancel(now);
    CHECK_EQ(await caw_join(never), 0);
    CHECK_EQ(await caw_join(now), 0);
    CHECK_EQ(caw_now(), 0);
    CHECK_EQ(await caw_join(late), 0);
    CHECK(notes_are("nl") && caw_now() == 20);
}

static async void too_long_a_delay_is_for_ever(void) {
    await caw_sleep(5);
    CHECK_EQ(await caw_wait_for(CAW_FOREVER - 100, caw_sleep(CAW_FOREVER - 1)), -ETIMEDOUT);
    CHECK_EQ(await caw_sleep(-1), 0);
}

static async void spawns_while_ending(void) {
    defer caw_detach(caw_spawn(notes_after(CAW_FOREVER, 'x')));
    await notes_after(CAW_FOREVER, 'x');
}

static async void leaves_tasks_behind(void) {
    caw_detach(caw_spawn(spawns_while_ending()));
    (void)caw_spawn(notes_after(CAW_SEC, 'x'));
    (void)caw_spawn_after(CAW_SEC, note('x'));
    await caw_checkpoint();
}

static async void spins_on_ready_waits(const bool *stop) {
    caw_event set = {0};
    caw_event_set(&set);
    while (!*stop)
        await caw_event_wait(&set);
}

static void raise_flag(bool *flag) {
    *flag = true;
}

static async void ready_and_cancelled_waits_let_others_run(void) {
    bool stop = false;
    await caw_all(spins_on_ready_waits(&stop), raise_flag(&stop));
    stop = false;
    await caw_wait_for(0, caw_all(spins_on_ready_waits(&stop), raise_flag(&stop)));
}

static async void ready_waits_let_timers_fire(void) {
    caw_mutex mutex = {0};
    caw_with_timeout(limit, 2 * CAW_MS);
    while (await caw_mutex_lock(&mutex) == 0)
        caw_mutex_unlock(&mutex);
    CHECK(caw_scope_expired(&limit));
}

static async void a_busy_task_sees_its_deadline(void) {
    caw_with_timeout(limit, CAW_MS);
    while (!caw_scope_expired(&limit)) {
    }
    CHECK_EQ(await caw_pace(), -ECANCELED);
}

static caw_local user, request;

static async void inherits(int depth) {
    static int own;
    CHECK(caw_local_get(&user) == &user && !caw_local_get(&request));
    if (depth)
        await caw_all(inherits(depth - 1), inherits(depth - 1));
    CHECK_EQ(caw_local_set(&user, &own), 0);
    CHECK_EQ(caw_local_set(&request, &own), 0);
    await caw_checkpoint();
    CHECK(caw_local_get(&user) == &own && caw_local_get(&request) == &own);
}

static async void children_inherit_a_copy_of_local_values(void) {
    CHECK(!caw_local_get(&user));
    CHECK_EQ(caw_local_set(&user, &user), 0);
    caw_task *child = caw_spawn(inherits(6));
    CHECK_EQ(caw_local_set(&user, notes), 0);
    await caw_join(child);
    CHECK(caw_local_get(&user) == notes && !caw_local_get(&request));
}

static async void primitive_waits_allocate_nothing(void) {
    caw_channel(int) channel = caw_channel_new(int, 1);
    defer caw_channel_free(channel);
    caw_task *task = caw_spawn(caw_sleep(50));
    long before = blocks.made;
    caw_mutex mutex = {0};
    caw_cond cond = {0};
    caw_event event = {0};
    caw_future future = {0};
    caw_semaphore semaphore = {0};
    caw_with_group(group);
    int item = 0;
    for (int i = 0; i < 7; i++) {
        await caw_mutex_lock(&mutex);
        defer caw_mutex_unlock(&mutex);
        caw_with_timeout(limit, 2);
        await caw_sleep(1);
        await caw_checkpoint();
        await caw_group_wait(&group);
        int result = i == 0   ? await caw_cond_wait(&cond, &mutex)
                     : i == 1 ? await caw_event_wait(&event)
                     : i == 2 ? await caw_future_wait(&future, NULL)
                     : i == 3 ? await caw_semaphore_acquire(&semaphore)
                     : i == 4 ? await caw_channel_recv(channel, &item)
                     : i == 5 ? await caw_suspend()
                              : await caw_join(task);
        CHECK_EQ(result, -ECANCELED);
    }
    CHECK_EQ(blocks.made, before);
}

static void a_host_loop_drives_tasks(void) {
    notes[0] = '\0';
#if CAW__POSIX
    CHECK_EQ(caw_set_backend("poll"), 0);
    CHECK_EQ(caw_loop_open(), 0);
    CHECK(strcmp(caw_backend_name(), "poll") == 0);
#else
    CHECK_EQ(caw_loop_open(), 0);
#endif
    caw_detach(caw_spawn(takes_turns('a', 2)));
    caw_detach(caw_spawn(notes_after(CAW_FOREVER, 'x')));
    CHECK_EQ(caw_loop_timeout(), 0);
    CHECK(caw_loop_step() && notes_are("a"));
    CHECK(caw_loop_step() && caw_loop_step() && notes_are("aa"));
    caw_loop_close();
    CHECK(notes_are("aa!"));
    check_no_block_is_left();
}

int main(void) {
    RUN_CASE(ready_tasks_run_in_order());
    RUN_CASE(detach_discards_the_destination());
    RUN_CASE(a_delayed_call_starts_on_time_or_never());
    RUN_CASE(too_long_a_delay_is_for_ever());
    RUN_CASE(leaves_tasks_behind());
    CHECK(notes_are("!!!"));
    RUN_CASE(ready_and_cancelled_waits_let_others_run());
    RUN_CASE(children_inherit_a_copy_of_local_values());
    RUN_CASE(primitive_waits_allocate_nothing());
    CHECK_EQ(caw_set_clock("real"), 0);
    CHECK_EQ(caw_run(ready_waits_let_timers_fire()), 0);
    CHECK_EQ(caw_run(a_busy_task_sees_its_deadline()), 0);
    CHECK_EQ(caw_run_coro(NULL), -ENOMEM);
    a_host_loop_drives_tasks();
}

// A task has no word of its own for its region or its waker, and a lone receiver waits in no queue.
// RUN: %build %asan %s -o %t && %t
// RUN: %build -O2 %s -o %t && %t
#include <cawait.h>

#include "cases.h"

/* Recursion gives each level a frame with a header. */
static async int sleeps_below(int depth) {
    if (!depth)
        return await caw_sleep(CAW_SEC);
    await caw_checkpoint();
    caw_with_timeout(limit, (10 + depth) * CAW_SEC);
    int result = await sleeps_below(depth - 1);
    CHECK(result || caw_time_left() == (9 + depth) * CAW_SEC);
    await caw_checkpoint();
    return result;
}

static async void regions_follow_the_innermost_frame(void) {
    for (int turns = 0; turns < 8; turns++) {
        int result = 0;
        caw_task *task = caw_spawn(result = sleeps_below(4));
        for (int i = 0; i < turns; i++)
            await caw_checkpoint();
        caw_cancel(task);
        await caw_join(task);
        CHECK_EQ(result, -ECANCELED);
    }
    CHECK_EQ(await sleeps_below(4), 0);
}

static async void marking_an_awaited_coroutine_leaves_its_task_alone(void) {
    int result = 1;
    caw_coro *call = caw_new(result = sleeps_below(0));
    caw_task *task = caw_spawn(caw_coro_await(call));
    await caw_sleep(CAW_MS);
    caw_coro_cancel(call);
    await caw_join(task);
    CHECK_EQ(result, 0);
}

struct sleeper {
    caw_waker *waker;
    bool may_end, has_ended;
};

static async void waits_for_its_waker(struct sleeper *self, bool has_memory) {
    blocks.failing = has_memory ? 0 : blocks.made + 1;
    self->waker = caw_current_waker();
    CHECK(!has_memory || caw_current_waker() == self->waker);
    while (!self->may_end)
        CHECK_EQ(await caw_suspend(), 0);
    self->has_ended = true;
}

static async void children_have_wakers(bool has_memory) {
    struct sleeper sleepers[3] = {{0}};
    caw_with_group(group);
    for (int i = 0; i < 3; i++)
        caw_group_spawn(&group, waits_for_its_waker(&sleepers[i], has_memory));
    await caw_sleep(CAW_MS);
    CHECK_EQ(sleepers[0].waker != sleepers[1].waker, has_memory);
    for (int i = 0; i < 3; i++) {
        CHECK(!sleepers[i].has_ended);
        sleepers[i].may_end = true;
        sleepers[i].waker->wake(sleepers[i].waker);
        await caw_sleep(CAW_MS);
        CHECK(sleepers[i].has_ended);
    }
}

static async void asks_for_its_waker(void) {
    long made = blocks.made;
    caw_waker *waker = caw_current_waker();
    waker->wake(waker);
    CHECK_EQ(await caw_suspend(), 0);
    CHECK_EQ(blocks.made, made);
}

static async void other_tasks_need_no_memory_for_one(void) {
    caw_task_frame(asks_for_its_waker) memory;
    await asks_for_its_waker();
    await caw_join(caw_spawn(asks_for_its_waker()));
    await caw_all(asks_for_its_waker(), asks_for_its_waker());
    caw_with_group(group);
    caw_group_spawn_in(&group, &memory, asks_for_its_waker());
    await caw_group_wait(&group);
}

static async void receives(caw_channel(char) channel) {
    char item = 0;
    int result = await caw_channel_recv(channel, &item);
    note((char)(result == -ECANCELED ? 'c' : result == -EPIPE ? 'p' : item));
}

static async caw_task *start_receiver(caw_channel(char) channel) {
    caw_task *task = caw_spawn(receives(channel));
    await caw_sleep(CAW_MS);
    return task;
}

static async void a_lone_receiver_is_like_any_other(void) {
    caw_channel(char) channel = caw_channel_new(char, 1);
    defer caw_channel_free(channel);
    caw_task *first = await start_receiver(channel);
    caw_cancel(first);
    await caw_join(first);

    first = await start_receiver(channel);
    caw_task *second = await start_receiver(channel);
    CHECK_EQ(await caw_channel_send(channel, &(char){'1'}), 0);
    await caw_join(first);
    CHECK_EQ(await caw_channel_send(channel, &(char){'2'}), 0);
    await caw_join(second);

    first = await start_receiver(channel);
    CHECK_EQ(await caw_channel_send(channel, &(char){'3'}), 0);
    CHECK_EQ(await caw_channel_send(channel, &(char){'4'}), 0);
    await caw_join(first);
    await receives(channel);

    first = await start_receiver(channel);
    caw_channel_close(channel);
    await caw_join(first);
    await receives(channel);
    CHECK(notes_are("c1234pp"));
}

int main(void) {
    RUN_CASE(regions_follow_the_innermost_frame());
    RUN_CASE(marking_an_awaited_coroutine_leaves_its_task_alone());
    RUN_CASE(children_have_wakers(true));
    RUN_CASE(children_have_wakers(false));
    RUN_CASE(other_tasks_need_no_memory_for_one());
    RUN_CASE(a_lone_receiver_is_like_any_other());
}

// Mutexes, semaphores, events, conditions and channels are fair and lose nothing to a cancel.
// RUN: %build %asan %s -o %t && %t
#include "cases.h"

#include <cawait.h>

static caw_mutex mutex;
static caw_cond cond;
static caw_semaphore semaphore;

static async void locks(char name) {
    if (await caw_mutex_lock(&mutex)) {
        note('!');
        return;
    }
    defer caw_mutex_unlock(&mutex);
    note(name);
    await caw_sleep(10);
}

static async void a_mutex_is_handed_over_in_order(void) {
    CHECK_EQ(caw_mutex_try_lock(&mutex), 0);
    caw_task *tasks[4];
    for (int i = 0; i < 4; i++)
        tasks[i] = caw_spawn(locks((char)('a' + i)));
    await caw_checkpoint();
    caw_mutex_unlock(&mutex);
    CHECK_EQ(caw_mutex_try_lock(&mutex), -EAGAIN);
    caw_cancel(tasks[0]);
    caw_cancel(tasks[2]);
    await locks('m');
    for (int i = 0; i < 4; i++)
        await caw_join(tasks[i]);
    CHECK(notes_are("a!bdm"));
}

static async void a_lock_won_in_a_race_is_the_racers(void) {
    CHECK_EQ(await caw_race(caw_mutex_lock(&mutex), caw_sleep(10)), 0);
    CHECK_EQ(await caw_wait_for(10, caw_mutex_lock(&mutex)), -ETIMEDOUT);
    caw_mutex_unlock(&mutex);
}

static async void acquires(char name) {
    if (await caw_semaphore_acquire(&semaphore))
        return;
    defer caw_semaphore_release(&semaphore);
    note(name);
    await caw_sleep(10);
}

static async void a_semaphore_admits_its_count(void) {
    caw_semaphore_init(&semaphore, 2);
    await caw_all(acquires('a'), acquires('b'), caw_wait_for(5, acquires('x')), acquires('c'));
    CHECK(notes_are("abc") && caw_now() == 20);
    CHECK_EQ(caw_semaphore_try_acquire(&semaphore), 0);
    CHECK_EQ(caw_semaphore_try_acquire(&semaphore), 0);
    CHECK_EQ(caw_semaphore_try_acquire(&semaphore), -EAGAIN);
}

static void pulse(caw_event *event) {
    caw_event_set(event);
    CHECK(caw_event_is_set(event));
    caw_event_clear(event);
}

static async void an_event_wakes_every_waiter(void) {
    caw_event event = {0};
    int first = 1, second = 1;
    await caw_all(first = caw_event_wait(&event), second = caw_event_wait(&event), pulse(&event));
    CHECK(first == 0 && second == 0);
    CHECK_EQ(await caw_wait_for(5, caw_event_wait(&event)), -ETIMEDOUT);
}

static async void awaits_signal(char name) {
    await caw_mutex_lock(&mutex);
    int result = await caw_cond_wait(&cond, &mutex);
    CHECK_EQ(caw_mutex_try_lock(&mutex), -EAGAIN);
    note(result ? '!' : name);
    caw_mutex_unlock(&mutex);
}

static async void a_condition_returns_holding_the_mutex(void) {
    caw_task *tasks[4];
    for (int i = 0; i < 4; i++)
        tasks[i] = caw_spawn(awaits_signal((char)('a' + i)));
    await caw_sleep(1);
    await caw_mutex_lock(&mutex);
    caw_cancel(tasks[0]);
    caw_cond_signal(&cond);
    caw_cancel(tasks[1]);
    await caw_sleep(10);
    CHECK(notes_are(""));
    caw_mutex_unlock(&mutex);
    await caw_sleep(10);
    CHECK(notes_are("!b"));
    caw_cond_broadcast(&cond);
    for (int i = 0; i < 4; i++)
        await caw_join(tasks[i]);
    CHECK(notes_are("!bcd"));
}

static async void sends(caw_channel(char) channel, caw_ns delay, char item) {
    await caw_sleep(delay);
    if (await caw_channel_send(channel, &item))
        note('!');
}

static async void receives_by(caw_channel(char) channel, caw_ns timeout) {
    char item = 0;
    caw_with_timeout(limit, timeout);
    note(await caw_channel_recv(channel, &item) ? 't' : item);
}

static async void items_keep_their_order(size_t capacity) {
    caw_channel(char) channel = caw_channel_new(char, capacity);
    defer caw_channel_free(channel);
    caw_with_group(group);
    for (int i = 0; i < 5; i++)
        caw_group_spawn(&group, sends(channel, 0, (char)('a' + i)));
    await caw_sleep(1);
    CHECK_EQ(caw_channel_count(channel), capacity);
    CHECK_EQ(caw_channel_try_send(channel, &(char){'x'}), -EAGAIN);
    for (size_t i = capacity; i < 4; i++)
        await receives_by(channel, 5);
    caw_channel_close(channel);
    char item = 0;
    while (await caw_channel_recv(channel, &item) == 0)
        note(item);
    CHECK_EQ(caw_channel_try_recv(channel, &item), -EPIPE);
    CHECK_EQ(await caw_channel_send(channel, &item), -EPIPE);
    await caw_group_wait(&group);
    CHECK(notes_are("abcd!"));
}

struct postman {
    caw_timer timer;
    caw_channel(char) channel;
};

static void post(caw_timer *timer) {
    struct postman *postman = caw_container_of(timer, struct postman, timer);
    CHECK_EQ(caw_channel_try_send(postman->channel, &(char){'i'}), 0);
}

static async void an_item_sent_at_the_deadline_is_kept(bool sender_first, bool from_timer) {
    caw_channel(char) channel = caw_channel_new(char, 1);
    defer caw_channel_free(channel);
    struct postman postman = {.channel = channel};
    caw_with_group(group);
    if (!sender_first)
        caw_group_spawn(&group, receives_by(channel, 10));
    if (from_timer)
        caw_group_spawn(&group, caw_timer_start(&postman.timer, 10, post));
    else
        caw_group_spawn(&group, sends(channel, 10, 'i'));
    if (sender_first)
        caw_group_spawn(&group, receives_by(channel, 10));
    await caw_group_wait(&group);
    for (char item = 0; caw_channel_try_recv(channel, &item) == 0;)
        note(item);
    CHECK(notes_are(sender_first && from_timer ? "i" : "ti"));
}

static async void a_cancelled_wait_moves_nothing(void) {
    struct big {
        char text[100];
    } item = {"sent"};
    caw_channel(struct big) channel = caw_channel_new(struct big, 2);
    defer caw_channel_free(channel);
    CHECK(!caw_channel_new(struct big, SIZE_MAX / 50));
    caw_with_timeout(expired, 0);
    CHECK_EQ(await caw_channel_send(channel, &item), -ECANCELED);
    CHECK_EQ(caw_channel_try_send(channel, &item), 0);
    item.text[0] = '\0';
    CHECK_EQ(await caw_channel_recv(channel, &item), -ECANCELED);
    CHECK_EQ(caw_channel_try_recv(channel, &item), 0);
    CHECK(strcmp(item.text, "sent") == 0);
    CHECK_EQ(caw_channel_try_recv(channel, &item), -EAGAIN);
}

int main(void) {
    ORDERED_CASE(a_mutex_is_handed_over_in_order());
    RUN_CASE(a_lock_won_in_a_race_is_the_racers());
    ORDERED_CASE(a_semaphore_admits_its_count());
    ORDERED_CASE(an_event_wakes_every_waiter());
    ORDERED_CASE(a_condition_returns_holding_the_mutex());
    for (size_t capacity = 0; capacity < 4; capacity++)
        ORDERED_CASE(items_keep_their_order(capacity));
    for (int i = 0; i < 4; i++)
        ORDERED_CASE(an_item_sent_at_the_deadline_is_kept(i & 1, i & 2));
    RUN_CASE(a_cancelled_wait_moves_nothing());
}

// Channels, locks and futures with no heap.
// REQUIRES: native
// RUN: %build %asan --no-heap %s -o %t && %t
// RUN: %build -ffreestanding -Os --no-heap %s %S/Inputs/simulated_port.c -o %t && %t
#include "Inputs/loops.h"

struct reading {
    long long value;
    char source[5];
};

static async void produce(caw_channel(struct reading) readings, int count) {
    defer caw_channel_close(readings);
    for (int i = 0; i < count; i++)
        EXPECT(await caw_channel_send(readings, &(struct reading){i, "abcd"}) == 0);
}

static async void consume(caw_channel(struct reading) readings) {
    caw_task_frame(produce) producer;
    caw_task *task = caw_spawn_in(&producer, produce(readings, 300));
    struct reading reading;
    for (int i = 0; i < 300; i++)
        EXPECT(await caw_channel_recv(readings, &reading) == 0 && reading.value == i &&
               reading.source[3] == 'd');
    EXPECT(await caw_channel_recv(readings, &reading) == -EPIPE);
    await caw_join(task);
    caw_channel_free(readings);
}

static async void items_arrive_in_order(void) {
    caw_channel_buffer(struct reading, 0) none;
    caw_channel_buffer(struct reading, 3) few;
    await consume(caw_channel_init(&none));
    await consume(caw_channel_init(&few));
    await consume(caw_channel_init(&few));
}

static async void cancelled_waits_move_nothing(void) {
    caw_channel_buffer(char, 2) buffer;
    caw_channel(char) bytes = caw_channel_init(&buffer);
    char byte = '?';
    EXPECT(await caw_wait_for(TICK, caw_channel_recv(bytes, &byte)) == -ETIMEDOUT && byte == '?');
    EXPECT(caw_channel_try_send(bytes, "a") == 0 && caw_channel_try_send(bytes, "b") == 0);
    EXPECT(caw_channel_try_send(bytes, "c") == -EAGAIN);
    EXPECT(await caw_wait_for(TICK, caw_channel_send(bytes, "d")) == -ETIMEDOUT);
    EXPECT(caw_channel_count(bytes) == 2);
    while (caw_channel_try_recv(bytes, &byte) == 0)
        note(byte);
    EXPECT(notes_are("ab"));
}

static async void hold(caw_mutex *mutex, int patience, char letter) {
    {
        caw_with_timeout(scope, patience * TICK);
        if (await caw_mutex_lock(mutex) < 0) {
            note('-');
            return;
        }
    }
    await nap(2, letter);
    caw_mutex_unlock(mutex);
}

static async void mutexes_are_fair(void) {
    caw_mutex mutex = {0};
    await caw_all(hold(&mutex, 9, 'a'), hold(&mutex, 1, 'b'), hold(&mutex, 9, 'c'),
                  hold(&mutex, 9, 'd'));
    EXPECT(notes_are("-acd") && ticks_passed() == 6 && caw_mutex_try_lock(&mutex) == 0);
}

static async void use_permit(caw_semaphore *semaphore, char letter) {
    EXPECT(await caw_semaphore_acquire(semaphore) == 0);
    await nap(1, letter);
    caw_semaphore_release(semaphore);
}

static async void semaphores_count(void) {
    caw_semaphore semaphore;
    caw_semaphore_init(&semaphore, 2);
    await caw_all(use_permit(&semaphore, 'a'), use_permit(&semaphore, 'b'),
                  use_permit(&semaphore, 'c'));
    EXPECT(notes_are("abc") && ticks_passed() == 2);
}

static async void set_soon(caw_event *event) {
    await nap(1, 's');
    caw_event_set(event);
}

static async void events_wake_all(void) {
    caw_event event = {0};
    EXPECT(await caw_all(caw_event_wait(&event), caw_event_wait(&event), set_soon(&event)) == 0);
    caw_event_clear(&event);
    EXPECT(await caw_wait_for(TICK, caw_event_wait(&event)) == -ETIMEDOUT && notes_are("s"));
}

static async void await_signal(caw_cond *cond, caw_mutex *mutex, char letter) {
    await caw_mutex_lock(mutex);
    note(await caw_cond_wait(cond, mutex) == 0 ? letter : '-');
    caw_mutex_unlock(mutex);
}

static async void conditions_relock(void) {
    caw_mutex mutex = {0};
    caw_cond cond = {0};
    caw_task_frame(await_signal) waiters[3];
    {
        caw_with_group(group);
        for (int i = 0; i < 3; i++)
            caw_group_spawn_in(&group, &waiters[i], await_signal(&cond, &mutex, (char)('a' + i)));
        await caw_sleep(TICK);
        await caw_mutex_lock(&mutex);
        caw_cond_signal(&cond);
        caw_group_cancel(&group);
        await nap(1, 'm');
        caw_mutex_unlock(&mutex);
    }
    EXPECT(notes_are("ma--"));
}

static async void resolve_soon(caw_future *future) {
    await caw_sleep(TICK);
    EXPECT(caw_future_resolve(future, 7) && !caw_future_resolve(future, 8));
}

static async void futures_resolve_once(void) {
    caw_future future = {0};
    intptr_t first = 0, second = 0, late = 0;
    EXPECT(await caw_wait_for(TICK, caw_future_wait(&future, &first)) == -ETIMEDOUT);
    await caw_all(caw_future_wait(&future, &first), caw_future_wait(&future, &second),
                  resolve_soon(&future));
    EXPECT(await caw_future_wait(&future, &late) == 0 && first == 7 && second == 7 && late == 7);
}

int main(void) {
    RUN_CASE(items_arrive_in_order);
    RUN_CASE(cancelled_waits_move_nothing);
    RUN_CASE(mutexes_are_fair);
    RUN_CASE(semaphores_count);
    RUN_CASE(events_wake_all);
    RUN_CASE(conditions_relock);
    RUN_CASE(futures_resolve_once);
    return 0;
}

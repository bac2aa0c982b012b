// What a task holds or waits on is closed to other threads. What is idle passes from loop to loop.
// RUN: %build -Wno-blocking-call %tsan %s -o %t && %t
// RUN: %build -Wno-blocking-call -O2 %s -o %t && %t
// RUN: for n in $(seq 0 20); do not --crash %t $n || exit 1; done 2>%t.log
// RUN: FileCheck %s <%t.log
// CHECK-COUNT-4: panic: a caw_mutex is used while a task of another thread's loop holds it
// CHECK-COUNT-2: panic: a caw_cond is used while a task of another thread's loop waits on it
// CHECK-COUNT-2: panic: a caw_semaphore is used while a task of another thread's loop waits on it
// CHECK-COUNT-3: panic: a caw_event is used while a task of another thread's loop waits on it
// CHECK-COUNT-5: panic: a caw_channel is used while a task of another thread's loop waits on it
// CHECK-COUNT-5: panic: a caw_group is used while a task of another thread's loop holds it open
#include <pthread.h>

#include <cawait.h>

#include "check.h"

static caw_mutex mutex, cond_mutex;
static caw_cond cond;
static caw_semaphore semaphore;
static caw_event event;
static caw_channel(int) starved;
static caw_channel(int) jammed;
static caw_group group;

static void *run_loop(void *call) {
    CHECK_EQ(caw_run_coro(call), 0);
    return NULL;
}

static void run_on_another_loop(caw_coro *call) {
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, run_loop, call), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
}

static async void wait_on_cond(void) {
    CHECK_EQ(await caw_mutex_lock(&cond_mutex), 0);
    CHECK_EQ(await caw_cond_wait(&cond, &cond_mutex), 0);
    caw_mutex_unlock(&cond_mutex);
}

static async void misuse(long which) {
    int item = 0;
    switch (which) {
    case 0:
        await caw_mutex_lock(&mutex);
        break;
    case 1:
        caw_mutex_try_lock(&mutex);
        break;
    case 2:
        caw_mutex_unlock(&mutex);
        break;
    case 3:
        await caw_cond_wait(&(caw_cond){0}, &mutex);
        break;
    case 4:
        await wait_on_cond();
        break;
    case 5:
        caw_cond_broadcast(&cond);
        break;
    case 6:
        await caw_semaphore_acquire(&semaphore);
        break;
    case 7:
        caw_semaphore_release(&semaphore);
        break;
    case 8:
        await caw_event_wait(&event);
        break;
    case 9:
        caw_event_set(&event);
        break;
    case 10:
        caw_event_clear(&event);
        break;
    case 11:
        await caw_channel_send(starved, &item);
        break;
    case 12:
        await caw_channel_recv(starved, &item);
        break;
    case 13:
        await caw_channel_send(jammed, &item);
        break;
    case 14:
        await caw_channel_recv(jammed, &item);
        break;
    case 15:
        caw_channel_close(starved);
        break;
    case 16:
        caw_group_spawn(&group, caw_checkpoint());
        break;
    case 17:
        await caw_group_wait(&group);
        break;
    case 18:
        caw_group_cancel(&group);
        break;
    case 19:
        caw_group_fail(&group, -EIO);
        break;
    default:
        await caw_group_close(&group);
        break;
    }
}

/* Holds or waits on everything, has `intruder` run unless it is NULL, and leaves everything idle.
 */
static async void use_all(caw_coro *intruder) {
    static const int sent = 7;
    static int received;
    received = 0;
    caw_group_open(&group);
    CHECK_EQ(await caw_mutex_lock(&mutex), 0);
    caw_group_spawn(&group, wait_on_cond());
    caw_group_spawn(&group, caw_semaphore_acquire(&semaphore));
    caw_group_spawn(&group, caw_event_wait(&event));
    caw_group_spawn(&group, caw_channel_recv(starved, &received));
    caw_group_spawn(&group, caw_channel_send(jammed, &sent));
    await caw_checkpoint();
    if (intruder)
        run_on_another_loop(intruder);

    caw_mutex_unlock(&mutex);
    caw_cond_signal(&cond);
    caw_semaphore_release(&semaphore);
    caw_event_set(&event);
    int item = 0;
    CHECK_EQ(await caw_channel_recv(jammed, &item), 0);
    CHECK_EQ(await caw_channel_send(starved, &item), 0);
    CHECK_EQ(await caw_group_join(&group), 0);
    CHECK_EQ(received, 7);
    caw_event_clear(&event);
}

async int main(int argc, char **argv) {
    starved = caw_channel_new(int, 0);
    defer caw_channel_free(starved);
    jammed = caw_channel_new(int, 0);
    defer caw_channel_free(jammed);
    await use_all(argc > 1 ? caw_new(misuse(strtol(argv[1], NULL, 10))) : NULL);
    run_on_another_loop(caw_new(use_all(NULL)));
    await use_all(NULL);

    /* A lock outlives the loop that took it. */
    run_on_another_loop(caw_new(caw_mutex_lock(&mutex)));
    CHECK_EQ(caw_mutex_try_lock(&mutex), -EAGAIN);
    caw_mutex_unlock(&mutex);
}

// Futures, wakers and pools across threads. The last run has the sanitizer in the program only.
// RUN: %build -Wno-blocking-call %tsan %s -o %t && %t 100000
// RUN: %build -Wno-blocking-call %asan %s -o %t && %t 100000
// RUN: %if native %{ %build -Wno-blocking-call -g -fsanitize=thread %s -o %t && %t 2000 %}
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <cawait.h>

#include "check.h"

enum { LANES = 100 };

struct request {
    caw_future future;
    long payload;
};

static int requests[2]; /* a pipe of pointers */

static void *resolve_requests(void *unused) {
    struct request *batch[LANES];
    for (ssize_t size = 0; (size = read(requests[0], batch, sizeof batch)) > 0;) {
        for (size_t i = 0; i < (size_t)size / sizeof(void *); i++) {
            batch[i]->payload++;
            CHECK(caw_future_resolve(&batch[i]->future, 5));
        }
    }
    return unused;
}

static async void asks(long number) {
    struct request request = {.payload = number}, *address = &request;
    intptr_t value = 0;
    CHECK_EQ(write(requests[1], &address, sizeof(void *)), sizeof(void *));
    if (number % 3 == 0)
        await caw_wait_for(1, caw_future_wait(&request.future, &value));
    caw_with_shield();
    if (!value)
        CHECK_EQ(await caw_future_wait(&request.future, &value), 0);
    CHECK(value == 5 && request.payload == number + 1);
}

static async void a_thread_resolves_futures_in_frames(long count) {
    pthread_t thread;
#if CAW__WINDOWS
    CHECK_EQ(_pipe(requests, 4096, _O_BINARY), 0);
#else
    CHECK_EQ(pipe(requests), 0);
#endif
    CHECK_EQ(pthread_create(&thread, NULL, resolve_requests, NULL), 0);
    caw_with_group(group);
    for (long i = 0; i < count; i++) {
        CHECK_EQ(caw_group_spawn(&group, asks(i)), 0);
        if (i % LANES == 0)
            await caw_group_wait(&group);
    }
    await caw_group_wait(&group);
    close(requests[1]);
    pthread_join(thread, NULL);
}

static caw_future start_signal;

static void *run_own_loop(void *result) {
    intptr_t a = 0, b = 0;
    CHECK_EQ(
        caw_run(caw_all(caw_future_wait(&start_signal, &a), caw_future_wait(&start_signal, &b))),
        0);
    *(intptr_t *)result = a + b;
    return NULL;
}

static async void loops_share_a_future(void) {
    pthread_t threads[3];
    intptr_t results[3];
    for (int i = 0; i < 3; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, run_own_loop, &results[i]), 0);
    await caw_sleep(5 * CAW_MS);
    caw_future_resolve(&start_signal, 21);
    for (int i = 0; i < 3; i++) {
        CHECK_EQ(await caw_offload(NULL, pthread_join(threads[i], NULL)), 0);
        CHECK_EQ(results[i], 42);
    }
}

struct letter {
    caw_waker *waker;
    int text;
};

static void *deliver(void *argument) {
    struct letter *letter = argument;
    letter->text = 9;
    letter->waker->wake(letter->waker);
    return NULL;
}

static async void a_thread_wakes_a_task(void) {
    for (int i = 0; i < 200; i++) {
        struct letter letter = {caw_current_waker(), 0};
        pthread_t thread;
        CHECK_EQ(pthread_create(&thread, NULL, deliver, &letter), 0);
        if (i % 2 || await caw_wait_for(i * CAW_US, caw_suspend()))
            CHECK_EQ(await caw_suspend(), 0);
        CHECK_EQ(letter.text, 9);
        pthread_join(thread, NULL);
    }
}

static sem_t gate;
static caw_future entered;

static int blocks_at_gate(void) {
    caw_future_resolve(&entered, 0);
    sem_wait(&gate);
    errno = EDOM;
    return 1;
}

static async void offload_keeps_errno(caw_pool *pool, int *ran) {
    CHECK_EQ(await caw_offload(pool, *ran = blocks_at_gate()), 0);
    CHECK_EQ(errno, EDOM);
}

static async void a_cancel_withdraws_only_a_queued_call(void) {
    caw_pool *pool = caw_pool_new(1);
    defer caw_pool_free(pool);
    CHECK(!caw_pool_new(0));
    sem_init(&gate, 0, 0);
    int ran = 0, also_ran = 0, result = 0;
    caw_task *running = caw_spawn(offload_keeps_errno(pool, &ran));
    caw_task *queued = caw_spawn(result = caw_offload(pool, also_ran = blocks_at_gate()));
    await caw_future_wait(&entered, NULL);
    await caw_checkpoint();
    caw_cancel_all();
    await caw_join(queued);
    CHECK(result == -ECANCELED && !ran);
    sem_post(&gate);
    await caw_join(running);
    CHECK(ran && !also_ran);
}

static async void an_offload_holds_the_virtual_clock(void) {
    caw_with_timeout(limit, 1);
    CHECK_EQ(await caw_offload(NULL, usleep(5000)), 0);
    CHECK_EQ(caw_now(), 0);
}

static async generator(int) void numbers(void) {
    yield(1);
}

static caw_coro *make_frame(void) {
    return (caw_coro *)caw_new(numbers());
}

static async void a_frame_may_be_freed_on_another_thread(void) {
    caw_coro *frame = NULL;
    CHECK_EQ(await caw_offload(NULL, frame = make_frame()), 0);
    CHECK(frame);
    caw_coro_free(frame);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    CHECK_EQ(caw_run(a_thread_resolves_futures_in_frames(strtol(argv[1], NULL, 10))), 0);
    CHECK_EQ(caw_run(loops_share_a_future()), 0);
    CHECK_EQ(caw_run(a_thread_wakes_a_task()), 0);
    CHECK_EQ(caw_run(a_cancel_withdraws_only_a_queued_call()), 0);
    CHECK_EQ(caw_run(a_frame_may_be_freed_on_another_thread()), 0);
    CHECK_EQ(caw_set_clock("virtual"), 0);
    CHECK_EQ(caw_run(an_offload_holds_the_virtual_clock()), 0);
}

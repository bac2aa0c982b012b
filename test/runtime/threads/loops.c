// RUN: %build %asan %s -o %t && for backend in $BACKENDS; do env CAW_BACKEND=$backend %t || exit; done
// RUN: %build %tsan %s -o %t && %t
// A program's sanitizer must also follow a runtime that was built without it.
// RUN: %if native %{ %build -fsanitize=thread %s -o %t && %t %}
#include <stdatomic.h>
#include <string.h>

#include <cawait.h>

#include "check.h"

static caw_loop *home, *other;

static async int add_there(int *total, int amount) {
    CHECK(caw_current_loop() == other);
    await caw_checkpoint();
    return *total += amount;
}

static async int linger_when_cancelled(caw_future *has_begun, bool *has_ended) {
    caw_future_resolve(has_begun, 0);
    int error = await caw_sleep(CAW_FOREVER);
    caw_with_shield();
    await caw_sleep(5 * CAW_MS);
    *has_ended = true;
    return error;
}

static async void calls(void) {
    int total = 1;
    long result = 0;
    CHECK_EQ(await caw_on(other, result = add_there(&total, 2)), 0);
    CHECK(result == 3 && total == 3);
    CHECK_EQ(await caw_on(other, result = strlen("four")), 0);
    CHECK_EQ(await caw_on(other, caw_on(home, caw_on(other, add_there(&total, (int)result)))), 0);
    CHECK_EQ(total, 7);
    CHECK_EQ(await caw_on(NULL, add_there(&total, 1)), -EINVAL);

    caw_future has_begun = {0};
    bool has_ended = false;
    int outcome = 0;
    CHECK_EQ(await caw_race(
                 outcome = caw_on(other, result = linger_when_cancelled(&has_begun, &has_ended)),
                 caw_future_wait(&has_begun, NULL)),
             1);
    CHECK(outcome == -ECANCELED && result == -ECANCELED && has_ended);
}

static async void stops(void) {
    caw_loop *loop = NULL, *next = NULL;
    CHECK_EQ(caw_loop_start(&loop), 0);
    int outcome = 0;
    CHECK_EQ(await caw_on(loop, outcome = caw_loop_stop(loop)), 0);
    CHECK_EQ(outcome, -EDEADLK);
    CHECK_EQ(await caw_on(loop, outcome = caw_loop_stop(home)), 0);
    CHECK_EQ(outcome, -EINVAL);

    static caw_future has_begun;
    static bool has_ended;
    CHECK_EQ(caw_detach_on(loop, linger_when_cancelled(&has_begun, &has_ended)), 0);
    CHECK_EQ(await caw_wait_for(0, outcome = caw_loop_stop(loop)), 0);
    CHECK(outcome == 0 && has_ended);

    CHECK_EQ(caw_loop_start(&next), 0);
    CHECK(next != loop);
    CHECK_EQ(await caw_on(loop, abort()), -EPIPE);
    CHECK_EQ(caw_detach_on(loop, abort()), -EPIPE);
    CHECK_EQ(await caw_loop_stop(loop), -EPIPE);
    CHECK_EQ(await caw_loop_stop(next), 0);
    CHECK_EQ(await caw_loop_stop(NULL), 0);
}

struct parcel {
    int *number;
    char padding[40];
};
typedef caw_channel(struct parcel) parcels;
enum { PARCELS = 2000 };

static async void send_all(parcels out) {
    for (int i = 0; i < PARCELS; i++) {
        struct parcel parcel = {.number = malloc(sizeof(int))};
        *parcel.number = i;
        CHECK_EQ(await caw_channel_send(out, &parcel), 0);
    }
    caw_channel_close(out);
}

static void relay(parcels in, parcels out) {
    for (struct parcel parcel; caw_channel_recv_blocking(in, &parcel) == 0;)
        CHECK_EQ(caw_channel_send_blocking(out, &parcel), 0);
    caw_channel_close(out);
}

static async void receive_all(parcels in) {
    int count = 0;
    for (struct parcel parcel; await caw_channel_recv(in, &parcel) == 0; free(parcel.number))
        CHECK_EQ(*parcel.number, count++);
    CHECK_EQ(count, PARCELS);
}

static async void keeps_order(size_t capacity) {
    parcels first = caw_shared_channel_new(struct parcel, capacity);
    defer caw_channel_free(first);
    parcels second = caw_shared_channel_new(struct parcel, capacity);
    defer caw_channel_free(second);
    CHECK_EQ(await caw_all(caw_on(other, send_all(first)), caw_offload(NULL, relay(first, second)),
                           receive_all(second)),
             0);
}

static async void frees_under_waiters(void) {
    caw_channel(int) channel = caw_shared_channel_new(int, 0);
    int outcomes[2] = {0};
    caw_task *plain = caw_spawn(outcomes[0] = caw_channel_recv(channel, NULL));
    await caw_all(caw_select(outcomes[1] = caw_channel_recv(channel, NULL), caw_sleep(CAW_FOREVER)),
                  caw_on(other, caw_channel_free(channel)));
    await caw_join(plain);
    CHECK(outcomes[0] == -EPIPE && outcomes[1] == -EPIPE);
}

static async void publish(caw_channel(int) news, int first, int last) {
    for (int i = first; i <= last; i++)
        CHECK_EQ(await caw_channel_send(news, &i), 0);
}

static async void broadcasts(void) {
    caw_channel(int) news = caw_broadcast_new(int);
    int item = 0;
    CHECK_EQ(caw_latest(news, &item), -EAGAIN);
    await publish(news, 1, 2);
    caw_channel(int) reader = caw_subscribe(news, 4);
    defer caw_channel_free(reader);
    caw_channel(int) watcher = caw_subscribe(news, 1);
    defer caw_channel_free(watcher);
    caw_channel_free(caw_subscribe(news, 1));
    CHECK(caw_latest(news, &item) == 0 && item == 2);
    CHECK_EQ(caw_channel_try_recv(reader, &item), -EAGAIN);

    int missed = 9;
    await caw_all(missed = caw_channel_recv(reader, &item), caw_on(other, publish(news, 3, 10)));
    CHECK(missed == 0 && item == 3);
    CHECK(await caw_channel_recv(reader, &item) == 3 && item == 7);
    CHECK(await caw_channel_recv(reader, &item) == 0 && item == 8);
    CHECK(await caw_channel_recv(watcher, &item) == 7 && item == 10);
    caw_channel_free(news);
    CHECK_EQ(caw_channel_count(reader), 2);
    CHECK_EQ(await caw_channel_recv(watcher, &item), -EPIPE);
}

static async void descriptors(void) {
    int ends[2];
    CHECK_EQ(caw_pipe(ends), 0);
    caw_event never = {0};
    CHECK_EQ(await caw_select(caw_readable(ends[0]), caw_writable(ends[1])), 1);
    CHECK_EQ(await caw_select(caw_readable(ends[0]), caw_sleep(CAW_MS)), 1);
    int arm = -1;
    await caw_all(
        arm = caw_select(caw_event_wait(&never), caw_readable(ends[0]), caw_readable(ends[0])),
        caw_write(ends[1], "x", 1));
    CHECK(arm == 1 || arm == 2);
    caw_close(ends[0]);
    caw_close(ends[1]);
}

static async void counts(void) {
    caw_loop_counters before, after;
    caw_loop_count(&before);
    caw_task *sleeper = caw_spawn(caw_sleep(CAW_FOREVER));
    caw_ns began = caw_now();
    await caw_sleep(20 * CAW_MS);
    for (caw_ns end = caw_now() + 2 * CAW_MS; caw_now() < end;)
        continue;
    caw_loop_count(&after);
    CHECK(after.tasks == before.tasks + 1 && after.turns > before.turns);
    CHECK(after.busy - before.busy >= 2 * CAW_MS && after.busy - before.busy < caw_now() - began);
    caw_cancel(sleeper);
    await caw_join(sleeper);
}

static async void run_all(void) {
    home = caw_current_loop();
    CHECK_EQ(caw_loop_start(&other), 0);
    defer await caw_loop_stop(other);
    await calls();
    await stops();
    for (size_t capacity = 0; capacity < 100; capacity = 7 * capacity + 1)
        await keeps_order(capacity);
    await frees_under_waiters();
    await broadcasts();
    await descriptors();
    await counts();
}

int main(void) {
    CHECK(!caw_current_loop() && caw_core_count() >= 1);
    CHECK_EQ(caw_run(run_all()), 0);
    CHECK_EQ(caw_detach_on(home, abort()), -EPIPE);
}

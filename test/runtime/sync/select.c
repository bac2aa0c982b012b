// RUN: %build %asan %s -o %t && %t
// RUN: %build_clang -O2 %s -o %t && %t
#include <cawait.h>

#include "cases.h"

static async void send_later(caw_channel(int) channel, int item, caw_ns delay) {
    await caw_sleep(delay);
    CHECK_EQ(await caw_channel_send(channel, &item), 0);
}

static async void takes_one_item(void) {
    caw_channel_buffer(int, 1) buffers[2];
    caw_channel(int) left = caw_channel_init(&buffers[0]);
    caw_channel(int) right = caw_channel_init(&buffers[1]);
    long made = blocks.made;
    int chosen[2] = {0};
    for (int round = 0; round < 1000; round++) {
        caw_channel_try_send(left, &(int){10});
        caw_channel_try_send(right, &(int){11});
        int items[2] = {-1, -1}, outcomes[2] = {7, 7};
        int arm = await caw_select(outcomes[0] = caw_channel_recv(left, &items[0]),
                                   outcomes[1] = caw_channel_recv(right, &items[1]));
        CHECK(items[arm] == 10 + arm && outcomes[arm] == 0);
        CHECK(items[!arm] == -1 && outcomes[!arm] == 7);
        CHECK_EQ(caw_channel_count(left) + caw_channel_count(right), 1);
        chosen[arm]++;
    }
    CHECK(chosen[0] > 400 && chosen[1] > 400);
    CHECK_EQ(blocks.made, made);
}

static async void alternating_selects_starve_nothing(void) {
    caw_event set = {0};
    caw_event_set(&set);
    int chosen[2][2] = {0};
    for (int round = 0; round < 2000; round++)
        chosen[round % 2][await caw_select(caw_event_wait(&set), caw_event_wait(&set))]++;
    CHECK(chosen[0][0] > 300 && chosen[0][1] > 300 && chosen[1][0] > 300 && chosen[1][1] > 300);
}

static void send_to_both(caw_channel(int) left, caw_channel(int) right) {
    CHECK_EQ(caw_channel_try_send(right, &(int){2}), 0);
    CHECK_EQ(caw_channel_try_send(left, &(int){1}), -EAGAIN);
}

static async void parks_on_all(void) {
    caw_channel(int) left = caw_channel_new(int, 0);
    defer caw_channel_free(left);
    caw_channel(int) right = caw_channel_new(int, 0);
    defer caw_channel_free(right);
    int item = 0, outcome = 7;
    caw_detach(caw_spawn_after(CAW_SEC, send_to_both(left, right)));
    CHECK_EQ(await caw_select(caw_channel_recv(left, &item), caw_channel_recv(right, &item),
                              caw_sleep(2 * CAW_SEC)),
             1);
    CHECK(item == 2 && caw_now() == CAW_SEC);
    CHECK_EQ(await caw_select(caw_channel_send(left, &item), caw_sleep(0)), 1);

    /* Its own send does not meet its own receive. */
    caw_detach(caw_spawn(send_later(left, 5, CAW_SEC)));
    CHECK_EQ(await caw_select(caw_channel_send(left, &outcome), caw_channel_recv(left, &item)), 1);
    CHECK_EQ(item, 5);

    caw_channel_close(right);
    CHECK_EQ(
        await caw_select(caw_channel_recv(left, NULL), outcome = caw_channel_recv(right, NULL)), 1);
    CHECK_EQ(outcome, -EPIPE);
}

static async void send_or_receive(caw_channel(int) channel) {
    CHECK_EQ(
        await caw_select(caw_channel_send(channel, &(int){3}), caw_channel_recv(channel, NULL)), 0);
}

static async void waits_on_both_ends(void) {
    caw_channel(int) channel = caw_channel_new(int, 0);
    defer caw_channel_free(channel);
    for (int round = 0, item = 0; round < 8; round++) {
        caw_task *both = caw_spawn(send_or_receive(channel));
        await caw_checkpoint();
        CHECK_EQ(await caw_wait_for(CAW_SEC, caw_channel_recv(channel, &item)), 0);
        await caw_join(both);
    }
}

static async void hold(caw_mutex *mutex, caw_ns time) {
    CHECK_EQ(await caw_mutex_lock(mutex), 0);
    await caw_sleep(time);
    caw_mutex_unlock(mutex);
}

static async void each_kind(void) {
    caw_mutex mutex = {0};
    caw_semaphore semaphore = {0};
    caw_event event = {0};
    caw_future future = {0};
    intptr_t value = 0;
    caw_with_group(helpers);
    caw_group_spawn(&helpers, hold(&mutex, 4 * CAW_SEC));
    while (caw_mutex_try_lock(&mutex) == 0) {
        caw_mutex_unlock(&mutex);
        await caw_checkpoint();
    }
    caw_task *tasks[] = {caw_spawn_after(1 * CAW_SEC, caw_event_set(&event)),
                         caw_spawn_after(2 * CAW_SEC, caw_semaphore_release(&semaphore)),
                         caw_spawn_after(3 * CAW_SEC, caw_future_resolve(&future, 9))};
    for (int expected = 0; expected < 4; expected++) {
        CHECK_EQ(await caw_select(caw_event_wait(&event), caw_semaphore_acquire(&semaphore),
                                  caw_future_wait(&future, &value), caw_mutex_lock(&mutex)),
                 expected);
        CHECK_EQ(caw_now(), (expected + 1) * CAW_SEC);
        CHECK_EQ(value, expected < 2 ? 0 : 9);
        caw_event_clear(&event);
        future = (caw_future){0};
    }
    caw_mutex_unlock(&mutex);
    CHECK_EQ(caw_semaphore_try_acquire(&semaphore), -EAGAIN);
    for (int i = 0; i < 3; i++)
        await caw_join(tasks[i]);
}

static async void is_cancelled(void) {
    caw_channel(int) channel = caw_channel_new(int, 1);
    defer caw_channel_free(channel);
    int outcome = 7, arm = 7;
    CHECK_EQ(await caw_wait_for(CAW_SEC, arm = caw_select(outcome = caw_channel_recv(channel, NULL),
                                                          caw_sleep(CAW_FOREVER))),
             -ETIMEDOUT);
    CHECK(arm == -ECANCELED && outcome == 7);
    caw_channel_try_send(channel, &arm);
    caw_with_timeout(expired, 0);
    CHECK_EQ(await caw_select(caw_channel_recv(channel, NULL)), -ECANCELED);
    CHECK_EQ(caw_channel_count(channel), 1);
}

static async void runs_as_a_task(void) {
    caw_channel(int) channel = caw_channel_new(int, 1);
    defer caw_channel_free(channel);
    for (int is_ready = 0; is_ready < 2; is_ready++) {
        int arm = 7, item = 0, outcomes[2] = {7, 7};
        caw_task *task =
            caw_spawn(arm = caw_select(outcomes[0] = caw_sleep(CAW_SEC),
                                       outcomes[1] = caw_channel_recv(channel, &item)));
        if (!is_ready)
            await caw_sleep(CAW_MS);
        caw_channel_try_send(channel, &(int){4});
        await caw_join(task);
        CHECK(arm == 1 && item == 4 && outcomes[0] == 7 && outcomes[1] == 0);
    }
    caw_detach(caw_spawn(caw_select(caw_sleep(CAW_FOREVER), caw_sleep(CAW_FOREVER))));
    caw_coro_free(caw_new(caw_select(caw_sleep(1))));
}

static void mark(bool *has_run) {
    *has_run = true;
}

static async void lets_others_run(void) {
    caw_event set = {0};
    caw_event_set(&set);
    bool has_run = false;
    caw_task *other = caw_spawn(mark(&has_run));
    while (!has_run)
        CHECK_EQ(await caw_select(caw_sleep(CAW_SEC), caw_event_wait(&set)), 1);
    await caw_join(other);
}

struct tickets {
    caw_queue waiters;
    int issued;
};
async int ticket(struct tickets *tickets);
struct ticket_co_wait {
    caw_waiter waiter;
};
static int ticket_co_wait_start(struct ticket_co_wait *self, caw_context *context, int *result,
                                struct tickets *tickets) {
    static const caw_wait_type type = {"a ticket", caw_queue_abort, NULL};
    (void)context, (void)result;
    caw_queue_push(&tickets->waiters, &self->waiter);
    return caw_wait_park(&self->waiter.wait, &type);
}
CAW_WAIT_STEP(ticket, waiter.wait)
CAW_SELECTABLE(ticket)

static void issue_all(struct tickets *tickets) {
    for (caw_waiter *waiter; (waiter = caw_queue_claim(&tickets->waiters));)
        caw_wait_complete(&waiter->wait, ++tickets->issued);
}

static async void own_wait(void) {
    static struct tickets tickets;
    int numbers[2] = {0};
    caw_detach(caw_spawn_after(CAW_SEC, issue_all(&tickets)));
    int arm = await caw_select(numbers[0] = ticket(&tickets), numbers[1] = ticket(&tickets));
    CHECK(numbers[arm] == 1 && numbers[!arm] == 0 && tickets.issued == 1);
}

static async void ticks(void) {
    caw_ticker ticker = {.period = CAW_SEC};
    CHECK_EQ(await caw_tick(&ticker), 0);
    await caw_sleep(300 * CAW_MS);
    CHECK_EQ(await caw_select(caw_tick(&ticker), caw_sleep(CAW_MS)), 1);
    CHECK_EQ(await caw_select(caw_tick(&ticker), caw_sleep(CAW_SEC)), 0);
    CHECK_EQ(caw_now(), 2 * CAW_SEC);
    await caw_sleep(3500 * CAW_MS);
    CHECK_EQ(await caw_tick(&ticker), 2);
    CHECK_EQ(await caw_tick(&ticker), 0);
    CHECK_EQ(caw_now(), 6 * CAW_SEC);
    CHECK_EQ(await caw_tick(&(caw_ticker){0}), -EINVAL);
}

static async void check_time_left(caw_ns expected) {
    CHECK_EQ(caw_time_left(), expected);
}

static async void time_left(void) {
    CHECK_EQ(caw_time_left(), CAW_FOREVER);
    caw_with_timeout(outer, 3 * CAW_SEC);
    await caw_sleep(CAW_SEC);
    await caw_wait_for(5 * CAW_SEC, caw_all(check_time_left(2 * CAW_SEC)));
    await caw_wait_for(CAW_SEC, check_time_left(CAW_SEC));
    caw_scope_cancel(&outer);
    CHECK_EQ(caw_time_left(), 0);
    caw_with_shield();
    CHECK_EQ(caw_time_left(), CAW_FOREVER);
}

static async int sleep_until(caw_event *event, caw_ns time) {
    caw_with_event(scope, event);
    int error = await caw_sleep(time);
    CHECK_EQ(caw_scope_interrupted(&scope), error != 0);
    return error;
}

static async void event_cancels_scope(void) {
    static caw_event stop;
    int outcomes[3];
    caw_detach(caw_spawn_after(2 * CAW_SEC, caw_event_set(&stop)));
    CHECK_EQ(await caw_all(outcomes[0] = sleep_until(&stop, 5 * CAW_SEC),
                           outcomes[1] = sleep_until(&stop, CAW_SEC),
                           outcomes[2] = sleep_until(&stop, CAW_FOREVER)),
             0);
    CHECK(outcomes[0] == -ECANCELED && outcomes[1] == 0 && outcomes[2] == -ECANCELED);
    CHECK_EQ(await sleep_until(&stop, CAW_SEC), -ECANCELED);
    CHECK_EQ(caw_now(), 2 * CAW_SEC);
}

int main(void) {
    RUN_CASE(takes_one_item());
    RUN_CASE(alternating_selects_starve_nothing());
    RUN_CASE(parks_on_all());
    RUN_CASE(waits_on_both_ends());
    RUN_CASE(each_kind());
    RUN_CASE(is_cancelled());
    RUN_CASE(runs_as_a_task());
    RUN_CASE(lets_others_run());
    RUN_CASE(own_wait());
    RUN_CASE(ticks());
    RUN_CASE(time_left());
    RUN_CASE(event_cancels_scope());
}

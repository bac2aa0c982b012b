// I/O that is ready is taken before any deadline, and all of it in one turn, however busy the loop.
// RUN: %build %asan %s -o %t && %t
#include "io.h"
#include <cawait.h>

/* More than epoll is asked for at once, and far more than io_uring hands over. */
enum { PAIRS = 400 };
#define PATIENCE (20 * CAW_MS)

static int pairs[PAIRS][2], waiting, served;

/* The timeouts are set once all are waiting, so that a slow machine cannot make a write late. */
static caw_scope *scopes[PAIRS];

static async void read_one(int i) {
    char byte;
    caw_with_scope(scope);
    scopes[i] = &scope;
    waiting++;
    served += await caw_read(pairs[i][0], &byte, 1) == 1;
}

static void start_readers(caw_group *group) {
    waiting = served = 0;
    for (int i = 0; i < PAIRS; i++) {
        make_sockets(pairs[i]);
        if (group)
            CHECK_EQ(caw_group_spawn(group, read_one(i)), 0);
        else
            caw_detach(caw_spawn(read_one(i)));
    }
}

static void answer_all(void) {
    CHECK_EQ(waiting, PAIRS);
    for (int i = 0; i < PAIRS; i++)
        CHECK_EQ(write(pairs[i][1], "x", 1), 1);
}

static void outstay_deadlines(void) {
    for (int i = 0; i < PAIRS; i++)
        caw_scope_reset(scopes[i], PATIENCE);
    CHECK_EQ(usleep(2 * PATIENCE / CAW_US), 0);
}

static void check_all_were_served(void) {
    CHECK_EQ(served, PAIRS);
    for (int i = 0; i < PAIRS; i++)
        close_both(pairs[i]);
}

static async void slow_turn(void) {
    caw_with_group(readers);
    start_readers(&readers);
    await caw_sleep(MOMENT);
    answer_all();
    outstay_deadlines();
    await caw_group_wait(&readers);
    check_all_were_served();
}

/* The back end takes half of the numbers for files that it knows, and hears nothing of their data.
 */
static async void slow_turn_after_plain_close(void) {
    caw_with_group(readers);
    start_readers(&readers);
    await caw_sleep(MOMENT);
    answer_all();
    await caw_group_wait(&readers);
    for (int i = 0; i < PAIRS; i++) {
        CHECK_EQ(i % 2 ? close(pairs[i][0]) : caw_close(pairs[i][0]), 0);
        CHECK_EQ(caw_close(pairs[i][1]), 0);
    }
    start_readers(&readers);
    await caw_checkpoint();
    answer_all();
    outstay_deadlines();
    await caw_group_wait(&readers);
    check_all_were_served();
}

static void slow_host(void) {
    CHECK_EQ(caw_loop_open(), 0);
    start_readers(NULL);
    CHECK(caw_loop_step());
    answer_all();
    outstay_deadlines();
    while (caw_loop_step())
        continue;
    check_all_were_served();
    caw_loop_close();
}

static async void busy_task(void) {
    caw_with_group(readers);
    start_readers(&readers);
    await caw_sleep(MOMENT);
    answer_all();
    while (!served)
        await caw_checkpoint();
    check_all_were_served();
}

int main(void) {
    ON_EACH_BACKEND(slow_turn());
    ON_EACH_BACKEND(slow_turn_after_plain_close());
    ON_EACH_BACKEND(busy_task());
    while (next_backend("slow_host()"))
        slow_host();
}

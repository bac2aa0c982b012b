// Millions of tasks, and trees too deep for any recursion on a small stack. Work that grew faster
// than the number of tasks would never finish here.
// RUN: %build -O2 %s -o %t && ulimit -s 256 && %virtual %t
#include <cawait.h>

#include "check.h"

enum { TASKS = 2000000, DEPTH = 100000 };

static long asleep, woken, cancelled;

static async void sleeper(caw_ns delay) {
    asleep++;
    int result = await caw_sleep(delay);
    *(result ? &cancelled : &woken) += 1;
}

static async void sleep_together(bool cancel) {
    caw_with_group(group);
    asleep = woken = cancelled = 0;
    for (long i = 0; i < TASKS; i++)
        CHECK_EQ(caw_group_spawn(&group, sleeper(CAW_SEC + i % 1000 * CAW_MS)), 0);
    await caw_checkpoint();
    CHECK(asleep == TASKS && !woken);
    if (cancel)
        caw_cancel_all();
    CHECK_EQ(await caw_group_wait(&group), 0);
    CHECK_EQ(cancel ? cancelled : woken, TASKS);
}

static async void nest(int depth, bool by_joining) {
    if (!depth)
        CHECK_EQ(await caw_sleep(CAW_FOREVER), -ECANCELED);
    else if (by_joining)
        CHECK_EQ(await caw_join(caw_spawn(nest(depth - 1, true))), -ECANCELED);
    else
        CHECK_EQ(await caw_all(nest(depth - 1, false), caw_sleep(CAW_FOREVER)), -ECANCELED);
}

async int main(void) {
    await sleep_together(false);
    await sleep_together(true);
    CHECK_EQ(await caw_wait_for(1, nest(DEPTH, true)), -ETIMEDOUT);
    CHECK_EQ(await caw_wait_for(1, nest(DEPTH, false)), -ETIMEDOUT);
}

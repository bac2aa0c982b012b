// Look-ups that nobody waits for any more do not hold up those that come after them.
// RUN: %build %asan %s -ldl -o %t && %t
// RUN: %build %tsan %s -ldl -o %t && %t
#define _GNU_SOURCE
#include "io.h"
#include "resolver.h"
#include <cawait.h>

enum { WORKING = 32 };

static async void resolve(const char *host, int expected) {
    caw_address address;
    CHECK_EQ(await caw_resolve(host, 1, &address, 1), expected);
}

static async void until_held(int count) {
    while (held_lookups != count)
        CHECK_EQ(await caw_sleep(MOMENT), 0);
}

async int main(void) {
    caw_with_timeout(bound, 60 * CAW_SEC);
    for (int round = 1; round <= 3; round++) {
        caw_with_group(slow);
        for (int i = 0; i < WORKING; i++)
            caw_group_spawn(&slow, resolve("slow.test", -ECANCELED));
        await until_held(round * WORKING);
        /* One waits in the queue while they are given up, and one comes afterwards. */
        caw_task *queued = caw_spawn(resolve("quick.test", 1));
        await caw_sleep(MOMENT);
        caw_group_cancel(&slow);
        CHECK_EQ(await caw_join(queued), 0);
        await resolve("quick.test", 1);
    }
    release_lookups();
    await until_held(0);
    await resolve("quick.test", 1);
}

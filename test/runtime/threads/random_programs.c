/* Random programs of selects, channels, calls across loops, timeouts and stops. Every item whose
 * send succeeded is received once, and no other is. The arguments are the first and last seed. */
// RUN: %build %asan %s -o %t && %t 1 300
// RUN: %build %tsan %s -o %t && %t 301 500
// RUN: %build_clang -O2 %s -o %t && %t 501 1500
#include <stdatomic.h>
#include <string.h>

#include <cawait.h>

#include "check.h"
#include "random.h"

enum { LOOPS = 3, SHARED = 3, ACTORS = 8, STEPS = 12, ITEMS = ACTORS * STEPS * 2 };
typedef caw_channel(int) channel;

static struct world {
    caw_loop *loops[LOOPS]; /* the first is main's */
    channel shared[SHARED];
    channel local; /* of main's loop */
    atomic_int issued, sent[ITEMS], received[ITEMS];
    atomic_int calls_due, calls_run;
} world;

static int below(uint64_t *seed, int limit) {
    return next_random(seed) % limit;
}

static channel any_channel(uint64_t *seed) {
    int index = below(seed, SHARED + 1);
    bool is_home = caw_current_loop() == world.loops[0];
    return index < SHARED ? world.shared[index] : is_home ? world.local : world.shared[0];
}

static void count_send(int outcome, int item) {
    world.sent[item] += outcome == 0;
}

static void count_receive(int outcome, int item) {
    CHECK_EQ(outcome == 0, item >= 0);
    if (item >= 0)
        world.received[item]++;
}

static async void select_once(uint64_t *seed) {
    int out[2] = {world.issued++, world.issued++}, in[2] = {-1, -1}, outcomes[4] = {1, 1, 1, 1};
    int arm = await caw_select(outcomes[0] = caw_channel_send(any_channel(seed), &out[0]),
                               outcomes[1] = caw_channel_send(any_channel(seed), &out[1]),
                               outcomes[2] = caw_channel_recv(any_channel(seed), &in[0]),
                               outcomes[3] = caw_channel_recv(any_channel(seed), &in[1]),
                               caw_sleep(below(seed, 4) * 40 * CAW_US));
    for (int i = 0; i < 4; i++)
        CHECK_EQ(outcomes[i] != 1, arm == i);
    for (int i = 0; i < 2; i++) {
        count_send(outcomes[i], out[i]);
        count_receive(outcomes[2 + i], in[i]);
    }
}

static async void step(uint64_t *seed);

static async int visit(uint64_t *seed, caw_loop *expected) {
    CHECK(caw_current_loop() == expected);
    await step(seed);
    return 1;
}

static void run_detached(void) {
    world.calls_run++;
}

static async void step(uint64_t *seed) {
    caw_with_timeout(limit, below(seed, 8) * 30 * CAW_US);
    caw_loop *loop = world.loops[below(seed, LOOPS)];
    int item = -1, outcome = 0;
    switch (below(seed, 12)) {
    case 0:
    case 1:
        item = world.issued++;
        count_send(await caw_channel_send(any_channel(seed), &item), item);
        break;
    case 2:
    case 3:
        outcome = await caw_channel_recv(any_channel(seed), &item);
        count_receive(outcome, item);
        break;
    case 4:
        item = world.issued++;
        count_send(caw_channel_try_send(any_channel(seed), &item), item);
        break;
    case 5:
    case 6:
        outcome = await caw_on(loop, item = visit(seed, loop));
        CHECK_EQ(item, outcome == -EPIPE ? -1 : 1);
        break;
    case 7:
        world.calls_due += caw_detach_on(loop, run_detached()) == 0;
        break;
    default:
        await select_once(seed);
    }
}

static async void act(uint64_t seed) {
    for (int i = 0; i < STEPS && !caw_cancelled(); i++)
        await step(&seed);
}

static async void disturb(uint64_t seed) {
    await caw_sleep(below(&seed, 300) * CAW_US);
    if (below(&seed, 3) == 0)
        caw_channel_close(any_channel(&seed));
    if (below(&seed, 2) == 0)
        CHECK_EQ(await caw_loop_stop(world.loops[1]), 0);
}

static void drain(channel from) {
    for (int item; caw_channel_try_recv(from, &item) == 0;)
        count_receive(0, item);
    caw_channel_free(from);
}

static async long run_program(uint64_t seed) {
    memset(&world, 0, sizeof world);
    world.loops[0] = caw_current_loop();
    for (int i = 1; i < LOOPS; i++)
        CHECK_EQ(caw_loop_start(&world.loops[i]), 0);
    for (int i = 0; i < SHARED; i++)
        world.shared[i] = caw_shared_channel_new(int, (size_t)below(&seed, 3));
    world.local = caw_channel_new(int, (size_t)below(&seed, 2));
    {
        caw_with_group(actors);
        for (int i = 0; i < ACTORS; i++)
            caw_group_spawn(&actors, caw_on(world.loops[below(&seed, LOOPS)],
                                            act((uint64_t)next_random(&seed))));
        caw_group_spawn(&actors, disturb((uint64_t)next_random(&seed)));
        await caw_wait_for(below(&seed, 2000) * CAW_US, caw_group_wait(&actors));
    }
    for (int i = 1; i < LOOPS; i++)
        await caw_loop_stop(world.loops[i]);
    /* The calls that were left at this loop's door come before this one. */
    CHECK_EQ(await caw_on(world.loops[0], caw_checkpoint()), 0);
    CHECK_EQ(world.calls_run, world.calls_due);
    for (int i = 0; i < SHARED; i++)
        drain(world.shared[i]);
    drain(world.local);
    long moved = 0;
    for (int item = 0; item < world.issued; item++) {
        CHECK_EQ(world.received[item], world.sent[item]);
        moved += world.sent[item];
    }
    return moved;
}

async int main(int argc, char **argv) {
    CHECK_EQ(argc, 3);
    long first = strtol(argv[1], NULL, 10), last = strtol(argv[2], NULL, 10), moved = 0;
    for (long seed = first; seed <= last; seed++)
        moved += await run_program((uint64_t)seed);
    printf("%ld seeds moved %ld items\n", last - first + 1, moved);
    CHECK(moved > last - first);
}

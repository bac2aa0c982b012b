// Random trees of tasks, groups, timeouts, shields, locks and channels, cancelled at random points.
// A model says at every step whether a wait should be cancelled. `./dev stress` runs more seeds.
// RUN: %build -O1 %asan %s -o %t && %t 2000
#include "cases.h"
#include "random.h"

#include <cawait.h>

enum { MOST_ITEMS = 4096, MOST_TARGETS = 1024, CHANNELS = 2, PERMITS = 2 };

/* The model of one enclosing task, scope or group. A shield has no outer one. */
struct region {
    const struct region *outer;
    caw_ns deadline;
    bool cancelled;
    int children;
    caw_scope *scope;
    caw_group *group;
    caw_task *task;
};

static struct {
    uint64_t seed;
    int fuel;
    int entered, deferred, spawned, started;
    int in_mutex, in_semaphore;
    caw_mutex mutex;
    caw_cond cond;
    caw_semaphore semaphore;
    caw_channel(int) channels[CHANNELS];
    int items;
    signed char copies[MOST_ITEMS]; /* sends that succeeded, less receives */
    int target_count;
    struct region *targets[MOST_TARGETS];
} world;

static unsigned long cancelled_waits, completed_waits;

static int below(int bound) {
    return next_random(&world.seed) % bound;
}

static struct region inside(const struct region *outer) {
    return (struct region){.outer = outer, .deadline = CAW_FOREVER};
}

static bool is_cancelled(const struct region *region) {
    for (; region; region = region->outer)
        if (region->cancelled || region->deadline <= caw_now())
            return true;
    return false;
}

static void check_wait(const struct region *region, bool was_cancelled, int result) {
    CHECK(result == 0 || result == -ECANCELED);
    CHECK(result ? is_cancelled(region) : !was_cancelled);
    CHECK_EQ(caw_cancelled(), is_cancelled(region));
    *(result ? &cancelled_waits : &completed_waits) += 1;
}

static int add_target(struct region *region) {
    CHECK(world.target_count < MOST_TARGETS);
    world.targets[world.target_count] = region;
    return world.target_count++;
}

static void cancel_something(void) {
    struct region *target = world.target_count ? world.targets[below(world.target_count)] : NULL;
    if (!target)
        return;
    target->cancelled = true;
    if (target->scope)
        caw_scope_cancel(target->scope);
    else if (target->group)
        caw_group_cancel(target->group);
    else
        caw_cancel(target->task);
}

static async void nap(const struct region *region) {
    bool was_cancelled = is_cancelled(region);
    caw_ns delay = below(8), deadline = caw_now() + delay;
    int result = await caw_sleep(delay);
    CHECK(result ? caw_now() <= deadline : caw_now() == deadline);
    check_wait(region, was_cancelled, result);
}

static async void exchange(const struct region *region) {
    bool was_cancelled = is_cancelled(region);
    int channel = below(CHANNELS), item = world.items, result = 0;
    if (below(2)) {
        CHECK(++world.items < MOST_ITEMS);
        result = await caw_channel_send(world.channels[channel], &item);
        world.copies[item] += result == 0;
    } else {
        result = await caw_channel_recv(world.channels[channel], &item);
        world.copies[item] -= result == 0;
    }
    check_wait(region, was_cancelled, result);
}

static async void hold_mutex(const struct region *region) {
    bool was_cancelled = is_cancelled(region);
    int result = await caw_mutex_lock(&world.mutex);
    check_wait(region, was_cancelled, result);
    if (result)
        return;
    defer caw_mutex_unlock(&world.mutex);
    if (below(3) == 0)
        check_wait(region, was_cancelled, await caw_cond_wait(&world.cond, &world.mutex));
    CHECK_EQ(world.in_mutex++, 0);
    await nap(region);
    world.in_mutex--;
    caw_cond_signal(&world.cond);
}

static async void hold_permit(const struct region *region) {
    bool was_cancelled = is_cancelled(region);
    int result = await caw_semaphore_acquire(&world.semaphore);
    check_wait(region, was_cancelled, result);
    if (result)
        return;
    defer caw_semaphore_release(&world.semaphore);
    CHECK(world.in_semaphore++ < PERMITS);
    await nap(region);
    world.in_semaphore--;
}

static async void act(const struct region *region);

static async void child(struct region *parent, bool cancels_siblings) {
    world.started++;
    await act(parent);
    parent->cancelled |= cancels_siblings;
    parent->children--;
}

static struct region *one_more(struct region *parent) {
    world.spawned++;
    parent->children++;
    return parent;
}

static async void in_timeout(const struct region *outer) {
    struct region region = inside(outer);
    caw_ns timeout = below(20);
    caw_with_timeout(scope, timeout);
    region.deadline = caw_now() + timeout;
    region.scope = &scope;
    int target = add_target(&region);
    defer world.targets[target] = NULL;
    await act(&region);
}

static async void in_shield(void) {
    caw_with_shield();
    await in_timeout(NULL);
}

static async void in_group(const struct region *outer) {
    struct region region = inside(outer);
    int target = add_target(&region);
    {
        caw_with_group(group);
        region.group = &group;
        caw_group_limit(&group, (size_t)below(3));
        for (int i = below(5); i > 0; i--) {
            CHECK_EQ(caw_group_spawn(&group, child(one_more(&region), false)), 0);
            if (below(3) == 0)
                await act(outer);
        }
        if (below(2) && await caw_group_wait(&group) == 0)
            CHECK_EQ(region.children, 0);
        region.cancelled = true;
    }
    world.targets[target] = NULL;
    CHECK_EQ(region.children, 0);
}

static async void spawned(struct region *region, int target) {
    defer world.targets[target] = NULL;
    await child(region, false);
}

static async void spawn_and_join(const struct region *outer) {
    struct region region = inside(NULL);
    region.task = caw_spawn(spawned(one_more(&region), add_target(&region)));
    await act(outer);
    region.outer = outer;
    bool was_cancelled = is_cancelled(outer);
    check_wait(outer, was_cancelled, await caw_join(region.task));
    CHECK_EQ(region.children, 0);
}

static async void combine(const struct region *outer) {
    struct region region = inside(outer);
    int result = 0, kind = below(4);
    if (kind == 0) {
        result = await caw_all(child(one_more(&region), false), child(one_more(&region), false));
    } else if (kind == 1) {
        result = await caw_race(child(one_more(&region), true), child(one_more(&region), true));
    } else if (kind == 2) {
        caw_ns timeout = below(20);
        region.deadline = caw_now() + timeout;
        result = await caw_wait_for(timeout, child(one_more(&region), false));
    } else {
        caw_coro *jobs[3];
        for (int i = 0; i < 3; i++)
            jobs[i] = caw_new(child(one_more(&region), false));
        await_foreach (size_t i, result = caw_as_completed(jobs, 3)) {
            if (below(2))
                await act(outer);
            if ((region.cancelled = i == 1))
                break;
        }
    }
    CHECK(result >= 0 || (result == -ECANCELED && is_cancelled(outer)) ||
          (result == -ETIMEDOUT && region.deadline <= caw_now()));
    CHECK_EQ(region.children, 0);
}

static async void act(const struct region *region) {
    world.entered++;
    defer {
        if (below(8) == 0)
            await in_timeout(NULL);
        world.deferred++;
    }
    for (int steps = 1 + below(4); steps > 0 && world.fuel-- > 0; steps--) {
        CHECK_EQ(caw_cancelled(), is_cancelled(region));
        switch (below(13)) {
        case 0:
            await nap(region);
            break;
        case 1:
            check_wait(region, false, await caw_checkpoint());
            break;
        case 2:
        case 3:
            await exchange(region);
            break;
        case 4:
            await hold_mutex(region);
            break;
        case 5:
            await hold_permit(region);
            break;
        case 6:
            await in_timeout(region);
            break;
        case 7:
            await in_shield();
            break;
        case 8:
        case 9:
            await in_group(region);
            break;
        case 10:
            await spawn_and_join(region);
            break;
        case 11:
            await combine(region);
            break;
        default:
            cancel_something();
        }
    }
}

static async void cancel_now_and_then(void) {
    while (await caw_sleep(1 + below(15)) == 0)
        cancel_something();
}

static async void grow_tree(unsigned seed) {
    memset(&world, 0, sizeof world);
    world.seed = seed;
    world.fuel = 150;
    caw_semaphore_init(&world.semaphore, PERMITS);
    for (int i = 0; i < CHANNELS; i++)
        world.channels[i] = caw_channel_new(int, (size_t)below(3));
    {
        struct region region = inside(NULL);
        region.deadline = 20 + below(100);
        caw_with_timeout(limit, region.deadline);
        caw_with_group(background);
        caw_group_spawn(&background, cancel_now_and_then());
        await caw_all(act(&region), act(&region), act(&region));
    }
    for (int i = 0; i < CHANNELS; i++) {
        for (int item = 0; caw_channel_try_recv(world.channels[i], &item) == 0;)
            world.copies[item]--;
        caw_channel_free(world.channels[i]);
    }
    for (int item = 0; item <= world.items; item++)
        CHECK_EQ(world.copies[item], 0);
    CHECK_EQ(world.entered, world.deferred);
    CHECK_EQ(world.spawned, world.started);
    CHECK(!world.mutex.locked && world.semaphore.permits == PERMITS);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    unsigned seeds = (unsigned)strtoul(argv[1], NULL, 10);
#if CAW__POSIX
    CHECK_EQ(caw_set_backend("poll"), 0); /* the quickest to open */
#endif
    for (unsigned seed = 1; seed <= seeds; seed++)
        RUN_CASE(grow_tree(seed));
    CHECK(cancelled_waits > seeds && completed_waits > seeds);
    printf("%u trees: %lu waits completed, %lu cancelled\n", seeds, completed_waits,
           cancelled_waits);
}

// The workloads as a cawait user would write them, on the complete runtime.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <cawait.h>

typedef uint64_t u64;
enum {
    TREE_DEPTH = 20,
    AWAIT_DEPTH = 64,
    TASKS = 1000,
    STREAM_CAPACITY = 1024,
    SELECT_CAPACITY = 16
};
static volatile _Bool never;
static u64 sum, started;

static generator(u64) void numbers(u64 n) {
    for (u64 i = 0; i < n; i++)
        yield(i ^ i >> 3);
}
static async u64 generate(u64 n) {
    u64 h = 0;
    foreach (u64 v, numbers(n))
        h = h * 3 + v;
    return h;
}
static u64 drain(u64 n) {
    caw_gen(u64) g = caw_new(numbers(n));
    __asm__ volatile("" : "+r"(g) : : "memory");
    u64 h = 0;
    for (u64 v; caw_gen_next(g, &v);)
        h = h * 3 + v;
    caw_gen_close(g);
    return h;
}
static async u64 resume(u64 n) {
    return drain(n);
}

static generator(u64) void walk(u64 depth, u64 id) {
    if (depth > 1)
        yield_from(walk(depth - 1, 2 * id));
    yield(id);
    if (depth > 1)
        yield_from(walk(depth - 1, 2 * id + 1));
}
static async u64 tree(u64 n) {
    u64 h = 0;
    while (n--)
        foreach (u64 v, walk(TREE_DEPTH, 1))
            h = h * 3 + v;
    return h;
}

static async u64 f1(u64 x) {
    if (never)
        await caw_checkpoint();
    return x ^ x >> 3;
}
static async u64 f2(u64 x) {
    return await f1(x + 1) ^ x;
}
static async u64 f3(u64 x) {
    return await f2(x + 1) ^ x;
}
static async u64 f4(u64 x) {
    return await f3(x + 1) ^ x;
}
static async u64 f5(u64 x) {
    return await f4(x + 1) ^ x;
}
static async u64 f6(u64 x) {
    return await f5(x + 1) ^ x;
}
static async u64 f7(u64 x) {
    return await f6(x + 1) ^ x;
}
static async u64 f8(u64 x) {
    return await f7(x + 1) ^ x;
}
static async u64 call(u64 n) {
    u64 h = 0;
    for (u64 i = 0; i < n; i++)
        h = h * 3 + await f8(i);
    return h;
}

static async u64 descend(u64 depth, u64 n) {
    if (depth > 1)
        return await descend(depth - 1, n) + depth;
    u64 s = 0;
    for (u64 i = 0; i < n; i++) {
        await caw_checkpoint();
        s += i;
    }
    return s;
}
static async u64 deep(u64 n) {
    return await descend(AWAIT_DEPTH, n);
}

static async void tiny(u64 id) {
    started++;
    await caw_checkpoint();
    sum += id + started;
}
static async void switcher(u64 id, u64 rounds) {
    while (rounds--) {
        await caw_checkpoint();
        sum += id;
    }
}
static async void timed(u64 id, u64 rounds) {
    for (; rounds--; sum += id) {
        caw_with_timeout(limit, 10 * CAW_SEC);
        await caw_checkpoint();
    }
}
static async void sleeper(uint32_t id) {
    u64 ms = 1 + (id * 2654435761u >> 8) % 100;
    await caw_sleep((caw_ns)ms * CAW_MS);
    sum += ms;
}
#define FAN_OUT(name, count, call)                                                                 \
    static async u64 name(u64 n) {                                                                 \
        caw_with_group(g);                                                                         \
        for (u64 i = 0; i < (count); i++)                                                          \
            if (caw_group_spawn(&g, call) < 0)                                                     \
                abort();                                                                           \
        await caw_group_wait(&g);                                                                  \
        return sum;                                                                                \
    }
FAN_OUT(spawn, n, tiny(i))
FAN_OUT(switches, TASKS, switcher(i, n / TASKS))
FAN_OUT(timeout, TASKS, timed(i, n / TASKS))
FAN_OUT(sleepers, n, sleeper((uint32_t)i))

static async u64 ping(caw_channel(u64) out, caw_channel(u64) in, u64 n) {
    u64 h = 0;
    for (u64 i = 0, v;
         i < n && await caw_channel_send(out, &i) == 0 && await caw_channel_recv(in, &v) == 0; i++)
        h = h * 3 + v;
    return h;
}
static async void pong(caw_channel(u64) in, caw_channel(u64) out, u64 n) {
    for (u64 v; n-- && await caw_channel_recv(in, &v) == 0;) {
        v++;
        await caw_channel_send(out, &v);
    }
}
static async u64 channel(u64 n) {
    caw_channel(u64) there = caw_channel_new(u64, 1);
    defer caw_channel_free(there);
    caw_channel(u64) back = caw_channel_new(u64, 1);
    defer caw_channel_free(back);
    u64 h = 0;
    await caw_all(h = ping(there, back, n), pong(there, back, n));
    return h;
}

#ifdef caw_select // `instructions` also builds this file with releases that lack it
static async void feed(caw_channel(u64) out, u64 first, u64 step, u64 n) {
    for (u64 i = first; i < n && await caw_channel_send(out, &i) == 0;)
        i += step;
}
static async u64 add_up(caw_channel(u64) in, u64 n) {
    u64 total = 0;
    for (u64 v; n-- && await caw_channel_recv(in, &v) == 0;)
        total += v;
    return total;
}
static caw_loop *other_loop(void) {
    caw_loop *loop;
    if (caw_loop_start(&loop) < 0)
        abort();
    return loop;
}
static async u64 stream(u64 n) {
    caw_channel(u64) items = caw_shared_channel_new(u64, STREAM_CAPACITY);
    defer caw_channel_free(items);
    caw_loop *other = other_loop();
    defer await caw_loop_stop(other);
    caw_detach_on(other, feed(items, 0, 1, n));
    return await add_up(items, n);
}
static async u64 trip(u64 n) {
    caw_channel(u64) there = caw_shared_channel_new(u64, 1);
    defer caw_channel_free(there);
    caw_channel(u64) back = caw_shared_channel_new(u64, 1);
    defer caw_channel_free(back);
    caw_loop *other = other_loop();
    defer await caw_loop_stop(other);
    caw_detach_on(other, pong(there, back, n));
    return await ping(there, back, n);
}
static async u64 choose(u64 n) {
    caw_channel(u64) even = caw_channel_new(u64, SELECT_CAPACITY);
    defer caw_channel_free(even);
    caw_channel(u64) odd = caw_channel_new(u64, SELECT_CAPACITY);
    defer caw_channel_free(odd);
    caw_with_group(g);
    caw_group_spawn(&g, feed(even, 0, 2, n));
    caw_group_spawn(&g, feed(odd, 1, 2, n));
    u64 total = 0;
    for (u64 v;
         n-- && await caw_select(caw_channel_recv(even, &v), caw_channel_recv(odd, &v)) >= 0;)
        total += v;
    return total;
}
#define NEWER_WORKLOADS                                                                            \
    {"stream", stream}, {"trip", trip}, {                                                          \
        "select", choose                                                                           \
    }
#else
#define NEWER_WORKLOADS
#endif

static const struct {
    const char *name;
    async u64 (*run)(u64);
} workloads[] = {{"generate", generate}, {"resume", resume},   {"tree", tree},
                 {"call", call},         {"deep", deep},       {"spawn", spawn},
                 {"switch", switches},   {"channel", channel}, {"timeout", timeout},
                 {"sleepers", sleepers}, NEWER_WORKLOADS};

static double clock_ns(clockid_t id) {
    struct timespec t;
    clock_gettime(id, &t);
    return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

async int main(int argc, char **argv) {
    for (size_t i = 0; argc == 3 && i < sizeof workloads / sizeof *workloads; i++) {
        if (strcmp(workloads[i].name, argv[1]) != 0)
            continue;
        clockid_t id = strcmp(argv[1], "sleepers") ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID;
        u64 n = strtoull(argv[2], NULL, 10),
            ops = strcmp(argv[1], "tree") ? n : n * ((1 << TREE_DEPTH) - 1);
        double start = clock_ns(id);
        u64 check = await workloads[i].run(n);
        printf("%s %.3f %" PRIu64 "\n", argv[1], (clock_ns(id) - start) / (double)ops, check);
        return 0;
    }
    return 3;
}

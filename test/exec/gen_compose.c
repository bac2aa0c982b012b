// RUN: %build %asan %s -o %t && %virtual %t
// RUN: %build_clang -O2 %s -o %t && %virtual %t

/* Calls of generators that stand for handles. Each generator logs a letter when it is closed. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <cawait.h>

static char events[256];

static int note(char letter, int value) {
    events[strlen(events)] = letter;
    return value;
}

static void expect(const char *wanted, int line) {
    if (strcmp(events, wanted) != 0) {
        fprintf(stderr, "line %d: '%s', not '%s'\n", line, events, wanted);
        exit(1);
    }
    memset(events, 0, sizeof events);
}
#define EXPECT(wanted) expect(wanted, __LINE__)

typedef caw_gen(int) ints;

static generator(int) void count(int from) {
    defer note('c', 0);
    for (;;)
        yield(from++);
}

static generator(int) int each_of(const int *items, int length) {
    defer note('e', 0);
    for (int i = 0; i < length; i++)
        yield(items[i]);
    return length;
}

static generator(int) void filter(ints source, int (*keeps)(int)) {
    defer note('f', 0);
    foreach (int x, source)
        if (keeps(x))
            yield(x);
}

static generator(int) void map(ints source, int (*change)(int)) {
    defer note('m', 0);
    foreach (int x, source)
        yield(change(x));
}

static generator(int) void take(ints source, int limit) {
    for (int x; limit-- > 0 && caw_gen_next(source, &x);)
        yield(x);
}

/* It closes its source itself. */
static generator(int) void first(ints source) {
    defer note('1', 0);
    defer caw_gen_close(source);
    int x;
    if (caw_gen_next(source, &x))
        yield(x);
}

static generator(int) void chain(ints a, ints b) {
    yield_from(a);
    note('|', 0);
    yield_from(b);
}

static int odd(int x) {
    return x % 2;
}

static int square(int x) {
    return x * x;
}

static int sum(ints source) {
    int total = 0;
    foreach (auto x, source)
        total += x;
    return total;
}

static void drop(ints source) {
    caw_gen_close(source);
}

#define ODDS filter(count(1), odd)
#define let __auto_type
#define each(x, source) foreach (const __auto_type x, source)

static int find(int wanted) {
    foreach (int x, map(count(0), square))
        if (x >= wanted)
            return x;
    return -1;
}

#define FIRST_ODDS(n) take(ODDS, n)

static int from_macro(int n) {
    return n + sum(FIRST_ODDS(n));
}

static void loops(void) {
    int total = 0;
    foreach (int x, take(map(filter(count(1), odd), square), 3))
        total += x;
    assert(total == 35);
    EXPECT("mfc");
    assert(from_macro(2) == 6);
    EXPECT("fc");
    assert(find(10) == 16);
    EXPECT("mc");
    foreach (int x, take(map(ODDS, square), 0))
        note('x', x);
    EXPECT("");
    foreach (let x, first(map(count(1), square)))
        note('x', x);
    EXPECT("xmc1");
    each (x, chain(take(count(1), 1), each_of((int[]){1, 2}, 2)))
        note('x', x);
    EXPECT("xc|xxe");
    int from = 1;
    foreach (int x, chain(take(count(from), note('a', 1)), take(count(from += 4), note('b', 1))))
        note((char)('0' + x), 0);
    EXPECT("ab1c|5c");
}

static void plain_calls(int no) {
    assert(sum(take(ODDS, 3)) == 9);
    EXPECT("fc");
    drop(map(count(1), square));
    sum(take(count(1), 1));
    if (no && sum(take(count(1), 1)))
        abort();
    int laps = 0;
    while (sum(take(count(laps), 2)) < 5)
        laps++;
    switch (sum((take(count(sum(first(count(2)))), 1)))) {
    case 2:
        note('2', (int)sizeof sum(count(1)));
    }
    EXPECT("ccccc1c2");
}

typedef generator(int) void (*maker)(int);

static void pointers(maker make, generator(int) void (*adapt)(ints)) {
    const struct {
        maker make;
    } table[] = {{make}};
    foreach (auto x, adapt(take(table[0].make(7), 2)))
        assert(x == 7);
    foreach (auto x, adapt((*make)(7)))
        assert(x == 7);
    drop(adapt(make(1)));
    EXPECT("c1c1");
}

static generator(int) void delegating(void) {
    defer note('d', 0);
    if (caw_catch(yield_from(map(count(1), square))))
        note('!', 0);
    yield_from(take(count(2), (yield(-1), 1)));
}

static void deferred(void) {
    int x = 0;
    ints g = caw_new(map(filter(count(2), odd), square));
    assert(caw_gen_next(g, &x) && x == 9);
    caw_gen_close(g);
    EXPECT("mfc");
    g = caw_new(first(first(caw_new(count(1)))));
    caw_gen_close(g);
    EXPECT("");
    caw_frame(take) frame;
    g = caw_init(&frame, take(count(4), 2));
    assert(sum(g) == 9);
    EXPECT("c");
    caw_gen_close(g);
    g = caw_new(map(count(1), square));
    assert(caw_gen_next(g, &x) && caw_gen_throw(g, -5, &x) == -5);
    EXPECT("mc");
    caw_gen_close(g);
    g = caw_new(delegating());
    assert(caw_gen_next(g, &x) && caw_gen_throw(g, -5, &x) && x == -1);
    caw_gen_close(g);
    EXPECT("mc!d");
}

static generator(int, int) void echo(void) {
    defer note('o', 0);
    for (int last = 0;;)
        if (caw_catch(last = yield_recv(int, last)))
            last = -1;
}

static generator(int, int) void relay(caw_gen(int, int) inner) {
    defer note('r', 0);
    yield_from(inner);
}

static void relays(void) {
    int x = 0;
    caw_gen(int, int) inner = caw_new(echo());
    caw_gen(int, int) outer = caw_new(relay(relay(inner)));
    assert(caw_gen_next(outer, &x) && caw_gen_send(outer, 5, &x) && x == 5);
    assert(caw_gen_throw(outer, -3, &x) == 1 && x == -1);
    caw_gen_close(outer);
    EXPECT("orr");
    assert(!caw_gen_next(inner, &x));
    caw_gen_close(inner);
}

typedef caw_agen(int) ticks;

static async generator(int) void tick(int from) {
    defer note(await caw_sleep(1000) == 0 ? 't' : '?', 0);
    while (await caw_sleep(1000) == 0)
        yield(from++);
}

static async generator(int) void limit(ticks source, int most) {
    for (int x; most-- > 0 && await caw_agen_next(source, &x);)
        yield(x);
}

static async generator(int) void both(ticks a, ints b) {
    defer note('b', 0);
    yield_from(a);
    yield_from(b);
}

static async generator(int) void twice(void) {
    defer note('2', 0);
    yield_from(limit(tick(1), 2));
    yield_from(limit(tick(1), 2));
}

static async int add(ticks source) {
    int total = 0;
    await_foreach (auto x, source)
        total += x;
    return total;
}

static async int head(ticks source) {
    int x = 0;
    await caw_agen_next(source, &x);
    return x;
}

static async int slowly(char letter, int value) {
    await caw_sleep(10);
    return note(letter, value);
}

static async void waiting(void) {
    assert(await add(limit(tick(await slowly('a', 2)), await slowly('b', 2))) == 5);
    EXPECT("abt");
    assert(await head(tick(4)) + sum(take(count(await slowly('a', 1)), 1)) == 5);
    EXPECT("tac");
    await_foreach (int x, both(limit(tick(1), 1), take(count(5), 1)))
        note('x', x);
    EXPECT("xtxcb");
    await_foreach (int x, both(tick(1), count(5)))
        if (x == 2)
            break;
    EXPECT("tb");
    assert(await head(twice()) == 1);
    EXPECT("t2");
    foreach (int x, take(count(1), 2))
        await slowly('x', x);
    EXPECT("xxc");

    int a = 0, b = 0;
    await caw_all(a = head(tick(3)), b = sum(take(count(1), 3)));
    assert(a == 3 && b == 6);
    EXPECT("ct");
    caw_task *task = caw_spawn(add(limit(tick(1), 100)));
    caw_cancel(task);
    await caw_join(task);
    memset(events, 0, sizeof events);
    /* The cancellation comes while the generator is being closed. */
    task = caw_spawn(a = head(tick(0)));
    await caw_sleep(1500);
    caw_cancel(task);
    await caw_join(task);
    EXPECT("t");
    caw_coro_free(caw_new(add(limit(tick(1), 1))));
    EXPECT("");
}

struct point {
    double x, y;
};

static generator(const struct point *) struct point corners(void) {
    static const struct point corner = {0.5, 1.5};
    yield(&corner);
    return corner;
}

static generator(double) void heights(caw_gen(const struct point *) points) {
    foreach (auto *point, points)
        yield(point->y);
}

static void deduction(void) {
    struct point last;
    foreach (__auto_type point, last = corners())
        foreach (auto y, heights(corners()))
            foreach (const auto x, take(count((int)point->y), 1))
                note(y == 1.5 && _Generic(&x, const int *: x) == 1 ? 'y' : 'n', 0);
    assert(last.x == 0.5);
    EXPECT("yc");
}

async int main(void) {
    loops();
    plain_calls(0);
    pointers(count, first);
    deferred();
    relays();
    deduction();
    await waiting();
    return 0;
}

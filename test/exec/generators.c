// RUN: %four_ways(%s)

/* Generators, plain and async: loops over them, delegation, handles and entry points. */
#include <stdbool.h>
#include "twice.h"

DEFINE_ID

static generator(int) int range(int from, int to) {
    defer note('r');
    for (int i = from; i < to; i++)
        yield(i);
    return to - from;
}

struct pair {
    const int key;
    char name[4];
};

static generator(struct pair) void pairs(void) {
    yield((struct pair){1, "one"});
    struct pair two = {2, "two"};
    yield(two);
}

static generator(const char *) void words(void) {
    char local[] = "local";
    yield("literal");
    yield(local);
    yield((char[]){"compound"});
    yield(NULL);
}

typedef int (*operation)(int);

static generator(operation) void operations(void) {
    yield(abs);
}

static generator(float) void converted(void) {
    yield(1);
    yield(0.5f);
}

static generator(bool) void truths(void) {
    struct {
        unsigned bit : 2;
    } s = {2};
    yield(256);
    yield(s.bit);
}

static generator(int) void empty(void) {}

static int find(int wanted) {
    foreach (int x, range(0, 5))
        foreach (int y, range(0, x))
            if (x * y == wanted)
                return x * 10 + y;
    return -1;
}

static void loops(void) {
    int count = -1;
    foreach (const long x, count = range(1, 4))
        note('0' + (int)x);
    CHECK_EQ(count, 3);
    foreach (int x, count = range(0, 9)) {
        defer note('d');
        if (x == 0)
            continue;
        switch (x)
        case 1:
            break;
        break;
    }
    CHECK_EQ(count, 3);
    CHECK_NOTES("123rddr");
    int x = 2;
    if (x)
        foreach (int x, range(x, x + 1))
            note('0' + x);
    else
        note('!');
    foreach (int y, range(0, 9))
        if (y == x)
            goto out;
out:
    CHECK_EQ(find(2), 21);
    CHECK_NOTES("2rrrrrr");
    foreach (struct pair pair, pairs())
        note(pair.name[pair.key]);
    foreach (const char *word, words())
        note(word ? *word : '-');
    foreach (int (*apply)(int), operations())
        note(apply(-'a'));
    foreach (double real, converted())
        note('0' + (int)(real * 2));
    foreach (int truth, truths())
        note('0' + truth);
    foreach (int never, empty())
        note(never);
    CHECK_NOTES("nollc-a2111");
}

static generator(int) void countdown(int n) {
    if (!n)
        return;
    yield(n);
    foreach (int x, countdown(n - 1))
        yield(x);
}

static generator(int) int outer(void) {
    defer note('o');
    int total = yield_from(range(0, 2)) * 10 + yield_from(range(2, 3));
    yield_from(countdown(2));
    foreach (int x, range(5, 7)) {
        int *address = &x;
        yield(x);
        yield(*address + 1);
    }
    return total;
}

static void delegation(void) {
    int total = 0;
    foreach (int x, total = outer())
        note('0' + x);
    CHECK_EQ(total, 21);
    CHECK_NOTES("01r2r215667ro");
    foreach (int x, outer())
        if (x == 1)
            break;
    CHECK_NOTES("ro");
    foreach (int x, outer())
        if (x == 6)
            break;
    CHECK_NOTES("rrro");
}

static generator(int, int) int running_sum(void) {
    int sum = 0;
    for (int sent; (sent = yield_recv(int, sum));)
        sum += sent;
    return sum;
}

static generator(int, int) void two_sums(void) {
    int first = yield_from(running_sum());
    yield(first);
    yield(yield_recv(int, -1) * 10 + yield_recv(int, -2));
}

static generator(void, struct pair) void sink(void) {
    note('s');
    for (;;)
        note(yield_recv(struct pair).name[0]);
}

static generator(void) void ticks(int count) {
    while (count--)
        yield();
}

static void sending(void) {
    int out = 9;
    caw_gen(int, int) g = caw_new(two_sums());
    CHECK(caw_gen_send(g, 100, &out) && out == 0);
    CHECK(caw_gen_send(g, 2.0, &out) && out == 2);
    CHECK(caw_gen_send(g, out, &out) && out == 4);
    CHECK(caw_gen_next(g, &out) && out == 4);
    CHECK(caw_gen_send(g, 100, &out) && out == -1);
    CHECK(caw_gen_send(g, 7, NULL) && caw_gen_send(g, 2, &out) && out == 72);
    CHECK(!caw_gen_next(g, &out) && !caw_gen_send(g, 1, &out) && out == 72);
    caw_gen_close(g);
    caw_gen(void, struct pair) s = caw_new(sink());
    struct pair a = {1, "a"};
    caw_gen_send(s, a, NULL);
    caw_gen_send(s, ((struct pair){2, "b"}), NULL);
    caw_gen_close(s);
    CHECK_NOTES("sab");
    caw_gen(void) t = caw_new(ticks(2));
    CHECK(caw_gen_next(t, NULL) && caw_gen_next(t, NULL) && !caw_gen_next(t, NULL));
    caw_gen_close(t);
    t = NULL;
    caw_gen_close(t);
}

static generator(int) void catches(void) {
    defer note('c');
    int code = caw_catch((yield(1), note('!')));
    yield(code);
    code = caw_catch(yield_from(range(0, 9)));
    code += caw_catch(({
        defer note('i');
        foreach (int x, range(code, 0))
            yield(x);
    }));
    while (caw_catch(yield(code)))
        note('w');
    yield(0);
}

static void throwing(void) {
    int out = 0;
    caw_gen(int) g = caw_new(catches());
    CHECK(caw_gen_next(g, &out) && caw_gen_throw(g, -3, &out) == 1 && out == -3);
    CHECK(caw_gen_next(g, &out) && caw_gen_throw(g, -4, &out) == 1 && out == -4);
    CHECK(caw_gen_throw(g, -5, &out) == 1 && out == -9);
    CHECK(caw_gen_throw(g, -6, &out) == 1 && caw_gen_next(g, &out) && out == 0);
    CHECK(caw_gen_throw(g, -7, &out) == -7 && !caw_gen_next(g, &out));
    caw_gen_close(g);
    CHECK_NOTES("rriwc");
    g = caw_new(catches());
    caw_gen_next(g, NULL);
    caw_gen_close(g);
    caw_gen_close(caw_new(catches()));
    CHECK_NOTES("c");
}

static generator(int) void doubled(caw_gen(int) source) {
    defer caw_gen_close(source);
    foreach (int x, source)
        yield(2 * x);
}

static caw_gen(int) make_range(int to) {
    return caw_new(range(0, to));
}

static void handles(void) {
    caw_gen(int) g = make_range(4);
    foreach (int x, g)
        if (x == 1)
            break;
    foreach (int x, doubled(g))
        note('0' + x);
    foreach (int x, doubled(caw_new(doubled(caw_new(range(1, 3))))))
        note('0' + x);
    CHECK_NOTES("46r48r");
    struct {
        caw_frame(range) frames[2];
        caw_gen(int) handles[2];
    } both;
    double length = 0;
    for (int i = 0; i < 2; i++)
        both.handles[i] = caw_init(&both.frames[i], length = range(i, 3));
    for (int i = 1; i >= 0; i--) {
        foreach (int x, both.handles[i])
            note('0' + x);
        caw_gen_close(both.handles[i]);
        CHECK(length == 3 - i);
    }
    CHECK_NOTES("12r012r");
}

static void entry_points(void) {
#ifdef __CAWAIT__ /* linters do not know the generated names */
    struct running_sum_co sum;
    int out, result = 0;
    running_sum_co_init(&sum);
    CHECK(running_sum_co_resume(&sum, &out) && running_sum_co_send(&sum, 5, &out) && out == 5);
    CHECK(!running_sum_co_resume(&sum, NULL) && running_sum_co_result(&sum) == 5);
    running_sum_co_close(&sum);
    caw_frame(range) frame;
    range_co_init(&frame, 0, 9);
    CHECK(range_co_resume(&frame, &out) && range_co_throw(&frame, -2, &out) == -2);
    range_co_close(&frame);
    caw_gen(int) g = range_co_new(&result, 1, 3);
    while (caw_gen_next(g, &out))
        note('0' + out);
    caw_gen_close(g);
    CHECK_EQ(result, 2);
    CHECK_NOTES("r12r");
    struct id_co call;
    caw_waker waker = {ignore_wake};
    id_suspends = 1;
    id_co_init(&call, 4);
    CHECK(id_co_resume(&call, &waker) && !id_co_resume(&call, &waker) && id_co_result(&call) == 4);
    id_co_close(&call);
#else
    abort();
#endif
}

static async generator(int) int slow_range(int to) {
    defer note(await id('s'));
    for (int i = 0; i < to; i++)
        yield(await id(i));
    return await id(to);
}

static async generator(int) void slow_outer(void) {
    defer note(await id('o'));
    yield(yield_from(slow_range(1)) + yield_from(range(4, 5)));
    await_foreach (int x, slow_range(2))
        yield(x + await id(7));
}

static async generator(void, int) void slow_sink(void) {
    await id(0);
    for (;;)
        note(await id(yield_recv(int)));
}

static async int slow_find(int wanted) {
    await_foreach (int x, slow_outer())
        if (await id(x) == wanted)
            return x;
    return -1;
}

static async void async_generators(void) {
    long length = 0;
    await_foreach (int x, length = slow_range(2))
        foreach (int y, range(x, 2))
            note('0' + await id(y));
    CHECK_EQ(length, 2);
    CHECK_NOTES("01r1rs");
    await_foreach (int x, slow_outer())
        note('0' + x);
    CHECK_NOTES("0s4r278so");
    CHECK(await slow_find(0) == 0 && await slow_find(4) == 4 && await slow_find(7) == 7);
    CHECK_NOTES("sosrosrso");
    int out = -1;
    caw_agen(int) g = caw_new(slow_range(9));
    CHECK(await caw_agen_next(g, &out) && out == 0);
    await_foreach (int x, g)
        if (x == 2)
            break;
    CHECK(await caw_agen_next(g, &out) && out == 3);
    await caw_agen_close(g);
    caw_frame(slow_sink) frame;
    caw_agen(void, int) s = caw_init(&frame, slow_sink());
    defer await caw_agen_close(s);
    await caw_agen_send(s, 'a', NULL);
    await caw_agen_send(s, await id('b'), NULL);
    CHECK_NOTES("sab");
}

int main(void) {
    loops();
    delegation();
    sending();
    throwing();
    handles();
    entry_points();
    RUN(async_generators());
}

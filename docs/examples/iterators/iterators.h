/* A header-only library of iterators. They compose as calls, and need no heap:
 *
 *     foreach (int x, take(map(filter(count(1), is_odd), square), 3))
 *
 * No adaptor closes its source. A call that is written in place is closed along with the adaptor,
 * and a handle from caw_new stays open for whoever made it. */
#ifndef ITERATORS_H
#define ITERATORS_H

#include <stdbool.h>
#include <stddef.h>
#include <cawait/keywords.h>

typedef caw_gen(int) ints;

struct pair {
    int first, second;
};

static inline generator(int) void count(int from) {
    for (;;)
        yield(from++);
}

static inline generator(int) void each (const int *items, size_t length) {
    for (size_t i = 0; i < length; i++)
        yield(items[i]);
}

static inline generator(int) void map(ints source, int (*change)(int)) {
    foreach (int x, source)
        yield(change(x));
}

static inline generator(int) void filter(ints source, bool (*keeps)(int)) {
    foreach (int x, source)
        if (keeps(x))
            yield(x);
}

/* It asks the source for no more values than it yields. */
static inline generator(int) void take(ints source, size_t limit) {
    for (int x; limit > 0 && caw_gen_next(source, &x); limit--)
        yield(x);
}

/* It ends with the shorter of the two. */
static inline generator(struct pair) void zip(ints firsts, ints seconds) {
    struct pair pair;
    while (caw_gen_next(firsts, &pair.first) && caw_gen_next(seconds, &pair.second))
        yield(pair);
}

static inline generator(int) void chain(ints front, ints back) {
    yield_from(front);
    yield_from(back);
}

static inline int sum(ints source) {
    int total = 0;
    foreach (int x, source)
        total += x;
    return total;
}

#endif

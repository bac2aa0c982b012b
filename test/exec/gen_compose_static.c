// RUN: %build %asan --no-heap %s -o %t && %t
// RUN: %build_clang -O2 --no-heap %s -o %t && %t
// RUN: not %cawait --no-heap -DELSEWHERE %s 2>&1 | FileCheck %s

/* Generators compose with no heap, and their arguments last for as long as they do. */
#include <assert.h>
#include <cawait/keywords.h>

typedef caw_gen(int) ints;

static int open_count;

static generator(int) void each_of(const int *items, int length) {
    open_count++;
    defer open_count--;
    for (int i = 0; i < length; i++)
        yield(items[i]);
}

static generator(int) void take(ints source, int limit) {
    for (int x; limit-- > 0 && caw_gen_next(source, &x);)
        yield(x);
}

static generator(int) void chain(ints first, ints second) {
    yield_from(first);
    yield_from(second);
}

static int sum(ints source) {
    int total = 0;
    foreach (auto x, source)
        total += x;
    return total;
}

struct row {
    int cells[3];
};

static struct row row_from(int first) {
    return (struct row){{first, first + 1, first + 2}};
}

static int temporaries(int first) {
    return first ? sum(take(each_of(row_from(first).cells, 3), 2)) : sum(each_of((int[]){7}, 1));
}

static generator(int) void rows(int count) {
    while (count--)
        yield_from(take(each_of(row_from(count).cells, 3), 2));
}

static async generator(int) void slowly(ints source) {
    open_count++;
    defer open_count--;
    yield_from(source);
}

static async int first_of(caw_agen(int) source) {
    await_foreach (auto x, source)
        return x;
    return -1;
}

static generator(int) void defined_later(ints source);

int main(void) {
    assert(sum(take(defined_later(defined_later(rows(1))), 1)) == 2);
    assert(temporaries(4) == 9 && temporaries(0) == 7);
    assert(sum(take(chain(rows(1), rows(3)), 5)) == 0 + 1 + 2 + 3 + 1);
    long first = 0;
    /* NOLINTNEXTLINE(bugprone-assert-side-effect): the call is in a macro on purpose */
    assert(caw_run_inline(first = first_of(slowly(rows(6)))) == 0 && first == 5);
    caw_run_inline(first = sum(take(rows(3), 1)));
    assert(first == 2 && open_count == 0);
    return 0;
}

static generator(int) void defined_later(ints source) {
    foreach (int x, source)
        yield(x + 1);
}

#ifdef ELSEWHERE
generator(int) void elsewhere(void);

void refused(void) {
    // CHECK: :[[@LINE+1]]:9: error: 'elsewhere' needs a frame from the heap
    sum(elsewhere());
    caw_frame(take) frame;
    // CHECK: :[[@LINE+1]]:27: error: 'rows' needs a frame from the heap, since the call is deferred
    caw_init(&frame, take(rows(1), 1));
}
#endif

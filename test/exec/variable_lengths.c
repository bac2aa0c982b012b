// RUN: %four_ways(-Wcast-qual %s)

/* Variable-length arrays, pointers to them and alloca live across suspensions. */
#define _GNU_SOURCE
#include <alloca.h>

#include "allocator.h"
#include "twice.h"

DEFINE_ID

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SQUARE(name, side) int name[side][side]

static int sum(int count, const int *values, int more) {
    while (count--)
        more += values[count];
    return more;
}

static async void arrays(int count) {
    int before = 1, values[count++], *second = values + 1, copy[COUNT(values) + 1];
    struct {
        char tag;
    } tagged[await id(count)][2];
    _Alignas(256) char aligned[count];
    SQUARE(square, count);
    count = 100;
    for (int i = 0; i < 3; i++)
        values[i] = copy[i] = square[i][2] = await id(i + before);
    tagged[3][1].tag = 'x';
    CHECK_EQ(sum(3, values, await id(10)), 16);
    CHECK_EQ(sum(1, square[1] + 2, await id(10)), 12);
    CHECK(COUNT(values) == 3 && COUNT(copy) == 4 && sizeof tagged == 8 && COUNT(square[0]) == 4);
    CHECK(*second == 2 && copy[2] == 3 && tagged[3][1].tag == 'x');
    CHECK((uintptr_t)aligned % 256 == 0);
    CHECK_EQ((char *)(&values + 1) - (char *)values, 3 * sizeof(int));
}

static int corner(int width, int (*rows)[width], int row) {
    return rows[row][width - 1];
}

static async void pointers(int width) {
    typedef int row[width], (*cursor)[width];
    int(*rows)[width] = malloc(3 * sizeof *rows), (*blank)[width];
    row spare, pair[2], *const first = rows;
    width = 0;
    int next = 0;
    for (cursor at = rows; at < rows + 3; at++)
        for (size_t i = 0; i < COUNT(*at); i++)
            (*at)[i] = await id(next++);
    cursor *indirect = &blank;
    blank = rows + await id(1);
    CHECK_EQ(corner(2, blank + 1, await id(0)), 5);
    memcpy(spare, **indirect, sizeof(row));
    memcpy(pair, first, sizeof pair);
    CHECK(await id(spare[1]) == 3 && pair[1][0] == 2 && blank == rows + 1);
    free(rows);
}

static async double trace(int side, int depth, const double cube[side][side][depth]);

static async double trace(int side, int depth, const double cube[side][side][depth]) {
    double total = 0;
    depth = 0;
    for (; side--; cube++)
        total += (*cube)[await id(side)][COUNT(cube[0][0]) - 1];
    return total;
}

static async void parameters(void) {
    static const double cube[2][2][3] = {{{0}, {0, 0, 1}}, {{0, 0, 2}}};
    async double (*through)(int, int, const double(*)[*][*]) = trace;
    double later = 0;
    CHECK(await trace(2, 3, cube) == 3 && await through(2, 3, cube) == 3);
    await caw_coro_await(caw_new(later = trace(2, 3, cube)));
    CHECK(later == 3);
    int square[2][2] = {{1, 2}, {3, 4}}, found = 0;
    async int (*plain)(int, int(*)[*], int) = corner;
    await caw_coro_await(caw_new(found = corner(2, square, 0)));
    CHECK_EQ(found + await plain(2, square, 1), 6);
}

static async int exits(int size) {
    long live = blocks.live;
    int laps = 0;
again:;
    char outer[size];
    defer note(outer[0]);
    for (int i = 0;; i++) {
        char inner[size + i];
        CHECK_EQ(blocks.live, live + 2);
        outer[0] = inner[i] = (char)await id('a' + laps);
        if (i == 0)
            continue;
        if (++laps == 1)
            goto again;
        return inner[i];
    }
}

static async void pieces(void) {
    long live = blocks.live;
    char *kept[3];
    for (int i = 0; i < 3; i++) {
        kept[i] = alloca(100);
        *kept[i] = (char)await id(i);
    }
    char *copy = strdupa("text");
    await id(0);
    char *last = alloca(1);
    *last = *copy;
    CHECK(*kept[0] == 0 && *kept[2] == 2 && *last == 't');
    CHECK_EQ(blocks.live, live + 4);
}

static async void outlasts_defer(int count) {
    long live = blocks.live;
    int *kept = NULL, laps = 0;
    defer note(await id(kept[count - 1]));
again:;
    int values[count];
    kept = values;
    values[count - 1] = await id('a' + laps);
    CHECK_EQ(blocks.live, live + 1);
    if (++laps < 3)
        goto again;
}

static async void odd_declarations(int count) {
    _Alignas(int) char bytes[count];
    char lined[count] __attribute__((aligned(64)));
    async int (*callees[count])(int);
    int outer[({
        char outer[count];
        outer[0] = (char)await id(2);
        outer[0] + (int)sizeof outer;
    })];
    callees[1] = id;
    bytes[0] = lined[0] = (char)await callees[1](COUNT(callees));
    CHECK(bytes[0] == 3 && (uintptr_t)bytes % _Alignof(int) == 0 && __alignof__(lined) == 64);
    CHECK_EQ(COUNT(outer), 5);
}

static generator(int) void digits(int count) {
    int values[count];
    int *piece = alloca(sizeof *piece);
    for (*piece = 0; *piece < count; ++*piece)
        yield(values[*piece] = *piece);
}

static async void hangs(int count) {
    char bytes[count];
    await caw_suspend();
    note(bytes[0] = 'x');
}

int main(void) {
    count_blocks();
    RUN(arrays(3));
    RUN(pointers(2));
    RUN(parameters());
    RUN(exits(4));
    CHECK_NOTES("abab");
    RUN(pieces());
    RUN(outlasts_defer(2));
    CHECK_NOTES("cc");
    RUN(odd_declarations(3));
    foreach (int digit, digits(5))
        if (digit == 2)
            break;
    CHECK(caw_run_inline(hangs(3)) < 0);
    check_no_block_is_left();
}

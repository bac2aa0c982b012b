// REQUIRES: glibc
// RUN: %four_ways(%s)

/* A longjmp frees the arrays and the generators that it abandons, and no others. */
#include <alloca.h>
#include <setjmp.h>

#include "allocator.h"
#include "twice.h"

DEFINE_ID

static jmp_buf back;
static int width = 24;

static async int descend(int depth) {
    char array[width];
    char *piece = alloca(width);
    array[0] = piece[0] = 1;
    await id(0);
    if (!depth)
        longjmp(back, 1);
    return await descend(depth - 1) + array[0] + piece[0];
}

static int descend_inline(void) {
    return caw_run_inline(descend(3));
}

static async void arrays(void) {
    char kept[width];
    char *kept_piece = alloca(width);
    strcpy(kept, strcpy(kept_piece, "kept"));
    long live = blocks.live;
    volatile int laps = 0;
    setjmp(back);
    CHECK_EQ(blocks.live, live);
    if (laps++ < 3) {
        char lost[width];
        char *lost_piece = alloca(width);
        lost[0] = lost_piece[0] = 0;
        if (laps == 1 && !id_suspends)
            descend_inline();
        await descend(40 + lost[0] + lost_piece[0]);
    }
    CHECK(strcmp(kept, "kept") == 0 && strcmp(kept_piece, "kept") == 0);
}

static generator(int) void with_array(void) {
    int values[width];
    for (int i = 0; i < width; i++)
        values[i] = i;
    for (int i = 0; i < width; i++)
        yield(values[i]);
}

static void jump_at(int value, int limit) {
    if (value == limit)
        longjmp(back, 1);
}

static async void generator_in_scope_lives_on(void) {
    struct with_array_co frame;
    caw_gen(int) numbers = caw_init(&frame, with_array());
    int value;
    if (!setjmp(back))
        while (caw_gen_next(numbers, &value))
            jump_at(await id(value), 3);
    CHECK(caw_gen_next(numbers, &value) && value == 4);
    caw_gen_close(numbers);
}

static async void no_suspension_follows(void) {
    await id(0);
    long live = blocks.live;
    if (!setjmp(back))
        foreach (int value, with_array())
            jump_at(value, 3);
    CHECK_EQ(blocks.live, live);
}

/* Jumps itself at a leaf, if it is told to. */
static generator(int) void walk(int depth, int jumps) {
    if (depth)
        yield_from(walk(depth - 1, jumps));
    jump_at(jumps, 1);
    yield(depth);
}

static generator(int) void wrap(int depth, int jumps) {
    if (!depth)
        yield_from(walk(5, jumps));
    foreach (int value, wrap(depth - 1, jumps))
        yield(value);
}

static async generator(int) void walk_slowly(int depth, int jumps) {
    await id(0);
    if (depth)
        yield_from(walk_slowly(depth - 1, jumps));
    jump_at(jumps, 1);
    yield(depth);
}

static generator(int) void relay(caw_gen(int) source, int depth) {
    if (depth)
        yield_from(relay(source, depth - 1));
    for (int value; caw_gen_next(source, &value);)
        yield(value);
}

static async void consume(caw_gen(int) source) {
    for (int value; caw_gen_next(source, &value);)
        jump_at(await id(value), 2);
}

static generator(int) void (*walker)(int, int) = walk;
static generator(int) void (*relayer)(caw_gen(int), int) = relay;

static void iterate_plainly(int jumps) {
    foreach (int outer, with_array())
        foreach (int value, walk(5, jumps))
            jump_at(value + outer, 2);
}

static async void iterate(int way, int jumps) {
    if (way == 0)
        iterate_plainly(jumps);
    if (way == 1)
        foreach (int value, walk(5, jumps))
            jump_at(await id(value), 2);
    if (way == 2)
        await_foreach (int value, walk_slowly(5, jumps))
            jump_at(value, 2);
    if (way == 3)
        foreach (int value, wrap(3, jumps))
            jump_at(value, 2);
    if (way == 4)
        foreach (int value, relay(relay(walk(5, jumps), 2), 1))
            jump_at(await id(value), 2);
    if (way == 5)
        foreach (int value, relayer(relayer(walker(5, jumps), 2), 1))
            jump_at(value, 2);
    if (way == 6)
        await caw_coro_await(caw_new(consume(relay(walk(5, jumps), 2))));
}

static async void generators(void) {
    long live = blocks.live;
    for (volatile int i = 0; i < 14; i++) {
        if (!setjmp(back)) {
            await iterate(i / 2, i % 2);
            abort();
        }
        CHECK_EQ(blocks.live, live);
    }
}

int main(void) {
    count_blocks();
    RUN(arrays());
    RUN(generator_in_scope_lives_on());
    RUN(no_suspension_follows());
    RUN(generators());
    check_no_block_is_left();
}

// RUN: %four_ways(%s)

/* A generator that stands for a handle allocates if it is not visible, or if its borrower is
 * deferred. Each block goes back, also when another allocation fails. */
#include "allocator.h"

#include <cawait/keywords.h>

typedef caw_gen(int) ints;

static generator(int) void count(int from) {
    for (;;)
        yield(from++);
}

/* It closes its source itself. */
static generator(int) void take(ints source, int limit) {
    defer caw_gen_close(source);
    for (int x; limit-- > 0 && caw_gen_next(source, &x);)
        yield(x);
}

static int sum(ints source) {
    int total = 0;
    foreach (int x, source)
        total += x;
    return total;
}

static long blocks_for_deferred(void) {
    for (long failing = 1;; failing++) {
        blocks.made = 0;
        blocks.failing = failing;
        ints made = caw_new(take(take(count(1), 3), 2));
        blocks.failing = 0;
        CHECK_EQ(made != NULL, blocks.made < failing);
        if (made)
            CHECK_EQ(sum(made), 3);
        caw_gen_close(made);
        check_no_block_is_left();
        if (made)
            return blocks.made;
    }
}

int main(void) {
    count_blocks();
    CHECK_EQ(sum(take(take(count(1), 3), 2)), 3);
    CHECK_EQ(blocks.made, 0);

    generator(int) void (*hidden)(int) = count;
    CHECK_EQ(sum(take(hidden(1), 2)), 3);
    CHECK_EQ(sum(take(take(hidden(1), 2), 0)), 0);
    CHECK_EQ(blocks.made, 2);
    check_no_block_is_left();

    /* Three frames, and an owner for each of the two that borrow. */
    CHECK_EQ(blocks_for_deferred(), 5);
    return 0;
}

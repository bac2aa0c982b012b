// RUN: %four_ways(%s)
// RUN: %erased(%s)

/* A variable keeps its value for every use: one that cannot be reached, one that only informs the
 * compiler, and one that clang's tree does not show. */
#include "twice.h"

DEFINE_ID

#define DEBUG 0

static async long after_unreachable_await(long parameter) {
    if (DEBUG) {
        await id(0);
        note((int)parameter);
    }
    long sum = 5;
    sum += await id(1);
    return sum + await id(2);
}

static async int assumed(int value, int positive) {
    await id(0);
#ifdef __clang__
    __builtin_assume(positive > 0);
#else
    (void)positive;
#endif
    return value;
}

static async void inspected(const char *text) {
    await id(0);
    CHECK(!__builtin_constant_p(text == NULL) || text);
    CHECK(__builtin_object_size(text, 0) >= 4);
}

static async void names_of_attributes(void) {
    int unused[1] = {3}, packed = 4;
    await id(0);
    struct __attribute__((unused, packed)) {
        char small;
        int large;
    } both = {0, unused[0] + packed};
    CHECK_EQ(both.large, 7);
}

static async void uses(void) {
    CHECK_EQ(await after_unreachable_await(777), 8);
    CHECK_EQ(await assumed(2, 4), 2);
    await inspected("text");
    await names_of_attributes();
}

int main(void) {
    RUN(uses());
}

// RUN: %four_ways(%s %S/Inputs/constant_elsewhere.c)
// RUN: %build -O2 -DOPTIMISED %s %S/Inputs/constant_elsewhere.c -o %t && %t

/* A const local with a constant value is still one after a suspension. */
#include <stddef.h>

#include "twice.h"

DEFINE_ID

struct pair {
    int a, b;
};
static const int file_wide = 3;
extern const int unknown;
static int target = 9;

static async void in_static_initializers(void) {
    const int base = file_wide + 1, varying = await id(2), twice = base * 2;
    register const size_t offset = offsetof(struct pair, b);
    const double half = {0.5};
    const char *const text = "abc";
    int *const pointer = &target;
    await id(0);
    static int from_twice = twice + 1;
    static struct {
        size_t offset;
        double half;
        const char *text;
        int *pointer;
    } all = {offset, half, text, pointer};
    CHECK_EQ(from_twice + varying + base, 15);
    CHECK(all.offset == sizeof(int) && all.half == 0.5 && all.text[2] == 'c' && *all.pointer == 9);
}

/* gcc takes these only when it optimises. */
#if defined(__clang__) || defined(OPTIMISED)
static async void as_labels(void) {
    int sum = 0;
    for (const int one = 1, two = one + one; sum < 30;)
        switch (await id(sum ? 2 : 1)) {
        case one:
            sum += 10;
            break;
        case two:
            sum += 20 + await id(two);
        }
    CHECK_EQ(sum, 32);
}

static async void in_types(void) {
    const int length = 4;
    const int *address = &length;
    await id(0);
    enum { LAST = length - 1 } index = LAST;
    _Static_assert(length == 4, "");
    struct {
        unsigned bits : length;
    } kept = {15};
#ifdef __clang__
    int numbers[length] = {[length - 1] = 7};
    await id(0);
    CHECK_EQ(numbers[index] + sizeof numbers, 7 + 4 * sizeof(int));
#endif
    await id(0);
    CHECK_EQ(kept.bits + index + *address, 22);
}
#endif

/* Where only the type matters, the value need not be a constant. */
static async void only_types(void) {
    const int copy = unknown, given = await id(4);
    __typeof__(copy + given) sum = await id(1);
    CHECK_EQ(sum + _Generic(copy, int: copy) + given, 10);
}

int main(void) {
    RUN(in_static_initializers());
#if defined(__clang__) || defined(OPTIMISED)
    RUN(as_labels());
    RUN(in_types());
#endif
    RUN(only_types());
    return 0;
}

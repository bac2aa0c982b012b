// RUN: %four_ways(%s)
// RUN: %cawait --no-line -I %root/test/support %s | grep -v '^//' | FileCheck %s

/* Generators that a loop composes are joined, where nothing but their speed can show it. */
#include <cawait.h>

#include "check.h"

static int laps, closings;

static generator(int) void count(int from, int to) {
    for (int i = from; i < to; i++, laps++)
        yield(i);
}

static generator(long) int squares(caw_gen(int) source) {
    foreach (int value, source)
        yield((long)value * value);
    return 7;
}

static generator(long) void take(int limit, caw_gen(long) source) {
    for (long value; limit-- > 0 && caw_gen_next(source, &value);)
        yield(value);
}

/* Asks again after its source has finished, which must not start that anew. */
static generator(int) void twice(caw_gen(int) source) {
    foreach (int value, source)
        yield(value);
    yield(caw_gen_next(source, NULL) ? 99 : -1);
    foreach (int value, source)
        yield(value);
}

static generator(int) void closing(caw_gen(int) source) {
    defer closings++;
    foreach (int value, source)
        yield(value);
}

static generator(int) void passing_on(caw_gen(int) source) {
    foreach (int value, twice(source))
        yield(value);
}

static generator(int) void with_another(caw_gen(int) source) {
    caw_frame(count) frame;
    caw_gen(int) other = caw_init(&frame, count(100, 200));
    for (int a, b; caw_gen_next(source, &a) && caw_gen_next(other, &b);)
        yield(a + b);
}

static generator(int) void delegating(void) {
    yield_from(twice(count(1, 2)));
}

// CHECK: struct joined_co_pipeline1 {
// CHECK-NEXT: struct count_co_frame
// CHECK-NEXT: struct squares_co_frame
// CHECK-NEXT: struct take_co_frame
// CHECK: struct joined_co_pipeline2 {
// CHECK-NEXT: struct count_co_frame
// CHECK-NEXT: struct twice_co_frame
// CHECK-NEXT: struct twice_co_frame
static void joined(void) {
    long digits = 0;
    foreach (long value, take(3, squares(count(1, 100))))
        digits = digits * 10 + value;
    CHECK_EQ(digits, 149);
    CHECK_EQ(laps, 2);

    digits = 0;
    foreach (int value, twice(twice(count(1, 3))))
        digits = digits * 10 + value + 2;
    CHECK_EQ(digits, 3411);
}

// CHECK-NOT: struct apart_co_pipeline
static void apart(void) {
    int sum = 0;
    foreach (int value, twice(closing(count(1, 9))))
        if ((sum += value) > 2)
            break;
    CHECK_EQ(closings, 1);
    foreach (int value, passing_on(count(10, 12)))
        sum += value;
    CHECK_EQ(sum, 3 + 21 - 1);
    foreach (int value, with_another(count(1, 3)))
        sum += value;
    CHECK_EQ(sum, 23 + 101 + 103);

    /* A stage still works with a real handle. */
    caw_gen(int) handle = caw_new(count(5, 7));
    sum = 0;
    foreach (int value, twice(handle))
        sum += value;
    caw_gen_close(handle);
    foreach (int value, delegating())
        sum += value * 100;
    CHECK_EQ(sum, 10);
}

// CHECK: struct main_co_pipeline1 {
async int main(void) {
    joined();
    apart();
    long sum = 0;
    foreach (long value, squares(count(1, 4)))
        sum += value;
    foreach (long value, squares(count(1, 4)))
        sum += value + await caw_checkpoint();
    CHECK_EQ(sum, 28);
}

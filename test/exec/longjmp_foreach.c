// RUN: %four_ways(%s)
// RUN: %cawait --no-heap -I %S/../support %s -o %t.c

/* A `foreach` after a setjmp is no suspension, so what needs the native stack stays there. */
#include <alloca.h>
#include <cawait.h>
#include <setjmp.h>
#include <stdarg.h>

#include "check.h"

static jmp_buf back;

static generator(int) void one_and_two(void) {
    yield(1);
    yield(2);
}

static async void with_arrays(int length) {
    int first[length];
    __typeof__(first) second;
    second[0] = first[0] = 5;
    if (!setjmp(back))
        foreach (int value, one_and_two())
            second[0] += value;
    CHECK_EQ(second[0], 8);
}

static async void with_alloca(void) {
    int *volatile total = alloca(sizeof *total);
    *total = 0;
    if (!setjmp(back))
        foreach (int value, one_and_two())
            *total += value;
    CHECK_EQ(*total, 3);
}

static async void with_list(va_list list) {
    if (!setjmp(back))
        foreach (int value, one_and_two())
            CHECK_EQ(va_arg(list, int), 10 * value);
}

static void pass_list(int last, ...) {
    va_list list;
    va_start(list, last);
    CHECK_EQ(caw_run_inline(with_list(list)), 0);
    va_end(list);
}

int main(void) {
    CHECK_EQ(caw_run_inline(with_arrays(2)), 0);
    CHECK_EQ(caw_run_inline(with_alloca()), 0);
    pass_list(0, 10, 20);
}

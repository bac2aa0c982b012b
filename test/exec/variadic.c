// RUN: %four_ways(-pedantic %s %S/Inputs/variadic_elsewhere.c)

/* A coroutine's variable arguments last until its first suspension, however deeply it is called. */
#include <setjmp.h>
#include <stdarg.h>

#include "allocator.h"
#include "twice.h"

DEFINE_ID

async long far_list(int count, va_list list);
async long far_sum(int count, ...);
static async double mean(int count, ...);

static char said[64];

static async int say_list(const char *format, va_list list) {
    char text[sizeof said];
    va_list copy;
    va_copy(copy, list);
    int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    CHECK_EQ(vsnprintf(text, sizeof text, format, list), length);
    await id(0);
    memcpy(said, text, sizeof said);
    return length;
}

static async int say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    defer va_end(list);
    return await say_list(format, list);
}

static int next_of(va_list *list) {
    return va_arg(*list, int);
}

static async void twice_over(int *out, ...) {
    va_list list;
    va_start(list, out);
    int first = next_of(&list);
    va_end(list);
    va_start(list, out);
    *out = va_arg(list, int) + await id(first);
    va_end(list);
}

static async int count_down(int depth, ...) {
    va_list list;
    va_start(list, depth);
    int carried = va_arg(list, int);
    va_end(list);
    return depth ? await count_down(depth - 1, carried + 1) : await id(carried);
}

static async int catches(int unused, ...) {
    jmp_buf back;
    va_list list;
    va_start(list, unused);
    int value = va_arg(list, int);
    va_end(list);
    if (!setjmp(back))
        longjmp(back, await id(1));
    return value;
}

static generator(int) void both(int unused, ...) {
    va_list list;
    va_start(list, unused);
    int first = va_arg(list, int), second = va_arg(list, int);
    va_end(list);
    yield(first);
    yield(second);
}

static generator(int) void delegates(void) {
    yield_from(both(0, 4, 5));
}

static async void at_depth(int depth) {
    if (depth) {
        await at_depth(depth - 1);
        return;
    }
    async int (*const speak)(const char *, ...) = say;
    async long (*const far)(int, ...) = far_sum;
    int out = 0;
    CHECK_EQ(await say("%s %d %.1f", "a", await id(7), 2.5F), 7);
    CHECK(!strcmp(said, "a 7 2.5"));
    CHECK_EQ(await speak("%c%ld", 'x', 12L), 3);
    CHECK(!strcmp(said, "x12"));
    CHECK(await mean(2, 1.0, 2.0) == 1.5);
    CHECK_EQ(await count_down(100, 1), 101);
    CHECK_EQ(await catches(0, 8), 8);
    await twice_over(&out, 21);
    CHECK_EQ(out, 42);
    if (id_suspends) {
        CHECK_EQ(await far_sum(9, 1, 2, 3, 4, 5, 6, 7, 8, 9), 45);
        CHECK_EQ(await far(2, 10, 20), 30);
    }
}

static async double mean(int count, ...) {
    va_list list;
    va_start(list, count);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += va_arg(list, double);
    await id(0);
    va_end(list);
    return sum / count;
}

static int say_blocking(const char *format, ...) {
    int length = 0;
    va_list list;
    va_start(list, format);
    CHECK_EQ(caw_run_inline(length = say_list(format, list)), 0);
    va_end(list);
    return length;
}

int main(void) {
    count_blocks();
    for (int depth = 0; depth < 70; depth++)
        RUN(at_depth(depth));
    id_suspends = 0;
    int length = 0, sum = 0;
    CHECK_EQ(say_blocking("%d", 123), 3);
    CHECK_EQ(caw_run_inline(length = say("%s", "four")), 0);
    CHECK_EQ(length, 4);
    foreach (int value, delegates())
        sum = sum * 10 + value;
    CHECK_EQ(sum, 45);
    check_no_block_is_left();
}

// RUN: %four_ways(%s)
// RUN: %cawait inspect -I %S/../support %s | FileCheck %s

/* A callee that is defined below its caller is embedded, unless there is a reason not to. */
#include <cawait.h>
#include <stdarg.h>

#include "allocator.h"

struct opaque;
static async int leaf(int value), middle(int value), listed(int count, ...);
static async int even(int n), odd(int n), with_type(void), with_macro(void), with_redefined(void);
static async int through_pointer(struct opaque *p), with_local_type(void), large(void);
static async int large_in_recursion(void), measures(struct opaque *p), holds_late(void);
static generator(int) void count(int limit), doubled(int limit), large_numbers(void);
static async generator(int) void slowly(int limit);
async int replaceable(void) __attribute__((weak));
#define LENGTH 2

#define ALLOCATIONS(expected, expression, value)                                                   \
    do {                                                                                           \
        long before = blocks.made;                                                                 \
        CHECK_EQ(expression, value);                                                               \
        CHECK_EQ(blocks.made - before, expected);                                                  \
    } while (0)

static int sum_plainly(void) {
    int sum = 0;
    foreach (int x, doubled(4))
        sum += x;
    return sum;
}

static async int sum_slowly(void) {
    int sum = 0;
    await_foreach (int x, slowly(3))
        sum += x + await middle(0);
    return sum;
}

static int sum_large(void) {
    int sum = 0;
    foreach (int x, large_numbers())
        sum += x;
    return sum;
}

// CHECK-LABEL: async recurse:
// CHECK: large_in_recursion: allocated, because it is defined later, and too large for each level
static async int recurse(int depth) {
    return depth ? await recurse(depth - 1) : await large_in_recursion();
}

// CHECK-LABEL: async holds_large:
// CHECK: large_numbers: allocated, because it is defined later, and its frame is too large for the stack
static async int holds_large(void) {
    int sum = await large();
    foreach (int x, large_numbers())
        sum += x;
    return sum;
}

// CHECK-LABEL: async main:
// CHECK: middle: embedded
// CHECK: with_type: allocated, because it is defined later, with a type or a macro that its frame needs
// CHECK: replaceable: allocated, because it is weak
async int main(void) {
    ALLOCATIONS(0, await middle(3), 8);
    ALLOCATIONS(0, await listed(2, 10, 20), 30);
    ALLOCATIONS(0, sum_plainly(), 12);
    ALLOCATIONS(0, await sum_slowly(), 9);
    ALLOCATIONS(0, await through_pointer(NULL), 1);
    ALLOCATIONS(0, await with_local_type(), 7);
    ALLOCATIONS(1, await holds_large(), 6);
    ALLOCATIONS(1, sum_large(), 5);
    ALLOCATIONS(3, await recurse(2), 1);
    ALLOCATIONS(3, await even(6), 1);
    ALLOCATIONS(1, await with_type(), 3);
    ALLOCATIONS(1, await holds_late(), 3);
    ALLOCATIONS(1, await with_macro(), 5);
    ALLOCATIONS(1, await with_redefined(), 9);
    ALLOCATIONS(1, await measures(NULL), 24);
    ALLOCATIONS(1, await replaceable(), 4);
    return 0;
}

__attribute__((constructor)) static void start_counting(void) {
    count_blocks();
}

static async int middle(int value) {
    return await leaf(value) + await leaf(value);
}

static async int leaf(int value) {
    await caw_checkpoint();
    return value + 1;
}

static async int listed(int count, ...) {
    va_list list;
    int sum = -1;
    va_start(list, count);
    while (count--)
        sum += va_arg(list, int);
    va_end(list);
    return await leaf(sum);
}

static generator(int) void doubled(int limit) {
    yield_from(count(limit));
    yield_from(count(limit));
}

static async generator(int) void slowly(int limit) {
    foreach (int x, count(limit))
        yield(await leaf(x) - 1);
}

static generator(int) void count(int limit) {
    for (int i = 0; i < limit; i++)
        yield(i);
}

// CHECK-LABEL: async even:
// CHECK: odd: allocated, because it is recursive
static async int even(int n) {
    return n ? await odd(n - 1) : 1;
}

static async int odd(int n) {
    return n ? await even(n - 1) : 0;
}

struct opaque {
    char bytes[24];
};

static async int through_pointer(struct opaque *p) {
    await leaf(0);
    return !p;
}

static async int with_local_type(void) {
    struct pair {
        int a, b;
    } pair = {3, 4};
    await leaf(0);
    return pair.a + pair.b;
}

static async int with_type(void) {
    struct opaque value = {{3}};
    await leaf(0);
    return value.bytes[0];
}

static async int holds_late(void) {
    return await with_type();
}

#define KEEP_ACROSS(length)                                                                        \
    char bytes[length] = {0};                                                                      \
    await leaf(0);                                                                                 \
    return (int)sizeof bytes + bytes[0]

static async int measures(struct opaque *p) {
    KEEP_ACROSS(sizeof *p);
}

#define LATE_LENGTH 5
static async int with_macro(void) {
    char bytes[LATE_LENGTH] = {0};
    await leaf(0);
    return (int)sizeof bytes + bytes[0];
}

#undef LENGTH
#define LENGTH 9
static async int with_redefined(void) {
    char bytes[LENGTH] = {0};
    await leaf(0);
    return (int)sizeof bytes + bytes[0];
}

static async int large(void) {
    char bytes[20000] = {1};
    await leaf(0);
    return bytes[0];
}

static async int large_in_recursion(void) {
    return await large();
}

static generator(int) void large_numbers(void) {
    int numbers[20000] = {2, 3};
    for (int i = 0; i < 2; i++)
        yield(numbers[i]);
}

async int replaceable(void) {
    return 4;
}

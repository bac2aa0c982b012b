/* Each way in which a coroutine can get into a pointer. Only `waits` and its kin say async. */
#include <assert.h>
#include <cawait.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

#include "check.h"

static int suspensions;

static void count(void) {
    suspensions++;
}

static async int waits(int value) {
    await caw_join(caw_spawn(count()));
    return value + 1;
}

static int plain(int value) {
    return value + 100;
}

static long never_waits(long value) {
    return value;
}

#define WAITS(call)                                                                                \
    do {                                                                                           \
        int before = suspensions;                                                                  \
        CHECK_EQ(call, 2);                                                                         \
        CHECK_EQ(suspensions, before + 1);                                                         \
    } while (0)

typedef int (*step)(int);
struct pair {
    step taken, left;
};
static step global;

static step choose(int which) {
    return which ? waits : plain;
}

static int apply(int function(int), int value) {
    return (*function)(value);
}

static void get(step *out) {
    *out = &waits;
}

static void declarations(void) {
    static const struct pair pairs[] = {{waits, plain}, [2].taken = plain};
    step table[2][1] = {{plain}, {waits}}, got = NULL;
    WAITS(pairs[0].taken(1));
    CHECK_EQ(pairs[2].taken(1), 101);
    CHECK(pairs[2].taken == plain && pairs[0].taken == waits && pairs[0].left == plain);
    WAITS(table[1][0](1));
    CHECK_EQ((**table)(1), 101);
    WAITS(choose(1)(1));
    CHECK_EQ(choose(0)(1), 101);
    WAITS(apply(waits, 1));
    CHECK_EQ(apply(plain, 1), 101);
    get(&got);
    global = got;
    WAITS(global(1));
    WAITS(((struct pair){.taken = waits}).taken(1));
    WAITS((global ?: plain)(1));
    WAITS(({ global; })(1));
    WAITS(_Generic(1, int: waits, default: never_waits)(1));
    assert(waits(1) == 2 && sizeof waits(1) == sizeof global(1));
}

/* A pointer to a function that takes or returns a pointer. */
static void higher_order(void) {
    int (*applier)(step, int) = apply;
    step (*chooser)(int) = choose;
    WAITS(applier(waits, 1));
    WAITS(chooser(1)(1));
}

static int call_last(int skipped, ...) {
    va_list list;
    va_start(list, skipped);
    step function = va_arg(list, step);
    va_end(list);
    return function(skipped);
}

static void lost_types(void) {
    void *bytes = (void *)waits, *other = (void *)plain;
    WAITS(((step)bytes)(1));
    CHECK_EQ(((step)other)(1), 101);
    void (*any)(void) = (void (*)(void))waits;
    WAITS(((step)any)(1));
    uintptr_t number = (uintptr_t)waits;
    WAITS(((step)number)(1));
    WAITS(call_last(1, waits));
    CHECK_EQ(call_last(1, plain), 101);
    step from = waits, to;
    memcpy(&to, &from, sizeof to);
    WAITS(to(1));
    union {
        void *bytes;
        step function;
    } both = {bytes};
    WAITS(both.function(1));
    step *heap = calloc(1, sizeof *heap);
    heap[0] = waits;
    WAITS(heap[0](1));
    free(heap);
    step varying[suspensions];
    varying[0] = waits;
    WAITS(varying[0](1));
}

static void atomics(void) {
    static _Atomic(step) shared;
    static step swapped;
    atomic_store(&shared, waits);
    int result = atomic_load(&shared)(1);
    CHECK_EQ(result, 2);
    CHECK(__sync_bool_compare_and_swap(&swapped, NULL, waits));
    WAITS(__atomic_load_n(&swapped, __ATOMIC_RELAXED)(1));
}

struct base {
    int (*run)(int);
};
struct derived {
    int (*start)(int);
    int more;
};
struct methods {
    short (*first)(struct base *), (*second)(struct base *);
};

static short method(struct base *self) {
    return (short)self->run(1);
}

static void punned(void) {
    struct derived derived = {waits, 0};
    struct base *volatile base = (struct base *)&derived;
    WAITS(base->run(1));
    static const struct methods methods = {NULL, method};
    size_t offset = offsetof(struct methods, second);
    WAITS((*(short (*const *)(struct base *))((const char *)&methods + offset))(base));
}

/* It never holds a coroutine, but gives its value to a pointer that does. */
static step carrier = plain;

static int only_calls_carrier(void) {
    return carrier(1);
}

static void carriers(void) {
    global = carrier;
    CHECK_EQ(global(1), 101);
    CHECK_EQ(only_calls_carrier(), 101);
    int result = 0;
    CHECK_EQ(caw_join(caw_spawn(result = carrier(2))), 0);
    CHECK_EQ(result, 102);
}

static int stays_plain(void) {
    static const struct pair pair = {plain, plain};
    long (*other)(long) = never_waits;
    return pair.left(1) + (int)other(1);
}

int main(void) {
    declarations();
    higher_order();
    lost_types();
    atomics();
    punned();
    carriers();
    CHECK_EQ(stays_plain(), 102);
    puts("done");
}

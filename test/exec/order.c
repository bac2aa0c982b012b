// RUN: %four_ways(-frounding-math %s -lm)

/* Operands before a suspension are evaluated before it, and an assignment's right side first,
 * whatever their type and whatever macro or builtin they are given to. */
#include <fenv.h>
#include <stdatomic.h>
#include <tgmath.h>
#include "twice.h"

DEFINE_ID

struct pair {
    int first, second;
};
typedef int vector __attribute__((vector_size(16)));

static int current;

/* Gives `value`, and moves `current` on. */
static async int move(int value) {
    current = await id(current + 1);
    return value;
}

static async struct pair move_pair(void) {
    return (struct pair){await move(7), 8};
}

static async void struct_assignment(void) {
    struct pair pairs[3] = {{0, 0}}, source = {1, 2}, *from = &source;
    current = 0;
    pairs[current] = await move_pair();
    CHECK(pairs[0].first == 0 && pairs[1].first == 7);
    pairs[(from->first = 5, await id(2))] = *from;
    CHECK_EQ(pairs[2].first, 1);
}

static async void atomics(void) {
    static _Atomic int counts[4];
    int expected[4] = {0};
    for (int i = 0; i < 4; i++)
        counts[i] = 0;
    current = 0;
    atomic_fetch_add(&counts[current], await move(5));
    CHECK(counts[0] == 5 && counts[1] == 0);
    CHECK(atomic_compare_exchange_strong(counts + current, &expected[current], await move(6)));
    CHECK_EQ(counts[1], 6);
    __atomic_store_n(&expected[current], await move(9), __ATOMIC_SEQ_CST);
    CHECK_EQ(expected[2], 9);
    atomic_store(&counts[note('a') - 'a'],
                 atomic_load(&counts[note('b') - 'a']) + await id(note('c')));
    CHECK_NOTES("abc");
}

static async void generic_maths(void) {
    current = 3;
    CHECK_EQ(pow(current, await move(2)), 9);
    CHECK_EQ(fmax(pow(current, await move(2)), await move(1)), 16);
    CHECK_EQ(sizeof fmax((float)current, (float)await move(1)), sizeof(float));
}

static async void assembly(void) {
    int outputs[2] = {0};
    current = 0;
    __asm__("" : "=r"(outputs[current]) : "0"(current + 3), "r"(await move(1)));
    CHECK(outputs[0] == 3 && outputs[1] == 0);
}

static async void vector_element(void) {
    vector vectors[2] = {{0}};
    current = 0;
    vectors[current][await move(2)] = 5;
    CHECK(vectors[0][2] == 5 && vectors[1][2] == 0);
}

static int add(const int *to, int value) {
    return *to + value;
}

#define AT(array, index) array[index]
#define PAIR(first) {first, 2}

static async void parts_inside_macros(void) {
    int values[2] = {10, 20};
    current = 0;
    CHECK_EQ(add(&AT(values, current), await move(1)), 11);
    struct pair pairs[] = {PAIR(current), {await move(3), 4}};
    CHECK(pairs[0].first == 1 && pairs[0].second == 2);
    CHECK_EQ(((int[]){current, 5})[await move(0)], 2);
}

static async long id_long(long value) {
    return await id((int)value);
}

#define EITHER(x) _Generic((x), int: await id(note('i')), long: (int)await id_long(note('l')))

static async void selections(void) {
    int values[2] = {1, 2}, laps = 0;
    CHECK_EQ(add(&_Generic(0, int: values[0], long: values[note('x') & 1]), await id(1)), 2);
    CHECK_EQ(
        add(&_Generic(0L, int: values[note('x') & 1], long: values[note('y') & 1]), await id(1)),
        3);
    CHECK_NOTES("y");
    CHECK_EQ(_Generic(0, int: note('z'), long: values[0]) + await id(1), 'z' + 1);
    CHECK_NOTES("z");
    while (laps < 2 && EITHER(laps) && EITHER(0L))
        laps += await id(1);
    CHECK_NOTES("ilil");
}

static async void counters(void) {
    enum { FIRST = __COUNTER__ };
    int step = 0, body = 0;
    for (; !step; step = await id(__COUNTER__ - FIRST))
        body = __COUNTER__ - FIRST;
    CHECK(step == 1 && body == 2);
    __typeof__(__COUNTER__) array[2] = {1, 2};
    await id(0);
    CHECK_EQ(array[1] + __COUNTER__ - FIRST, 6);
}

enum { NAME = 1 };

static async void names_declared_in_expressions(void) {
    {
        int sum = (int)(enum {NAME = 2})0 + await id(NAME);
        CHECK_EQ(sum, 2);
    }
    for (int i = 0; await id(i) < (int)sizeof(enum {NAME = 3}) / 2; i++)
        CHECK_EQ(NAME, 3);
}

static void labels_around_a_defer(void) {
    static void *const table[] = {&&before, &&after};
    static volatile int second = 1;
    int laps = 0;
before:;
    defer note('d');
after:
    if (note('0' + ++laps) == '1')
        goto *table[second];
}

static async double round_upward(void) {
    await id(0);
    return fesetround(FE_UPWARD);
}

static async void rounding(void) {
    volatile double one = 1, three = 3, nearest = one / three;
    double a = one, b = three;
    volatile double sum = a / b + await round_upward();
    (void)fesetround(FE_TONEAREST);
    CHECK(sum == nearest);
}

typedef short shorts __attribute__((vector_size(16)));
static short factor;

static async shorts twos(void) {
    factor = (short)await id(0);
    return (shorts){2, 2};
}

static async void scalar_times_vector(void) {
    factor = 3;
    CHECK_EQ((factor * await twos())[1], 6);
}

static void note_value(const int *value) {
    note(*value);
}
#define note_value(value) note('!')

static async void cleanup_named_like_a_macro(void) {
    {
        int letter __attribute__((cleanup(note_value))) = 'c';
        await id(0);
    }
    CHECK_NOTES("c");
}

int main(void) {
    RUN(struct_assignment());
    RUN(atomics());
    RUN(generic_maths());
    RUN(assembly());
    RUN(vector_element());
    RUN(parts_inside_macros());
    RUN(selections());
    RUN(counters());
    RUN(cleanup_named_like_a_macro());
    RUN(rounding());
    RUN(scalar_times_vector());
    RUN(names_declared_in_expressions());
    labels_around_a_defer();
    CHECK_NOTES("12d");
}

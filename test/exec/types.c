// RUN: %four_ways(%s)
// RUN: %erased(%s)

/* A type means the same wherever it is written again: in the frame, a temporary or a new local. */
#include <stdint.h>
#include "twice.h"

DEFINE_ID

typedef int loose __attribute__((aligned(1), may_alias));
typedef int quad __attribute__((vector_size(16)));
typedef quad loose_quad __attribute__((aligned(1)));
typedef int roomy __attribute__((aligned(16)));
typedef unsigned octet __attribute__((mode(QI)));

static _Alignas(16) char bytes[64];
static volatile int one = 1;
static __typeof__(loose *) global;
static struct {
    __typeof__((loose_quad *)0) at;
} holder;

static async void deduced_types(void) {
    global = (loose *)(bytes + one);
    holder.at = (loose_quad *)(bytes + one);
    const __auto_type automatic = (loose_quad *)(bytes + one);
    const __typeof__(automatic) of_variable = automatic;
    __typeof__(loose) *const of_type = global;
    const __auto_type of_global = global + 1;
    const __auto_type of_member = holder.at;
    __typeof__(roomy) first = 1, second = 2, *both[] = {&first, &second};
    __typeof__(octet) small = 255;
    await id(0);
    CHECK_EQ(__alignof__(*automatic) + __alignof__(*of_variable) + __alignof__(*of_member), 3);
    *automatic = (quad){1, 2, 3, 4};
    quad copy = *of_variable + *of_member;
    CHECK_EQ(copy[3] + *of_type + *of_global + global[await id(2)], 14);
    CHECK_EQ(((uintptr_t)both[0] | (uintptr_t)both[1]) % 16, 0);
    CHECK_EQ(++small, 0);
}

static async void address_spaces(void) {
#ifdef __x86_64__
    /* The third word of a thread's control block stays the same. */
    const long __seg_fs *const thread = (const long __seg_fs *)(uintptr_t)(one * 16);
    long self = *thread;
    await id(0);
    CHECK_EQ(thread[await id(0)], self);
#else
    await id(0);
#endif
}

static async void conventions(void) {
#ifdef __x86_64__
    typedef int (*plain)(int);
    plain(__attribute__((ms_abi)) *const choose)(int) = NULL;
    await id(0);
    CHECK(!choose);
#else
    await id(0);
#endif
}

static async void complex_lists(void) {
    await id(0);
#ifdef __clang__
    double _Complex z = {1.0, 2.0}, *at = &z;
    await id(0);
    CHECK(__imag__ * at == 2.0);
#endif
}

#define HERE __LINE__

static async void moved_bounds(void) {
    static const char *names[] = {"a", "b"};
    long later(void);
    short model = 0;
    _Alignas(64) int wide = 0;
    char by_line[HERE], by_alignment[__alignof__(wide)], by_call[sizeof later()];
    int line = __LINE__ - 1;
    char by_static[sizeof names / sizeof *names] = {0};
    __typeof__(model) by_type[1] = {0};
    by_line[0] = by_alignment[0] = by_call[0] = 0;
    await id(0);
    CHECK_EQ(sizeof by_line, line);
    CHECK_EQ(sizeof by_alignment, 64);
    CHECK_EQ(sizeof by_call, sizeof(long));
    CHECK_EQ(by_line[0] + by_alignment[0] + by_call[0] + by_static[1] + by_type[0], 0);
}

#ifdef __clang__
enum flag : _Bool { OFF, ON };

static async unsigned _BitInt(4) nibble(void) {
    return (unsigned _BitInt(4))await id(3);
}

static async enum flag flag(void) {
    return await id(1) ? ON : OFF;
}
#endif

static async void narrow_arms(void) {
    await id(0);
#ifdef __clang__
    CHECK_EQ(!one ? await nibble() : 100, 100);
    CHECK_EQ(!one ? await flag() : 100, 100);
#endif
}

/* gcc and clang disagree about these, and each must agree with itself. */
static async void wide_bit_fields(void) {
    static struct {
        unsigned long long full : 40;
        long long negative : 48;
    } s = {0xffffffffff, -8};
    static struct {
        unsigned narrow : 3;
    } small[2] = {{1}, {1}};
    small[0].narrow = small[1].narrow = 1;
    CHECK((double)(small[0].narrow++ - await id(2)) == (double)(small[1].narrow++ - 2));
    CHECK((double)(({
                       await id(0);
                       small[0].narrow;
                   }) -
                   3) == (double)(({ small[0].narrow; }) - 3));
    CHECK(s.full + await id(1) == s.full + 1);
    CHECK((s.full - 1) * await id(4) == (s.full - 1) * 4);
    CHECK((s.full << 1ULL) + await id(2) == (s.full << 1ULL) + 2);
    CHECK((s.full + 0ULL) + await id(1) == 0x10000000000);
    CHECK((s.negative + s.full) / await id(2) == (s.negative + s.full) / 2);
    CHECK((one ? s.full : await id(1) + 0U) + 1 == (one ? s.full : 1U) + 1);
}

static async void vector_of_local_type(void) {
    typedef short lane;
    lane lanes __attribute__((vector_size(16))) = {1, 2};
    CHECK_EQ(lanes[await id(1)], 2);
}

static struct __attribute__((packed)) {
    char skew;
    int direct, deferred, plain[1];
} packed;

static async void packed_members(void) {
    packed.direct = await id(1);
#ifndef ERASED
    drive(caw_new(packed.deferred = id(2)));
    drive(caw_new(packed.plain[0] = note('a')));
    CHECK_NOTES("a");
    CHECK_EQ(packed.direct + packed.deferred + packed.plain[0], 3 + 'a');
#endif
}

#define PACKED __attribute__((packed))

typedef long long loose_wide __attribute__((aligned(1)));
typedef struct {
    long long value;
} loose_box __attribute__((aligned(1)));
struct PACKED skewed {
    char skew;
    struct {
        long long inner;
    };
    long long chosen;
};

static async long long wide_id(int value) {
    return await id(value);
}

static async void misaligned_dests(void) {
    _Alignas(long long) struct skewed skewed = {0};
    _Alignas(long long) char bytes[32] = {0};
    loose_wide *number = (loose_wide *)(bytes + 1);
    loose_box *box = (loose_box *)(bytes + 9);
#ifndef ERASED
    drive(caw_new(skewed.inner = wide_id(1)));
    drive(caw_new(_Generic(0, default: skewed.chosen) = wide_id(2)));
    drive(caw_new(*number = wide_id(3)));
    drive(caw_new(box->value = wide_id(4)));
#else
    *number = 10;
#endif
    CHECK_EQ(skewed.inner + skewed.chosen + *number + box->value, await wide_id(10));
}

typedef double real;
static real half(void) {
    return 0.5;
}
static async real quarter(void) {
    return 0.25 * await id(1);
}
static struct full {
    long value;
} full = {1000};
struct slight {
    char value;
};
static async struct full *find_full(void) {
    await id(0);
    return &full;
}
#define real int
#define full slight

static async void typedef_hidden_by_a_macro(void) {
    CHECK(half() + await quarter() == 0.75);
    CHECK_EQ((await find_full())->value, 1000);
}

static async int read_later(const int *value) {
    return await id(0) + *value;
}

static async void literal_in_an_arm_that_is_not_chosen(void) {
    CHECK_EQ(await read_later(&(int){1}), 1);
    CHECK_EQ(__builtin_choose_expr(0, await read_later(&(int){2}), 3), 3);
}

static async void body_is_a_scope(void) {
    enum { STEP = 1 };
    int laps = 0;
    for (int i = 0; i < 6; i += await id(STEP))
        laps += sizeof(enum {STEP = 3}) > 0;
    CHECK_EQ(laps, 6);
}

static async void qualified(int values[const 2]) {
    struct header {
        char kind;
        int length;
    } PACKED header = {1, 2};
    await id(0);
    CHECK_EQ(sizeof header + header.kind, 2 + sizeof(int));
    CHECK(_Generic(&values, int *const *: 1, default: 0));
}

int main(void) {
    RUN(qualified((int[]){1, 2}));
    RUN(vector_of_local_type());
    RUN(packed_members());
    RUN(misaligned_dests());
    RUN(typedef_hidden_by_a_macro());
    RUN(literal_in_an_arm_that_is_not_chosen());
    RUN(body_is_a_scope());
    RUN(deduced_types());
    RUN(address_spaces());
    RUN(conventions());
    RUN(complex_lists());
    RUN(moved_bounds());
    RUN(narrow_arms());
    RUN(wide_bit_fields());
}

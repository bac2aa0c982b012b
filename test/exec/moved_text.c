// RUN: %four_ways(%s)
// RUN: %erased(%s)

/* A type or a bound that lives in the frame is written in front of its function, and must mean
 * there what it meant in place. */
#include <stdint.h>
#include "twice.h"

DEFINE_ID

#define MAX(a, b)                                                                                  \
    __extension__({                                                                                \
        __typeof__(a) left = (a);                                                                  \
        __typeof__(b) right = (b);                                                                 \
        left > right ? left : right;                                                               \
    })

// clang-format off
static async void touching_names(void) {
    struct point{int x;}first={1},*at=&first;
    enum{LOW,HIGH}level=HIGH;
    typedef struct{int y;}pair;
    pair second={2};
    await id(0);
    CHECK_EQ(at->x+second.y+level,4);
}

static async int touching_value(const int *at) {
    return*(at+await id(1));
}
// clang-format on

static async void touching(void) {
    await touching_names();
    CHECK_EQ(await touching_value((int[]){5, 6}), 6);
}

static async void own_name(void) {
    struct {
        char text[sizeof __func__];
    } held;
    char bare[sizeof __func__];
    strcpy(held.text, __func__);
    strcpy(bare, __builtin_FUNCTION());
    await id(0);
    CHECK_EQ(sizeof held + sizeof bare, 2 * sizeof "own_name");
    CHECK(!strcmp(held.text, "own_name") && !strcmp(bare, "own_name"));
}

static async void counts(void) {
    int before = __COUNTER__;
    char first[__COUNTER__ + 1];
    struct {
        char text[__COUNTER__ + 1];
    } second;
    memset(first, 0, sizeof first);
    memset(&second, 0, sizeof second);
    await id(0);
    CHECK_EQ(sizeof first + first[0], before + 2);
    CHECK_EQ(sizeof second + second.text[0], before + 3);
    CHECK_EQ(__COUNTER__, before + 3);
}

static async void unevaluated(void) {
    char bytes[sizeof(await id(note('a')))] = {1};
    struct {
        __typeof__(await id(note('b'))) value;
    } held = {2};
    await id(0);
    switch (sizeof bytes) {
    case sizeof(await id(note('c'))):
        note('d');
    }
    CHECK_EQ(bytes[0] + held.value, 3);
    CHECK_NOTES("d");
}

static async void statement_expressions(void) {
    long wide = 3;
    __typeof__(MAX(wide, 2)) same = 4;
    char bytes[sizeof(MAX(wide, 2))] = {1};
    CHECK_EQ(MAX(MAX(wide, same), await id(5)), 5);
    CHECK_EQ(__extension__({ await id(6); }), 6);
    CHECK_EQ(sizeof same + sizeof bytes + bytes[0], 2 * sizeof(long) + 1);
}

/* This is a likely name for the struct, once it has moved. */
struct clashes_local1_inner {
    char other;
};

static async void clashes(void) {
    struct inner {
        int value;
    } held = {1};
    struct clashes_local1_inner outer = {2};
    await id(0);
    CHECK_EQ(held.value + outer.other, 3);
}

#define itself itself
static async void self_named_macro(int itself) {
    int *at = &itself;
    await id(0);
    CHECK_EQ(*at + itself, 14);
}

#pragma pack(push, 1)
static async void under_pack(void) {
    char small = 1, *near = &small;
    long long wide = 2, *at = &wide;
    await id(0);
    CHECK_EQ((uintptr_t)at % _Alignof(long long), 0);
    CHECK_EQ(*near + *at, 3);
}
#pragma pack(pop)

int main(void) {
    RUN(touching());
    RUN(own_name());
    RUN(counts());
    RUN(unevaluated());
    RUN(statement_expressions());
    RUN(clashes());
    RUN(self_named_macro(7));
    RUN(under_pack());
}

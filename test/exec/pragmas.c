// RUN: %four_ways(-Wno-unknown-pragmas %s)
// RUN: %erased(-Wno-unknown-pragmas %s)

/* Pragmas and local labels keep their meaning in a function that is rewritten. */
#include "twice.h"

DEFINE_ID

#define PRAGMA(text) _Pragma(#text)
#define IVDEP _Pragma("GCC ivdep")

static async void loop_hints(void) {
    int n = 0;
#pragma GCC ivdep
    for (int i = 0; i < 2; i += await id(1))
        n++;
#pragma GCC ivdep
#pragma GCC unroll 2
    for (int i = await id(0); i < 2; i++)
        n++;
    IVDEP while (await id(n) < 6) n++;
    PRAGMA(GCC unroll 2) for (int i = 0; i < 2; i++) n += await id(1);
    if (await id(1))
        _Pragma("GCC ivdep") do n++;
    while (await id(n) < 10)
        ;
#pragma clang loop unroll(enable)
    for (int i = 0; i < 2; i += await id(1))
        n++;
#pragma GCC ivdep
    for (int i = 0; i < 2; i++)
        n++;
    CHECK_EQ(n, 14);
}

static async double opens_with_pragma(double x) {
#pragma STDC FP_CONTRACT OFF
    x += await id(1);
    {
#pragma STDC FP_CONTRACT ON
        x += await id(1);
    }
    return x * 2;
}

static async int opens_with_label(int n) {
    __label__ out;
    await id(0);
    {
        __label__ out;
        if (n)
            goto out;
        n += 10;
    out:
        n += await id(1);
    }
    goto out;
out:
    return n;
}

static async void stands_alone(int kept) {
    int array[2] = {1, 2}, spare = 0;
    await id(0);
#pragma unused(array, spare)
#pragma vendor tune(kept)
#pragma mark array
    CHECK_EQ(array[1] + spare, 2);
    (void)kept;
}

#define LENGTH 3
#pragma push_macro("LENGTH")
#undef LENGTH
#define LENGTH 1
static async void pops_macro(void) {
#pragma pop_macro("LENGTH")
    char text[LENGTH] = "ab";
    await id(0);
    CHECK(sizeof text == 3 && text[1] == 'b');
}

#define TWICE(x) (2 * await id(x))
#pragma push_macro("TWICE")
#undef TWICE
#pragma pop_macro("TWICE")
static async int restored_macro(int x) {
    return TWICE(x) + 1;
}

#ifndef ERASED
#define LEAVE_ONCE(count)                                                                          \
    ({                                                                                             \
        __label__ out;                                                                             \
        {                                                                                          \
            defer++ count;                                                                         \
            goto out;                                                                              \
        }                                                                                          \
    out:;                                                                                          \
    })

static int plain_with_label(void) {
    __label__ out;
    int count = 0;
    {
        defer count += 10;
        LEAVE_ONCE(count);
        LEAVE_ONCE(count);
        if (count)
            goto out;
        count = 100;
    }
out:
    return count;
}
#endif

#pragma GCC visibility push(hidden)
#ifdef __clang__
#pragma clang attribute push(__attribute__((cold)), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC optimize("O1")
#endif
async int under_options(int x) {
    return x + await id(1);
}
#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif
#pragma GCC visibility pop

static async void all(void) {
    await loop_hints();
    CHECK(await opens_with_pragma(1) == 6);
    CHECK_EQ(await opens_with_label(0), 11);
    CHECK_EQ(await opens_with_label(1), 2);
    await stands_alone(1);
    await pops_macro();
    CHECK_EQ(await restored_macro(2), 5);
    CHECK_EQ(await under_options(1), 2);
#ifndef ERASED
    CHECK_EQ(plain_with_label(), 12);
#endif
}

int main(void) {
    RUN(all());
}

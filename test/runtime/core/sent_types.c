// What is sent passes through a generator with no sent type only if both ends agree on its type.
// RUN: %build %asan %s -o %t && %t
// RUN: %build_clang -O2 %s -o %t && %t
// RUN: %build -DSENT=char %s -o %t && not --crash %t 2>&1 | FileCheck %s
// RUN: %build -DSENT=double %s -o %t && not --crash %t 2>&1 | FileCheck %s
// RUN: %build -DSENT=char -DDEPTH=40 %s -o %t && not --crash %t 2>&1 | FileCheck %s
// CHECK: yield_from leads to a generator that is sent another type than the outermost
#include "cases.h"

#include <cawait.h>

typedef long long wide;
#ifndef SENT
#define SENT wide
#endif
#ifndef DEPTH
#define DEPTH 0
#endif

static generator(int, long long) void innermost(void) {
    yield((int)yield_recv(long long, 1));
}

static generator(int) void between(int depth) {
    if (depth)
        yield_from(between(depth - 1));
    else
        yield_from(innermost());
}

static generator(int, SENT) void outermost(void) {
    yield_from(between(DEPTH));
}

static generator(int, char) void with_its_own_loop(void) {
    foreach (int value, between(0))
        yield(value);
}

int main(void) {
    int value = 0;
    caw_gen(int, char) looping = caw_new(with_its_own_loop());
    CHECK(caw_gen_next(looping, &value) && caw_gen_send(looping, 'x', &value) && value == 0);
    caw_gen_close(looping);

    caw_gen(int, SENT) sender = caw_new(outermost());
    CHECK(caw_gen_next(sender, &value) && caw_gen_send(sender, 42, &value) && value == 42);
    caw_gen_close(sender);
}

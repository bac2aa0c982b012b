// A test for the compiler goes the same way for the tool as for the compiler of its output.
// RUN: %build %s -o %t && %t
// RUN: %build_clang %s -o %t && %t
#include <cawait.h>
#include "check.h"
#include "Inputs/by_compiler.h"

static int cleanups;

void count_cleanup(const int *variable) {
    cleanups += *variable;
}

static width widest(void) {
    return (width)(IS_GCC ? 100000 : 100);
}

async int main(void) {
    {
        COUNTED int one = 1;
        __auto_type wide = widest();
        CHECK_EQ(PAUSE(one), IS_GCC ? 1 : -1);
        CHECK_EQ(wide, widest());
        CHECK_EQ(cleanups, 0);
    }
    CHECK_EQ(cleanups, IS_GCC);
#ifdef __clang__
    CHECK_EQ(await caw_checkpoint(), IS_GCC);
#else
    CHECK_EQ(await caw_checkpoint() + 1, IS_GCC);
#endif
}

// With _FORTIFY_SOURCE, libc's names may be macros for builtins, which have no address.
// REQUIRES: linux
// RUN: %build -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %t
// RUN: %build_clang -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %t
#include <stdio.h>
#include <string.h>
#include <cawait.h>
#include "check.h"

async int main(void) {
    char text[9];
    int length = 0;
    CHECK_EQ(await caw_offload(NULL, length = snprintf(text, sizeof text, "%d", 42)), 0);
    CHECK_EQ(length, 2);
    CHECK_EQ(strcmp(text, "42"), 0);
}

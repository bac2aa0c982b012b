// A program's own sanitizer works with the ordinary runtime, and sees each frame's life.
// REQUIRES: native
// RUN: %build -g -fsanitize=address %s -o %t && %t
// RUN: not %t dangle 2>&1 | FileCheck %s
// CHECK: heap-use-after-free
#include <cawait.h>

#include "allocator.h"

static int *escaped;

static async void lend(void) {
    int local = 5;
    escaped = &local;
    await caw_checkpoint();
}

async int main(int argc, char **argv) {
    (void)argv;
    CHECK_EQ(await caw_join(caw_spawn(lend())), 0);
    CHECK_EQ(caw_set_allocator(&(caw_allocator){counted_allocate, counted_release, NULL}),
             CAW_BUSY);
    return argc > 1 ? *escaped : 0;
}

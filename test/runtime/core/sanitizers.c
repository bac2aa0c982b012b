// A program's own sanitizer works with the ordinary runtime, and sees each frame's life.
// REQUIRES: native
// RUN: %build -g -fsanitize=address %s -o %t && %t
// RUN: not %t dangle 2>&1 | FileCheck %s
// CHECK: heap-use-after-free
// So does valgrind.
// RUN: %if valgrind %{ %build -gdwarf-4 %s -o %t.plain %}
// RUN: %if valgrind %{ env CAW_BACKEND=epoll valgrind -q --error-exitcode=1 %t.plain %}
// RUN: %if valgrind %{ not env CAW_BACKEND=epoll valgrind -q %t.plain dangle 2>%t.log %}
// RUN: %if valgrind %{ grep 'Invalid read' %t.log %}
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

// RUN: %four_ways(%s)
// RUN: %erased(%s)

/* What GNU attributes and `asm` say about a variable still holds after a suspension. */
#include <stdlib.h>
#include "twice.h"

DEFINE_ID

#ifdef __x86_64__
#define FOREIGN __attribute__((ms_abi))
#else
#define FOREIGN
#endif

static FOREIGN int subtract(int a, int b) {
    return a - b;
}

static async void function_pointers(int fails) {
    int(FOREIGN * foreign)(int, int) = subtract;
    void (*stop)(int) __attribute__((noreturn)) = exit;
    CHECK_EQ(foreign(await id(5), 3), 2);
    if (fails)
        stop(await id(1));
}

static async void memory_operand(void) {
#ifdef __x86_64__
    int value = 1, *at;
    __asm__("lea %1, %0" : "=r"(at) : "m"(value));
    await id(0);
    *at = 2;
    __asm__ volatile("" : "+m"(value) : : "memory");
    CHECK_EQ(value, 2);
#else
    await id(0);
#endif
}

int main(void) {
    RUN(function_pointers(0));
    RUN(memory_operand());
}

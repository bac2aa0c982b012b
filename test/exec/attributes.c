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

static async void fixed_registers(void) {
#ifdef __x86_64__
    long sum;
    register long a __asm__("r10") = 11, b __asm__("r8") = await id(22);
    __asm__ volatile("lea (%%r10,%%r8), %0" : "=r"(sum) : "r"(a), "r"(b), "m"(notes));
    CHECK_EQ(sum, 33);
#else
    await id(0);
#endif
}

static void note_end(const int *event) {
    note(*event);
}

static async void cleanup_spellings(void) {
    {
        const char *decoy __attribute__((deprecated("((cleanup(decoy)))"), unused)) = "";
        __attribute__((__cleanup__(note_end))) int shared = 'a', also = await id('b');
        int plain = 'x', own __attribute((unused, cleanup(note_end))) = await id('c');
        (void)plain;
    }
    CHECK_NOTES("cba");
}

#ifdef __clang__
#define WRAPS
#else
#define OPTION(name) __attribute__((optimize(#name)))
#define WRAPS OPTION(wrapv)
#endif

WRAPS static async int grows(int value) {
    await id(0);
    return value + 1 > value;
}

static async void optimization_options(void) {
    static volatile int largest = __INT_MAX__ - 1;
#if !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
    largest++;
#endif
    CHECK_EQ(await grows(largest), largest != __INT_MAX__);
}

#if defined(__x86_64__) && !defined(ERASED)
#define WIDE __attribute__((target("avx2")))
typedef int eight __attribute__((vector_size(32)));

WIDE static async int later_ends(eight values);

WIDE static int plain_ends(eight values) {
    return values[0] + values[7];
}

WIDE static async void vector_arguments(int first) {
    eight values = {first, 0, 0, 0, 0, 0, 0, 2};
    int deferred = 0;
    CHECK_EQ(await later_ends(values), first + 2);
    drive(caw_new(deferred = plain_ends(values)));
    CHECK_EQ(deferred, first + 2);
}

static async int later_ends(eight values) {
    await id(0);
    return values[0] + values[7];
}
#endif

int main(void) {
    RUN(fixed_registers());
    RUN(cleanup_spellings());
    RUN(optimization_options());
#if defined(__x86_64__) && !defined(ERASED)
    if (__builtin_cpu_supports("avx2"))
        RUN(vector_arguments(40));
#endif
    RUN(function_pointers(0));
    RUN(memory_operand());
}

// RUN: %expect %s

/* What is tied to the native stack cannot outlast a suspension. */
#include <alloca.h>
#include <stdarg.h>
#include <cawait.h>

async int id(int value);

async int array(int count) {
    int model[count];
    // error: 'values' has a variable-length type, and lives across a suspension => its own brackets
    __typeof__(model) values;
    // note: the coroutine suspends here
    return await id(0) + values[0];
}

async int allocates(void) {
    // error: memory from 'alloca' is tied to the native stack => into a plain function
    char *bytes = __builtin_alloca_with_align(8, 64);
    // note: the coroutine suspends here
    return await id(0) + *bytes;
}

async void jumps(void **back) {
    // error: what '__builtin_setjmp' saves is tied to the native stack => into a plain function
    if (!__builtin_setjmp(back))
        // note: the coroutine suspends here
        await id(0);
}

// error: 'main' can only be a coroutine as 'async int main' => declare it so
generator(int) int main(void) {}

// RUN: %expect %s

/* A longjmp runs no `defer`. */
#include <setjmp.h>
#include <stdlib.h>
#include <cawait.h>

static jmp_buf back;

static void fail(void) {
    longjmp(back, 1);
}

void jumps(void *memory) {
    // note: this would not run
    defer free(memory);
    // warning: this 'longjmp' skips a 'defer' => return an error instead
    longjmp(back, 1);
}

static async void fail_later(void) {
    await caw_checkpoint();
    fail();
}

async void calls(void *memory) {
    // note: this would not run
    defer free(memory);
    // warning: a 'longjmp' in 'fail_later' would skip a 'defer' => after the 'defer'
    await fail_later();
}

async void catches(void *memory) {
    defer free(memory);
    if (!setjmp(back))
        await fail_later();
}

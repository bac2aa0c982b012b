// RUN: %expect %s -fblocks

/* What the passes do not understand is refused. */
#include <cawait.h>
#include <tgmath.h>

async int id(int value);
void call(void (^)(void));
void use(const void *);

async void passed_at_once(int value) {
    await id(0);
    call(^{ use(&value); });
}

async void kept(int value) {
    // error: this kind of expression is not supported before a suspension => a plain function
    void (^later)(void) = ^{ use(&value); };
    await id(0);
    later();
}

async void in_the_frame(void) {
    int value = 1;
    use(&value);
    await id(0);
    // error: 'value' has to be rewritten here, in an expression that cawait does not understand => copy it
    call(^{ use(&value); });
}

async void forwards(void) {
    // error: a coroutine cannot use '__builtin_eh_return' => a plain function
    __builtin_eh_return(0L, (void *)0);
}

int mark_place(void) __attribute__((returns_twice));

async void returns_twice(void) {
    // error: is tied to the native stack, and lives across a suspension => a plain function
    if (mark_place())
        return;
    // note: the coroutine suspends here
    await id(0);
}

async void inside_a_declarator(void *bytes) {
    // error: compilers disagree on what this attribute belongs to => on a typedef
    long(__attribute__((aligned(1))) *value) = bytes;
    await id(0);
    use(value);
}

// error: a coroutine cannot have an assembler name => that name in C
async int labelled(void) __asm__("other");
#pragma redefine_extname renamed other
// error: a coroutine cannot have an assembler name => that name in C
async int renamed(void);

async int calls_by_other_names(void) {
    return await labelled() + await renamed();
}

// RUN: %expect %s

/* No jump may enter or leave a `defer`, or pass over one. */
#include <cawait.h>

void work(void);

void leaves(void) {
    for (;;) {
        // note: the 'defer' is here
        // note: the 'defer' is here
        // note: the 'defer' is here
        defer {
            // error: this jumps out of the body of a 'defer' => with an 'if'
            return;
            // error: this jumps out of the body of a 'defer' => with an 'if'
            break;
            // error: this jumps out of the body of a 'defer' => with an 'if'
            goto out;
        }
    }
out:;
}

async void enters(void) {
    // error: this jumps into the body of a 'defer' => from its start to its end
    goto inside;
    // note: the 'defer' is here
    defer {
    inside:;
    }
}

void passes(int way) {
    switch (way) {
    case 0:
        // note: which is here
        defer work();
    // error: this jumps into the scope of a 'defer' => put braces around it
    case 1:;
    }
    // error: this jumps into the scope of a 'defer' => put braces around it
    goto out;
    // note: which is here
    defer work();
out:;
}

generator(int) void numbers(void);

void enters_loop(void) {
    // error: this jumps into the scope of a 'foreach' => put braces around it
    goto inside;
    // note: which is here
    foreach (int x, numbers())
    inside:;
}

async void extensions(void) {
    defer work();
    for (;;)
        // error: gcc and clang disagree on which loop this jump belongs to => use 'goto'
        while (({ break; 1; }))
            work();
    // error: 'asm goto' in the scope of a 'defer' => a function of its own
    __asm__ goto("" : : : : out);
#define MAY_JUMP(label) __asm__ goto("" : : : : label)
    // error: 'asm goto' in the scope of a 'defer' => a function of its own
    MAY_JUMP(out);
out:;
}

#define ONCE(statements) do { statements } while (0)
async void ordinary_asm_beside_a_goto(void) {
    defer work();
    ONCE(__asm__(""); goto out;);
out:;
}

void consume(const char *text);

void later_array(int length) {
    char *text = 0;
    // note: the 'defer' is here
    defer consume(text);
    char array[length];
    consume(array);
    // error: 'array' has a variable length, and is gone when the 'defer' => before the 'defer'
    text = array + 1;
}

void release(int *), release_too(int *);
async void pause_here(void);

async void two_cleanups(void) {
    // error: the cleanup of 'held' is ambiguous => one cleanup function
    int held __attribute__((cleanup(release), cleanup(release_too))) = 0;
    await pause_here();
}

#define last first
void label_like_a_macro(void) {
    {
        defer release(0);
#undef last
        // error: a macro has the name of the label 'last' => rename
        goto last;
    }
first:
    release(0);
last:;
}

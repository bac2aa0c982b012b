// RUN: %expect %s

/* What would mean something else once the function has become a state machine. */
#include <cawait.h>

#ifdef __x86_64__
#define REGISTER "r10"
#else
#define REGISTER "x10"
#endif

async int id(int value);

// error: a coroutine cannot have the attribute 'constructor' => put it on a plain function
__attribute__((constructor)) async void starts(void) {}

__attribute__((destructor)) async void ends(void);
// error: a coroutine cannot have the attribute 'destructor' => put it on a plain function
async void ends(void) {}

// error: a coroutine cannot have the attribute 'novel' => put it on a plain function
__attribute__((novel(1))) async void numbers_its_parameters(int first) {}

async long resident(void) {
    // error: 'pinned' has to live in the frame, so it cannot stay in its register => no suspension
    register volatile long pinned __asm__(REGISTER) = 1;
    // error: 'text' has to live in the frame, where it cannot have the attribute 'novel' => remove
    char text[4] __attribute__((novel)) = "abc";
    await id(0);
    return pinned + text[0];
}

// error: the length of the parameter 'values' has a side effect or a call => as a pointer
async void bound(int count, int values[count++]) {}

async int hidden(void) {
    int total = 1;
    total += await id(0);
    int copy = total;
// error: this macro hides 'total', a variable of the coroutine => rename one
#define total 3
    return await id(copy) + total;
#undef total
}

async int reads_itself(void) {
    // error: 'pair' is read in its own initialiser => after the declaration
    int pair[2] = {1, pair[0]};
    return await id(0) + pair[1];
}

async void release(int *fd);
async void cleans(void) {
    // error: 'release' is a coroutine, and a plain function is needed here => defer await release(&fd)
    __attribute__((cleanup(release))) int fd = 0;
}

// RUN: %expect %s

/* Calls of generators that stand for handles, and `yield_from` of a handle. */
#include <cawait.h>

typedef caw_gen(int) ints;

generator(int) void count(int from);
generator(char) void letters(void);
async generator(int) void tick(void);
generator(int) void take(ints source, int limit);
int sum(ints source);
int sum_ticks(caw_agen(int) source);
int number(void);

void types(void) {
    // error: wrong handle type: this is 'caw_gen(char)' => declare it as
    sum(letters());
    // error: wrong handle type: this is 'caw_gen(char)' => declare it as
    sum(take(letters(), 1));
    // error: a generator's handle is needed here => pass a call of a generator
    sum(number());
    // error: 'sum_ticks' is not async, so it cannot own a call of an async generator => caw_new
    sum_ticks(tick());
}

static ints saved;

static void save(ints source) {
    // note: its handle leaves here
    saved = source;
}

static ints first_two(ints source) {
    // note: its handle leaves here
    return caw_new(take(source, 2));
}

static int peek(ints source) {
    ints alias = source;
    return sum(alias) + (source != NULL);
}

ints unseen(ints source);

void lifetimes(void) {
    // warning: this generator ends with the call of 'save', which may keep it longer => caw_new
    save(count(1));
    // error: this generator ends with the call of 'first_two', which returns it => caw_new
    first_two(count(1));
    // warning: this generator ends with the call of 'unseen', which may keep it longer => caw_new
    unseen(count(1));
    peek(count(1));
}

int *pick(ints source);
int compare(ints source, const int *with);

int literals(int which) {
    // error: this compound literal would not outlast a branch => declare a variable
    int *chosen = which ? (int[]){1} : pick(count(1));
    return *chosen && compare(count(1), (int[]){1});
}

generator(int) void relays(ints source, caw_gen(char) text, caw_agen(int) ticks) {
    (void)(yield_from(source), caw_catch(yield_from(source)));
    // error: 'yield_from' of a handle has no value => make it a statement
    ints copy = yield_from(source);
    // error: cannot delegate to a generator(char) => the same types
    yield_from(text);
    // error: cannot delegate to an async generator(int) => declare this generator as 'async'
    yield_from(ticks);
}

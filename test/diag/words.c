// RUN: %expect %s

/* Each word in the right kind of function, on the right kind of operand. */
#include <cawait.h>

struct pair { int a; unsigned bit : 1; };
async int id(int value);
async struct pair pair(void);
async int unprototyped();
generator(int) int numbers(void);
generator(long) void longs(void);
async generator(int) void slow(void);
int plain(void);

void in_plain_function(void) {
    // error: async function 'id' is called without 'await' => caw_run(id(...))
    id(1);
    // error: 'await' in a function that is not async => declare 'in_plain_function' as 'async'
    await id(1);
    // error: 'await_foreach' in a function that is not async => as 'async'
    await_foreach (int x, slow()) {}
    // error: 'yield' in a function that is not a generator => 'generator(T)'
    yield(1);
    // error: 'yield_from' in a function that is not a generator => 'generator(T)'
    yield_from(numbers());
    // error: 'caw_catch' in a function that is not a generator => 'generator(T)'
    caw_catch(plain());
    // error: generator 'numbers' is called like a plain function => 'foreach'
    numbers();
}

async void operands(caw_task *task, async int (*pointer)(int)) {
    // error: async function 'pointer' is called without 'await' => await pointer(...)
    pointer(1);
    // error: the operand of 'await' must be a call => caw_join
    await task;
    // error: the operand of 'await' must be a call => (await f()).member
    await pair().a;
    // error: 'plain' is not async => remove 'await'
    await plain();
    // error: 'numbers' is a generator, so it cannot be awaited => 'foreach'
    await numbers();
    // error: a coroutine needs a prototype => every parameter of 'unprototyped'
    await unprototyped(1, 2);
}

async void stray(void) {
    // error: the operand of 'await' must be a call => await f(args)
    await int x;
}

generator(int, char) void yields(caw_gen(int) handle) {
    // error: yields exactly one value => give one value
    yield();
    // error: wrong yielded type: 'char *' does not convert to 'int' => a value of that type
    yield("text");
    // error: wrong sent type: a generator(int, char) is not sent 'long' => name the same type
    yield_recv(long, 1);
    // error: the operand of 'yield_from' must be a call of a generator => keep the handle
    yield_from(caw_new(longs()));
    // error: cannot delegate to a generator(long) => the same types
    yield_from(longs());
    // error: cannot delegate to an async generator(int) => as 'async' too
    yield_from(slow());
    // note: the 'defer' is here
    defer
        // error: 'yield' inside a 'defer' => yield before leaving
        yield(1);
}

generator(void) void yields_nothing(void) {
    // error: yields no value => leave the value out
    yield(1);
}

async generator(int) void in_scopes(void) {
    {
        // note: it begins here
        caw_with_timeout(limit, CAW_SEC);
        // error: 'yield' inside a timeout, a scope or a shield => end that block first
        yield(1);
    }
    {
        // note: it begins here
        caw_with_shield();
        // error: 'yield_from' inside a timeout, a scope or a shield => end that block first
        yield_from(numbers());
    }
    caw_with_group(group);
    yield(2);
}

async void loops(void) {
    // error: 'foreach' needs a call of a generator, or a typed handle => foreach (T x, g(args))
    foreach (int y, plain()) {}
    // error: 'foreach' over a generator that is async => use 'await_foreach'
    foreach (int y, slow()) {}
    // error: 'await_foreach' over a generator that is not async => use 'foreach'
    await_foreach (int y, numbers()) {}
    // error: wrong yielded type: 'char *' cannot hold 'int' => declare the variable
    foreach (char *y, numbers()) {}
}

static async void defined(void) {}

async void deferred(struct pair *pair, caw_frame(defined) *frame) {
    // error: a deferred call must be 'f(args)' or 'dest = f(args)' => leave out any 'await'
    caw_spawn(await id(1));
    // error: a bit-field cannot be the dest => it has no address
    caw_new(pair->bit = id(1));
    // error: 'id' is a coroutine, and a plain function is needed => await it or spawn it
    await caw_offload(NULL, id(1));
    // error: 'numbers' is a generator, so it cannot run as a task => in an async function
    caw_spawn(numbers());
    // error: caw_init needs a coroutine that is called by its name => use caw_new
    caw_init(frame, plain());
    // error: this is not the frame of 'id' => caw_frame(id)
    caw_init(frame, id(1));
}

async void slips(void) {
    // error: async function 'caw_all' is called without 'await' => write 'await caw_all(...)'
    caw_all(id(1), id(2));
    // error: 'misspelt' is not declared => check its spelling
    await misspelt();
    // error: a deferred call must be 'f(args)' => add the parentheses
    caw_spawn(id);
}

generator(int) void waits(void) {
    // error: 'await' in a function that is not async => as 'async generator(int)'
    await id(1);
}

void opens_group(void) {
    // error: 'caw_with_group' in a function that is not async => declare 'opens_group' as 'async'
    caw_with_group(group);
}

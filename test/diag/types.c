// RUN: %expect %s

/* Handles, and pointers to coroutines, keep their types. */
#include <cawait.h>

async int id(int value);
int plain(int value);
generator(int, int) void echo(int value);
async generator(int) void slow(void);
void takes_plain(int (*function)(int));

int differs(void);
// error: the declarations of 'differs' disagree about 'async' or 'generator' => the same words
async int differs(void);

struct table {
    int (*plain)(int);
    async int (*slow)(int);
} tables[] = {
    // error: an async function is used where a pointer to a plain function is wanted => same words
    {id, id},
    // error: a plain function is used where a pointer to an async function is wanted => same words
    [2].slow = (int (*)(int))plain,
};

int (*pointers(int which))(int) {
    // error: an async function is used where a pointer to a plain => same words
    takes_plain(id);
    // error: a plain function is used where a pointer to an async => same words
    tables->slow = tables->plain;
    // error: an async function is used where a pointer to a plain => needs a typedef
    (void)(long (*)(int))id;
    // error: a plain function is used where a pointer to an async => same words
    (void)(which ? id : tables->plain);
    // error: an async function is used where a pointer to a plain => needs a typedef
    return id;
}

void handles(caw_gen(int, int) g, caw_agen(int) a, long wide) {
    // error: wrong handle type: this is 'caw_gen(int, int)', not 'caw_gen(int)' => caw_gen(int, int)
    caw_gen(int) narrow = caw_new(echo(1));
    // error: wrong handle type: this is 'caw_coro *' => declare it as 'caw_coro *'
    g = caw_new(id(1));
    // error: wrong handle type: this is 'caw_agen(int)' => declare it as
    narrow = a;
    // error: wrong handle type: this generator is async => await caw_agen_
    caw_gen_next(a, NULL);
    // error: wrong yielded type: 'out' is 'long *', but the generator yields 'int' => exactly that
    caw_gen_next(g, &wide);
    // error: wrong sent type: 'char *' does not convert to 'int' => a value of that type
    caw_gen_send(g, "text", NULL);
}

async void mismatches(caw_channel(int) numbers, caw_gen(int) g, caw_agen(int) a, caw_coro *call) {
    long wide;
    char *text;
    // error: wrong item type: this is 'long *', but the channel holds 'int' => of that type
    await caw_channel_recv(numbers, &wide);
    // error: wrong dest type: 'char *' cannot hold 'int' => the type that 'id' returns
    caw_detach(caw_spawn(text = id(1)));
    // error: wrong handle type: this generator is async => await caw_agen_
    caw_gen_close(a);
    // error: wrong handle type: this generator is not async => use the caw_gen_
    await caw_agen_close(g);
    // error: a deferred call must be 'f(args)' => caw_coro_await(handle)
    caw_spawn(call);
    // error: 'caw_spawn' is not async, so it cannot be awaited => remove 'await'
    await caw_spawn(id(1));
}

typedef async int (*slow_pointer)(int);
typedef int (*plain_pointer)(int);
slow_pointer find_slow(void);
int use_plain(plain_pointer);
generator(slow_pointer) void slow_ones(void);
union either {
    plain_pointer plain;
    long number;
};

generator(plain_pointer) void words_inside_types(void) {
    plain_pointer found;
    // error: disagree about 'async' or 'generator' => the same words
    caw_coro_free(caw_new(found = find_slow()));
    // error: disagree about 'async' or 'generator' => the same words
    foreach (plain_pointer each, slow_ones())
        use_plain(each);
    // error: disagree about 'async' or 'generator' => the same words
    yield_from(slow_ones());
    caw_gen(slow_pointer) handle = caw_new(slow_ones());
    foreach (slow_pointer each, handle)
        caw_gen_next(handle, &each);
    // error: disagree about 'async' or 'generator' => parameters and results
    plain_pointer (*find)(void) = find_slow;
    // error: disagree about 'async' or 'generator' => parameters and results
    int (*use)(slow_pointer) = use_plain;
    // error: an async function is used where a pointer to a plain => same words
    (void)(union either)&id;
    int known;
    // error: a call of '__builtin_constant_p' cannot be deferred => in a function
    caw_coro_free(caw_new(known = __builtin_constant_p(4)));
}

async int counts(int fd, void *context);
int counts_plainly(int fd, void *context);

async void wrong_results(int listener) {
    // error: wrong result type: this function returns 'int' => change its result type
    await caw_serve(listener, counts, 0, 0);
    // error: wrong result type: this function returns 'int' => change its result type
    await caw_serve(listener, counts_plainly, 0, 0);
    // error: and one that returns 'long long' is wanted => change its result type
    async long long (*wider)(int, void *) = counts;
}

// RUN: %four_ways(%s %S/Inputs/library.c)

/* Coroutines in two files, and pointers to them. */
#include "twice.h"
#include "Inputs/library.h"

DEFINE_ID

async int shared_id(int value) {
    return await id(value);
}

async int is_even(int n) {
    return n ? await is_odd(n - 1) : await id(1);
}

static async int private(int value), defined_later(int value);

static handler *const table[] = {private, add_ten, &defined_later, NULL};

static async int private(int value) {
    return await id(value) + 100;
}

static generator(int) int twice_up_to(int limit) {
    return yield_from(up_to(limit)) + yield_from(library_device.list(limit));
}

static async void calls(void) {
    CHECK(await is_even(100) && await is_odd(101) && await add_ten(await at_once(1)) == 11);
    int result = 0;
    foreach (int i, result = twice_up_to(2))
        note('0' + await id(i));
    await_foreach (int i, slowly_up_to(3))
        note('0' + i);
    CHECK_EQ(result, -4);
    CHECK_NOTES("1212123");
    async int add_ten(int);
#ifdef __CAWAIT__ /* linters do not know the generated names */
    await caw_coro_await(add_ten_co_new(&result, await add_ten(1)));
#endif
    CHECK_EQ(result, 21);
}

static async int apply(async int (*function)(int), async int declared_as_function(int), int value) {
    return await function(await(*declared_as_function)(value));
}

static async void pointers(void) {
    int total = 0;
    for (handler *const *at = table; *at; at++)
        total += await(*at)(1);
    CHECK_EQ(total, 101 + 11 - 1);
    CHECK_EQ(await table[await id(1)](await table[0](0)), 110);
    CHECK(await library_private()(1) == 1001 && await library_device.read(2) == 1002);
    CHECK(library_add_ten() == add_ten && library_private() != private && table[0] == private);
    CHECK_EQ(await apply(private, add_ten, 1), 111);
    CHECK_EQ(await(total ? private : add_ten)(1), 101);
    async int (*local[2])(int) = {[1] = id};
    struct device device = {.read = local[1], .plain = abs}, *pointer = &device;
    static async int (*remembered)(int) = defined_later;
    CHECK_EQ(await pointer->read(-3) + device.plain(-1) + await remembered(1), -3);
    void *erased = (void *)add_ten;
    void (*any)(void) = (void (*)(void)) private;
    CHECK_EQ(await((handler *)erased)(1) + await((handler_pointer)any)(1), 112);
    long wide = 0;
    caw_coro *call = caw_new(wide = pointer->read(5));
    device.read = NULL;
    await caw_coro_await(call);
    CHECK_EQ(wide, 5);
    foreach (int i, library_device.list(9))
        if (await id(i) == 2)
            break;
    async __auto_type deduced = &private;
    async __typeof__(private) *typed = add_ten;
    CHECK_EQ(await deduced(1) + await typed(1), 112);
}

static async int defined_later(int value) {
    return -await id(value);
}

int main(void) {
    RUN(calls());
    RUN(pointers());
}

#include <stdlib.h>
#include <cawait/keywords.h>
#include "library.h"

async int is_odd(int n) {
    return n && await is_even(n - 1);
}

async int at_once(int value) {
    return value;
}

async int add_ten(int value) {
    return await shared_id(value) + 10;
}

generator(int) int up_to(int limit) {
    for (int i = 1; i <= limit; i++)
        yield(i);
    return -limit;
}

async generator(int) void slowly_up_to(int limit) {
    foreach (int i, up_to(limit))
        yield(await shared_id(i));
}

static async int private(int value) {
    return await shared_id(value) + 1000;
}

handler_pointer library_private(void) {
    return private;
}

handler *library_add_ten(void) {
    return &add_ten;
}

const struct device library_device = {private, .list = up_to, abs};

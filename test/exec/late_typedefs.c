// RUN: %four_ways(%s)

/* A definition may spell its types with typedefs that its prototype and its callers come before. */
#include <cawait.h>

#include "check.h"

static async long echo(long value);
static generator(int) void twice(int value);

static async long caller(void) {
    long sum = await echo(1);
    foreach (int value, twice(2))
        sum += value;
    return sum;
}

typedef long wide;
typedef int narrow;

static async wide echo(wide value) {
    await caw_checkpoint();
    return value;
}

static generator(narrow) void twice(narrow value) {
    yield(value);
    yield(value);
}

async int main(void) {
    CHECK(await caller() == 5);
    return 0;
}

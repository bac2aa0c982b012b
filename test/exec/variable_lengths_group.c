// RUN: %four_ways(%s)

/* A variable-length array is there for a group's children, wherever the block declares it. */
#include <cawait.h>

#include "check.h"

static int total;

static async void add(const int *value) {
    await caw_checkpoint();
    total += *value;
}

static async void add_all(int count) {
    caw_with_group(group);
    int values[count];
    for (int i = 0; i < count; i++) {
        values[i] = i + 1;
        CHECK_EQ(caw_group_spawn(&group, add(&values[i])), 0);
    }
}

async int main(void) {
    await add_all(4);
    CHECK_EQ(total, 10);
    return 0;
}

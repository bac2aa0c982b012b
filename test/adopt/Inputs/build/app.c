#include "sum.h"

#include <stdio.h>

#include <cawait.h>

async int slow_next(void) {
    static int last;
    await caw_sleep(CAW_MS);
    return ++last;
}

async int main(void) {
    printf("sum %d\n", await sum(&(struct source){slow_next}, 3));
}

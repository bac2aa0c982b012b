#include "lib.h"

#include <cawait.h>
#include <stdio.h>

static async int count(void *data) {
    static int last;
    (void)data;
    await caw_checkpoint();
    return ++last;
}

static async int add_ten(int x) {
    await caw_checkpoint();
    return x + 10;
}

int main(void) {
    struct stream s;
    lib_open(&s, count, count, add_ten);
    printf("%d %d\n", lib_size(&s), await lib_ready());
    printf("%d\n", await lib_next(&s));
    printf("%d\n", lib_pair(&s).second);
    printf("%d\n", lib_peek(&s));
    printf("%d\n", lib_sum(&s, 2, 1, 100));
}

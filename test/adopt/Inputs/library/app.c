#include <cawait.h>
#include <stdio.h>

#include "sum.h"

struct text {
    char name;
    const char *at;
};

static async int next_byte(void *context) {
    struct text *text = context;
    await caw_sleep(CAW_MS);
    putchar(text->name);
    return *text->at ? *text->at++ : -1;
}

static void report(const char *error) {
    printf(" [%s] ", error);
}

static async long with_awaits(struct text *text) {
    printf("%s ", await sum_version());
    return await sum_all(next_byte, report, text);
}

static async long without_awaits(struct text *text) {
    return sum_all(next_byte, report, text);
}

async int main(void) {
    struct text good = {'g', "(1 (20 300))"}, bad = {'b', "(4 x)"};
    long sum = 0, failure = 0;
    await caw_all(sum = with_awaits(&good), failure = without_awaits(&bad));
    printf("\n%ld %ld\n", sum, failure);
    return 0;
}

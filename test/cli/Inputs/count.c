#include <stdio.h>
#include <cawait/keywords.h>

#ifndef LIMIT
#define LIMIT 3
#endif

static generator(int) void count(int limit) {
    for (int i = 1; i <= limit; i++)
        yield(i);
}

int main(void) {
    int sum = 0;
    foreach (int i, count(LIMIT))
        sum += i;
    printf("sum %d\n", sum);
    return 0;
}

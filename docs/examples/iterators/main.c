/* Two files that share a header-only library of iterators:
 *
 *     cawait cc --no-heap main.c scores.c -o iterators */
#include <stdio.h>

#include "iterators.h"
#include "scores.h"

static bool is_odd(int x) {
    return x % 2 != 0;
}

static int square(int x) {
    return x * x;
}

int main(void) {
    foreach (int x, take(map(filter(count(1), is_odd), square), 3))
        printf("%d ", x);
    foreach (int x, chain(take(count(100), 2), take(count(200), 2)))
        printf("%d ", x);
    puts("go");

    const int scores[] = {72, 38, 91, 50, 12};
    print_passes(scores, sizeof scores / sizeof *scores);
    return 0;
}

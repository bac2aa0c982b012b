#include "scores.h"

#include <stdio.h>

#include "iterators.h"

static bool passes(int score) {
    return score >= 50;
}

void print_passes(const int *scores, size_t length) {
    foreach (auto entry, zip(count(1), filter(each (scores, length), passes)))
        printf("%d: %d\n", entry.first, entry.second);
    printf("total: %d\n", sum(filter(each (scores, length), passes)));
}

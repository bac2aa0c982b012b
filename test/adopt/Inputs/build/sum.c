#include "sum.h"

static int take(const struct source *source) {
    return source->next();
}

int sum(const struct source *source, int count) {
    int total = 0;
    while (count--)
        total += take(source);
    return total;
}

#ifdef TWICE
int twice(const struct source *source) {
    return 2 * take(source);
}
#endif

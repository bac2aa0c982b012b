// RUN: %build %asan %s -o %t && %virtual %t | diff - %S/Inputs/gen_delegate.out
// RUN: %build_clang -O2 %s -o %t && %virtual %t | diff - %S/Inputs/gen_delegate.out

/* yield_from passes values out and sends in, gives back the result, and recurses. */
#include <stdio.h>
#include <cawait.h>

struct tally {
    int total, count;
};

generator(void, int) struct tally accumulate(void) {
    struct tally t = {0, 0};
    for (int score; (score = yield_recv(int)) != 0; t.count++)
        t.total += score;
    return t;
}

generator(void, int) void record(struct tally *rows) {
    for (;;)
        *rows++ = yield_from(accumulate());
}

generator(int) void in_order(int low, int high) {
    if (low > high)
        return;
    int middle = (low + high) / 2;
    defer printf("[%d]", middle);
    yield_from(in_order(low, middle - 1));
    yield(middle);
    yield_from(in_order(middle + 1, high));
}

int main(void) {
    const int scores[] = {94, 68, 46, 66, 0, 99, 33, 0};
    struct tally rows[3];
    caw_gen(void, int) r = caw_new(record(rows));
    for (int i = 0; i < 8; i++)
        caw_gen_send(r, scores[i], NULL);
    caw_gen_close(r);
    for (int i = 0; i < 2; i++)
        printf("%d from %d\n", rows[i].total, rows[i].count);

    foreach (int v, in_order(1, 7)) {
        printf("%d", v);
        if (v == 5)
            break;
    }
    puts("");
}

// REQUIRES: native
// RUN: %build -O0 -fopenmp %s -o %t && %t
// RUN: %build -O2 -fopenmp %s -o %t && %t
// RUN: %build_clang -fopenmp -c %s -o %t.o
// RUN: %build -DSERIAL -Wno-unknown-pragmas %asan %s -o %t && %t
// RUN: %erased(-fopenmp %s)

/* An OpenMP region that does not suspend works, wherever its variables live. */
#include "twice.h"

DEFINE_ID

#ifdef SERIAL
#define EITHER(serial, parallel) (serial)
#else
#define EITHER(serial, parallel) (parallel)
#endif
#define OMP(text) _Pragma(#text)

static async void lend(void *address) {
    await id(address != NULL);
}

static async void only_clauses_read(int is_parallel, int lent, int hidden) {
    int threads = 0;
    await lend(&lent);
#pragma omp parallel if (is_parallel) num_threads(lent) reduction(+ : threads)
    threads++;
    CHECK_EQ(threads, EITHER(1, 3));
    await id(0);
#define HIDDEN hidden
    OMP(omp parallel num_threads(HIDDEN) reduction(+ : threads))
    threads++;
    CHECK_EQ(threads, EITHER(2, 5));
    (void)is_parallel, (void)hidden;
}

static async void shares(int n) {
    int a[8], lent[8], total = 0;
    await lend(lent);
    await lend(&total);
#pragma omp parallel for default(none), shared(a, n, lent) shared(total) /* all */                 \
    num_threads(2)
    for (int i = 0; i < n; i++) {
        a[i] = lent[i] = i;
#pragma omp atomic
        total += i;
#pragma omp critical(total)
        lent[i]++;
#pragma omp flush(total, n)
    }
    await id(0);
    CHECK(a[7] == 7 && lent[7] == 8 && total == 28);
}

static async void privatizes(void) {
    struct {
        int x, y;
    } first = {1, 2};
    int sum = 0, last = 0, i, counts[2] = {0, 0}, out[4];
    char scratch[8];
    await lend(&sum);
    await lend(&i);
    await lend(scratch);
    if (await id(1))
#pragma omp parallel for firstprivate(first) private(scratch) reduction(+ : sum, counts[ : 2])     \
    lastprivate(last) num_threads(2)
        for (i = 0; i < 4; i++) {
            scratch[0] = (char)i;
            out[i] = scratch[0] + first.y;
            sum += i;
            counts[i % 2]++;
            last = i;
        }
    await id(0);
    CHECK(sum == 6 && last == 3 && counts[1] == 2 && out[3] == 5);
#pragma omp parallel num_threads(2)
    {
#pragma omp for private(scratch) reduction(+ : counts) schedule(dynamic, sum)
        for (i = 0; i < 4; i++)
            counts[0] += scratch[1] = 1;
#pragma omp barrier
    }
    await id(0);
    CHECK_EQ(counts[0], 6);
#pragma omp simd
    for (i = 0; i < 4; i++)
        out[i] = 0;
    CHECK(i == 4 && out[3] == 0);
}

static async void private_write_is_not_certain(void) {
    int x = 5;
    await id(0);
#pragma omp parallel private(x) num_threads(2)
    {
        x = 1;
        CHECK_EQ(x, 1);
    }
    CHECK_EQ(x, EITHER(1, 5));
}

static async void tasks(void) {
    int copied[1] = {1}, shared = 0;
    await id(0);
#pragma omp task shared(shared) depend(out : shared)
    shared = ++copied[0];
    await id(0);
#pragma omp taskwait
    CHECK(shared == 2 && copied[0] == EITHER(2, 1));
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp task
    copied[0] = 7;
    CHECK_EQ(copied[0], 7);
}

#ifndef ERASED
static generator(int) void up_to(int n, int *closed) {
    defer++ *closed;
    for (int i = 0; i < n; i++)
        yield(i);
}

static async void iterates(void) {
    int sum = 0, closed = 0;
    defer CHECK(sum == 50000 && closed == 400000);
    await id(0);
#pragma omp parallel for reduction(+ : sum, closed) num_threads(2)
    for (int i = 0; i < 100000; i++) {
        foreach (int x, up_to(3, &closed))
            foreach (int y, up_to(3, &closed))
                if (x == 2 && y == 1 && i % 2)
                    goto next;
        sum++;
    next:;
    }
}
#endif

static async void all(void) {
    await only_clauses_read(1, 3, 2);
    await shares(8);
    await privatizes();
    await private_write_is_not_certain();
    await tasks();
#ifndef ERASED
    await iterates();
#endif
}

int main(void) {
    RUN(all());
}

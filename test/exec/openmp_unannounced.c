// RUN: %four_ways(-Wno-unknown-pragmas %s)
// RUN: %cawait %s -I %root/test/support -o %t.c
// RUN: not %build -fopenmp -c %t.c -o %t.o 2>&1 | FileCheck %s
// CHECK-COUNT-2: error: cawait has to know of -fopenmp

/* Without -fopenmp any region is a plain statement, and a compiler that has the flag stops. */
#include "twice.h"

DEFINE_ID

static async void serial(void) {
    int sum[1] = {0};
#pragma omp parallel for
    for (int i = 0; i < 4; i += await id(1)) {
        defer sum[0]++;
        sum[0] += await id(i);
    }
#pragma omp parallel private(sum)
    sum[0]++;
    CHECK_EQ(sum[0], 11);
}

int main(void) {
    RUN(serial());
}

// RUN: %cawait --no-line %s | grep -v "^//" | FileCheck %s

/* What a frame holds, and what a suspension costs. */
#include <cawait/keywords.h>

void use(void *address);

// CHECK-LABEL: struct only_live_co_frame {
// CHECK-NEXT: unsigned caw_state;
// CHECK-NEXT: int kept;
// CHECK-NEXT: };
// CHECK: int dead = 1, kept = 2;
// CHECK: co->kept = kept; co->caw_state = 1; return
// CHECK-NEXT: caw_resume1: kept = co->kept;
static generator(int) int only_live(void) {
    int dead = 1, kept = 2;
    yield(dead);
    dead = 3;
    char later[100];
    use(later);
    return dead + kept;
}

// CHECK-LABEL: struct disjoint_co_frame {
// CHECK: union {
// CHECK-NEXT: char first[100];
// CHECK-NEXT: char second[200];
// CHECK-NEXT: };
static generator(char *) void disjoint(void) {
    {
        char first[100];
        yield(first);
    }
    {
        char second[200];
        yield(second);
    }
}

static async int leaf(int value) {
    return value;
}

// The frame is written only if the callee suspends.
// CHECK-LABEL: struct embeds_co_frame {
// CHECK: struct leaf_co_frame leaf_call;
// CHECK: caw_status = leaf_co_start(&co->leaf_call,
// CHECK-NEXT: if (CAW__UNLIKELY(caw_status)) {
// CHECK-NEXT: co->twice = twice;
static async int embeds(int value) {
    int twice = 2 * value;
    return await leaf(1) + twice;
}

// RUN: %cawait --no-line %s | grep -v "^//" | FileCheck %s

/* What a frame holds, and what a suspension costs. */
#include <cawait/keywords.h>

void use(void *address);

// CHECK-LABEL: struct only_live_co_frame {
// CHECK-NEXT: unsigned caw_state;
// CHECK-NEXT: int kept;
// CHECK-NEXT: };
// CHECK: int dead = 1, kept = 2;
// CHECK: co->caw_state = 1; co->kept = kept; return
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
// CHECK: caw_status = leaf_co_{{enter|body}}(&co->leaf_call,
// CHECK-NEXT: if (CAW__SELDOM(caw_status)) {
// CHECK-NEXT: co->twice = twice;
static async int embeds(int value) {
    int twice = 2 * value;
    return await leaf(1) + twice;
}

// States that save the same variables do so with the same code, and none saves a dead one.
// CHECK-LABEL: int shares_co_body(
// CHECK: co->caw_state = 1; co->early = early; caw_status = CAW__YIELDED; goto caw_save1;
// CHECK-NEXT: caw_save1: co->a = a; co->b = b; return caw_status;
// CHECK-NEXT: caw_load1: a = co->a; b = co->b; switch
// CHECK-NEXT: caw_resume1: early = co->early;
// CHECK: co->caw_state = 2; caw_status = CAW__YIELDED; goto caw_save1;
// CHECK-NEXT: caw_resume2:;
static generator(int) int shares(void) {
    int a = 1, b = 2, early = 3;
    yield(0);
    yield(early);
    return a + b;
}

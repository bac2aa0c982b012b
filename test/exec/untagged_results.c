// RUN: %four_ways(%s)

/* A function may define its result's type in its head, with a tag or without. */
#include "twice.h"

DEFINE_ID

static struct {
    int quotient, remainder;
} divide(int a, int b) {
    defer note('d');
    return (__typeof__(divide(0, 1))){a / b, a % b};
}

static async struct {
    char tag;
    struct {
        int x;
    } inner;
} __attribute__((packed)) measure(int x, const char *text) {
    __typeof__(await measure(0, "")) result = {*text, {x}};
    defer note('m');
    await id(0);
    return result;
}

async struct tagged {
    int value;
} tagged(int value) {
    return (struct tagged){await id(value)};
}

static async union {
    int value;
} *nothing(void) {
    await id(0);
    return NULL;
}

static async enum { NO, YES } decide(int x) {
    return await id(x) ? YES : NO;
}

static async __typeof__(divide(0, 1)) divide_slowly(int a) {
    return divide(await id(a), 5);
}

static async void use(void) {
    __auto_type parts = divide(7, 2);
    __auto_type measured = await measure(5, "t");
    __auto_type inner = measured.inner;
    CHECK_EQ((await divide_slowly(13)).remainder + parts.quotient, 6);
    CHECK(measured.tag == 't' && inner.x == 5 && sizeof measured == 1 + sizeof(int));
    CHECK_EQ((await tagged(4)).value, 4);
    CHECK(!await nothing() && await decide(1) == YES);
    caw_frame(measure) frame;
    drive(caw_init(&frame, measured = measure(6, "u")));
    CHECK_EQ(measured.inner.x, 6);
    CHECK_NOTES("dmdm");
}

int main(void) {
    RUN(use());
    return 0;
}

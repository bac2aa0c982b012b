#include <cawait.h>
#include <stdio.h>

static async int wait_for(int x) {
    await caw_checkpoint();
    return x;
}

static int at_once(int x) {
    return x;
}

struct object {
    int (*method)(int);
    struct object *self;
};

#define NEXT(x) (wait_for(x) + 1)
#define ALIAS wait_for
#define SELF(o) ((o).self)
#define SEND(o, x) o->method(x)
#define SEND_TO_SELF(o) SELF(o)->method(5)
#define APPLY(f, x) (f(x))
#define APPLY_AND_ADD(x, f) (1 + f(x))
#define TWICE(f) (f(1) + f(2))
#define SHOW(x) printf("%d\n", x)
#define LONG(x)                                                                                    \
    do {                                                                                           \
        wait_for(x);                                                                               \
    } while (0)
#define DEFINE(name)                                                                               \
    static int name(int x) {                                                                       \
        return wait_for(x);                                                                        \
    }
#define FUNCTION(name) static int name(void)
#define PREFIXED(name) my_##name

DEFINE(one)
DEFINE(two)
FUNCTION(waits) {
    return one(1);
}
FUNCTION(stays) {
    return 2;
}
static int PREFIXED(three)(void) {
    return two(3);
}

int main(void) {
    struct object object = {wait_for, &object}, *pointer = &object;
    SHOW(NEXT(1));
    SHOW(ALIAS(3));
    SHOW(SEND(pointer, 4));
    SHOW(SEND_TO_SELF(object));
    SHOW(SELF(object)->method(6));
    int sum = APPLY(wait_for, 3);
    sum += APPLY(at_once, 4);
    SHOW(sum);
    sum = APPLY_AND_ADD(7, wait_for);
    SHOW(sum);
    LONG(0);
    SHOW(waits() + stays() + PREFIXED(three)() + 3);
    SHOW(APPLY(wait_for, 10));
    SHOW(TWICE(wait_for) + TWICE(at_once) + 5);
}

#include <cawait.h>

static async int wait_for(int x) {
    await caw_checkpoint();
    return x;
}

static int at_once(int x) {
    return x;
}

#define TWICE(f) (f(1) * 2)
#define CALL(name) wait_##name(1)

static int call(void *erased) {
    return ((int (*)(int))erased)(1);
}

int main(void) {
    int (*slow)(int) = wait_for, (*fast)(int) = at_once;
    int sum = TWICE(slow);
    sum += TWICE(fast);
    sum += CALL(for);
    sum += call((void *)wait_for);
    return sum + call((void *)at_once);
}

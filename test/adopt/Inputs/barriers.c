#include <cawait.h>
#include <setjmp.h>
#include <stdarg.h>

#include "check.h"

static enum { READY, WAITING, JUMPING } mode;
static jmp_buf landing;

static async int hook(int value) {
    await caw_checkpoint();
    if (mode == WAITING)
        await caw_sleep(CAW_MS);
    if (mode == JUMPING)
        longjmp(landing, value);
    return value;
}

static int in_loop(int count, ...) {
    int sum = 0;
    va_list list;
    va_start(list, count);
    while (count--)
        sum += hook(va_arg(list, int));
    va_end(list);
    return sum;
}

static int takes_list(va_list list) {
    return hook(va_arg(list, int));
}

/* No path leads from a call to a use of the list. */
static int reads_first(int which, ...) {
    int result = 0;
    va_list list;
    va_start(list, which);
    switch (which) {
    case 0:
        result = hook(7);
        break;
    case 1:
        result = takes_list(list);
        break;
    default:
        result = va_arg(list, int);
    }
    va_end(list);
    return hook(result);
}

static int jumps_back(int count, ...) {
    int sum = 0;
    va_list list;
    va_start(list, count);
again:
    sum += va_arg(list, int);
    if (hook(--count))
        goto again;
    va_end(list);
    return sum;
}

static int takes_address(va_list *list) {
    return hook(1) + va_arg(*list, int);
}

static int gives_address(int unused, ...) {
    va_list list;
    va_start(list, unused);
    int result = takes_address(&list);
    va_end(list);
    return result;
}

struct wide {
    long parts[4];
};

static struct wide widen(int value) {
    return (struct wide){{0, 0, 0, hook(value)}};
}

static long named(int value) {
    struct wide (*pointer)(int) = widen;
    return pointer(value).parts[3] + await reads_first(1, value);
}

static generator(int) void numbers(void) {
    yield(hook(5));
}

static void release(int *value) {
    hook(*value);
}

static __attribute__((constructor)) void early(void) {
    CHECK_EQ(hook(3), 3);
}

static async int checks(void) {
    __attribute__((cleanup(release))) int guarded = 1;
    CHECK_EQ(in_loop(3, 1, 2, 3), 6);
    CHECK_EQ(jumps_back(2, 4, 5), 9);
    CHECK_EQ(gives_address(0, 8), 9);
    CHECK_EQ(named(4), 8);
    foreach (int number, numbers())
        CHECK_EQ(number, 5);
    mode = WAITING;
    CHECK_EQ(reads_first(0) + reads_first(1, 2) + reads_first(2, 3), 12);
    mode = JUMPING;
    if (!setjmp(landing))
        CHECK(!named(1));
    if (!setjmp(landing))
        CHECK(!in_loop(1, 1));
    mode = READY;
    return guarded;
}

/* It runs a loop, so it stays plain. */
int main(int argc, char **argv) {
    int result = hook(0);
    CHECK_EQ(caw_run(result = checks()), 0);
    CHECK_EQ(result, 1);
    mode = WAITING;
    if (argc > 1)
        caw_run(named(atoi(argv[1])));
    puts("done");
}

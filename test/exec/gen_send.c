// RUN: %build %asan %s -o %t && %virtual %t | diff - %S/Inputs/gen_send.out
// RUN: %build_clang -O2 %s -o %t && %virtual %t | diff - %S/Inputs/gen_send.out

/* yield as an expression; throw caught and uncaught; close. */
#include <stdio.h>
#include <cawait.h>

generator(int, int) int dialogue(void) {
    puts("step 1");
    int x = yield_recv(int, 100);
    printf("step 2 x=%d\n", x);
    int y = 5 + yield_recv(int, x);
    printf("step 3 y=%d\n", y);
    return y;
}

generator(int) void stubborn(void) {
    defer puts("cleanup");
    int code = caw_catch(yield(1));
    printf("caught %d\n", code);
    yield(2);
    puts("not reached");
}

int main(void) {
    int result = 0, v = 0;
    caw_gen(int, int) d = caw_new(result = dialogue());
    caw_gen_next(d, &v);
    printf("got %d\n", v);
    caw_gen_send(d, 5, &v);
    printf("got %d\n", v);
    int more = caw_gen_send(d, 2, &v);
    printf("more=%d result=%d\n", more, result);
    caw_gen_close(d);

    caw_gen(int) s = caw_new(stubborn());
    caw_gen_next(s, &v);
    more = caw_gen_throw(s, -4, &v);
    printf("throw gave %d, value %d\n", more, v);
    printf("throw gave %d\n", caw_gen_throw(s, -5, &v));
    caw_gen_close(s);

    s = caw_new(stubborn());
    caw_gen_next(s, NULL);
    caw_gen_close(s);
    puts("closed");
}

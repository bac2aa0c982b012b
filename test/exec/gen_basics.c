// RUN: %build %asan %s -o %t && %virtual %t | diff - %S/Inputs/gen_basics.out
// RUN: %build_clang -O2 %s -o %t && %virtual %t | diff - %S/Inputs/gen_basics.out

/* Laziness, exhaustion, foreach in a plain function, and a pull pipeline. */
#include <stdio.h>
#include <cawait.h>

generator(int) void countdown(int n) {
    printf("counting from %d\n", n);
    while (n > 0)
        yield(n--);
    puts("done");
}

generator(long) void fib(long limit) {
    for (long a = 0, b = 1; b <= limit; b += a, a = b - a)
        yield(b);
}

generator(long) void odd_squares(caw_gen(long) source) {
    foreach (long v, source)
        if (v % 2)
            yield(v * v);
}

int main(void) {
    caw_gen(int) c = caw_new(countdown(3));
    puts("created");
    int n;
    while (caw_gen_next(c, &n))
        printf("%d\n", n);
    printf("again: %d\n", caw_gen_next(c, &n));
    caw_gen_close(c);

    foreach (long v, fib(100))
        printf("%ld,", v);
    puts("");

    caw_frame(fib) storage;
    caw_gen(long) numbers = caw_init(&storage, fib(30));
    foreach (long v, odd_squares(numbers))
        printf("%ld,", v);
    puts("");
    caw_gen_close(numbers);
}

/* A pipeline of generators, then three sleeps that overlap. */
#include <stdio.h>
#include <cawait.h>

generator(long) void fibonacci(long limit) {
    for (long a = 0, b = 1; b <= limit; b += a, a = b - a)
        yield(b);
}

generator(long) void only_even(caw_gen(long) source) {
    foreach (long value, source)
        if (value % 2 == 0)
            yield(value);
}

async long slow_square(long n, caw_ns delay) {
    await caw_sleep(delay);
    printf("%ld squared, after %ld ms\n", n, (long)(delay / CAW_MS));
    return n * n;
}

async int main(void) {
    caw_gen(long) numbers = caw_new(fibonacci(1000));
    if (!numbers)
        return 1;
    defer caw_gen_close(numbers);
    foreach (long value, only_even(numbers))
        printf("%ld is even\n", value);

    long a = 0, b = 0, c = 0;
    if (await caw_all(a = slow_square(3, 300 * CAW_MS), b = slow_square(4, 100 * CAW_MS),
                      c = slow_square(12, 200 * CAW_MS)) < 0)
        return 1;
    printf("the sum is %ld\n", a + b + c);
}

/* Usage: PROGRAM generators|loop N
 * Prints a hash of the squares of the first N numbers that 3 does not divide. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <cawait.h>

static generator(uint64_t) void count(uint64_t from) {
    for (;;)
        yield(from++);
}

static generator(uint64_t) void without_multiples(caw_gen(uint64_t) source) {
    foreach (uint64_t value, source)
        if (value % 3)
            yield(value);
}

static generator(uint64_t) void squares(caw_gen(uint64_t) source) {
    foreach (uint64_t value, source)
        yield(value * value);
}

static generator(uint64_t) void take(caw_gen(uint64_t) source, long limit) {
    for (uint64_t value; limit-- > 0 && caw_gen_next(source, &value);)
        yield(value);
}

/* Inlined in `main`, which runs once, either would be optimised as cold code. */
__attribute__((noinline)) static uint64_t by_generators(long limit) {
    uint64_t hash = 0;
    foreach (uint64_t value, take(squares(without_multiples(count(1))), limit))
        hash = hash * 3 + value;
    return hash;
}

__attribute__((noinline)) static uint64_t by_loop(long limit) {
    uint64_t hash = 0;
    for (uint64_t value = 1; limit > 0; value++) {
        if (value % 3) {
            hash = hash * 3 + value * value;
            limit--;
        }
    }
    return hash;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    long limit = atol(argv[2]);
    uint64_t hash = strcmp(argv[1], "loop") == 0 ? by_loop(limit) : by_generators(limit);
    printf("%llu\n", (unsigned long long)hash);
    return 0;
}

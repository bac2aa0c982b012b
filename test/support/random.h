/* Random numbers that are the same on every target. */
#ifndef TEST_SUPPORT_RANDOM_H
#define TEST_SUPPORT_RANDOM_H

#include <stdint.h>

/* 31 bits, from the top of a linear congruential generator. */
static inline int32_t next_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int32_t)(*seed >> 33);
}

#endif

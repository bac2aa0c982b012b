/* Checks that stay on under NDEBUG. Each operand is evaluated once, and may await. */
#ifndef TEST_SUPPORT_CHECK_H
#define TEST_SUPPORT_CHECK_H

#include <stdio.h>
#include <stdlib.h>

static inline void check_true(int holds, const char *text, const char *file, int line) {
    if (holds)
        return;
    fflush(stdout);
    fprintf(stderr, "%s:%d: check failed: %s\n", file, line, text);
    abort();
}

static inline void check_equal(long long left, long long right, const char *text, const char *file,
                               int line) {
    if (left == right)
        return;
    fflush(stdout);
    fprintf(stderr, "%s:%d: check failed: %s (%lld against %lld)\n", file, line, text, left, right);
    abort();
}

#define CHECK(...) check_true(!!(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_EQ(a, b) check_equal((long long)(a), (long long)(b), #a " == " #b, __FILE__, __LINE__)

#endif

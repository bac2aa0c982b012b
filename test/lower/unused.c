// RUN: %build -O0 -pedantic -c %s -o %t.o && nm %t.o | count 0
// RUN: %build -O2 -pedantic -c %s -o %t.o && nm %t.o | count 0
// RUN: %build_clang -O0 -pedantic -c %s -o %t.o && nm %t.o | count 0
// RUN: %build_clang -O2 -pedantic -c %s -o %t.o && nm %t.o | count 0

/* Static coroutines that nothing uses leave no symbol in the object, and draw no warning. */
#include <assert.h>

#include <cawait.h>

static inline async int later(int n);

static inline int plain(int n) {
    return n;
}

static inline generator(int) void count(int limit) {
    assert(limit >= 0);
    for (int i = 0; i < limit; i++)
        yield(i);
}

static async int recursive(int n) {
    return n ? await recursive(n - 1) + await later(n) : await caw_sleep(1);
}

static inline __attribute__((cold)) async int spawns(void) {
    async int (*pointer)(int) = plain;
    return await caw_all(recursive(1), plain(2)) + await pointer(3);
}

static inline __attribute__((unused)) caw_gen(int) handle(void) {
    return caw_new(count(3));
}

static inline __attribute__((unused)) int sum(void) {
    int total = 0, first = 0;
    foreach (int x, count(3))
        total += x;
    return caw_run_inline(first = later(1)) + total + first;
}

static inline async int later(int n) {
    return n + await caw_checkpoint();
}

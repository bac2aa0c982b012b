// DEFINE: %{strict} = -Wpedantic -Wshadow -Wconversion -Wcast-qual -Wstrict-prototypes -Wundef
// RUN: %build -std=c11 %{strict} -O2 %s -o %t && %t
// RUN: %build_clang -std=c11 %{strict} -Wmissing-prototypes %s -o %t && %t
// RUN: %build -std=c99 %{strict} --no-line --no-heap -DNO_HEAP %s -o %t && %t
// RUN: %cawait --no-line --no-heap -DNO_HEAP -I %root/test/support %s -o %t.c
// RUN: not grep -e '^#line' -e 'caw__alloc[(]' -e '_co_new[(]' %t.c

/* Pedantic input gives pedantic output. */
#include <cawait/keywords.h>
#include "check.h"

struct sample {
    const short level;
    char name[4];
};

static async short narrow(short value, const char *const name) {
    char first = name[0];
    await caw_suspend();
    return first ? value : 0;
}

static generator(struct sample, unsigned char) size_t samples(size_t count) {
    const struct sample start = {1, "one"};
    char text[] = "ab";
    unsigned char sum = 0;
    defer text[0] = 0;
    for (size_t i = 0; i < count; i++)
        sum = (unsigned char)(sum + yield_recv(unsigned char, start));
    return caw_catch(yield((struct sample){2, "two"})) ? 0 : sum + sizeof text;
}

static async generator(float) void halves(void) {
    size_t size = 0;
    foreach (struct sample sample, size = samples(1))
        yield(0.5f * await narrow(sample.level, sample.name));
    yield((float)size);
}

static async unsigned char total(float scale) {
    enum { OFF, ON } power = ON;
    float sum = 0;
    unsigned char small = 1;
    await_foreach (float half, halves())
        sum += half * scale;
    small = sum > 1 ? 2 : (unsigned char)await narrow(1, "a");
    short chosen = small ? await narrow(3, "b") : 4;
    unsigned char both = power == ON && await narrow(chosen, "c");
    size_t count = both ? 1 : (size_t)await narrow(0, "d");
    return count ? (unsigned char)sum : OFF;
}

static void ignore(caw_waker *waker) {
    (void)waker;
}

#ifndef NO_HEAP
static async long doubled(long value) {
    long twice = 2 * value;
    await caw_suspend();
    return twice;
}

static async long next(long value) {
    return value + 1;
}

/* `count` is used only as a bound, and deduced types keep their `async`. */
static async long swaps(int count, const long values[static count]) {
    async long (*first)(long) = next, (*second)(long) = doubled;
    __typeof__(first) kept = first;
    first = second;
    second = kept;
    __extension__ __auto_type last = second;
    return await last(await first(values[0]));
}
#endif

int main(void) {
    static caw_frame(total) frame;
    caw_waker waker = {ignore};
    long result = 0;
    caw_coro *call = caw_init(&frame, result = total(2));
    while (caw_coro_poll(call, &waker)) {
    }
    CHECK_EQ(result, 9);
#ifndef NO_HEAP
    caw_coro *swapped = caw_new(result = swaps(1, &result));
    while (caw_coro_poll(swapped, &waker)) {
    }
    caw_coro_free(swapped);
    CHECK_EQ(result, 9 * 2 + 1);
    async unsigned char (*pointer)(float) = total;
    caw_coro_free(caw_new(pointer(1)));
    caw_coro_free(caw_new(result = puts("never")));
#endif
}

/* What the core keeps in more than 16 bits: how a frame is made, and the type that it is sent. */
#include <setjmp.h>
#include <string.h>

#include <cawait.h>

#include "check.h"
#include "line.h"

_Static_assert(sizeof(int) == 2, "this is for a 16-bit int");
_Static_assert(CAW_CANCELED == -ECANCELED && CAW_NOMEM == -ENOMEM && ENOMEM != EPIPE, "");

static int live, budget = 1000;

static void *allocate(void *data, size_t size, size_t align) {
    (void)data, (void)align;
    if (--budget < 0)
        return NULL;
    live++;
    return malloc(size);
}

static void release(void *data, void *block, size_t size, size_t align) {
    (void)data, (void)size, (void)align;
    live--;
    free(block);
}

static void finish(caw_coro *call) {
    while (caw_coro_poll(call, NULL)) {
    }
    caw_coro_free(call);
}

static async long sum_to(long n) {
    await caw_suspend();
    return n ? n * 1000 + await sum_to(n - 1) : 0;
}

static long plain(long n) {
    return -n;
}

static async long through(async long (*function)(long), long n) {
    return await function(n);
}

static async void both(caw_coro *first, caw_coro *second) {
    await caw_coro_await(first);
    await caw_coro_await(second);
}

static void frames_are_freed(void) {
    long deep = 0, direct = 0;
    caw_coro *first = caw_new(deep = through(sum_to, 40));
    finish(caw_new(both(first, caw_new(direct = through(plain, 70000)))));
    CHECK(deep == 820000 && direct == -70000 && live == 0);

    caw_coro *prefixed = caw_new_with(2040, sum_to(1));
    memset((char *)prefixed - 2040, 0xff, 2040);
    finish(prefixed);
    caw_coro_free(caw_new(both(caw_new(sum_to(1)), caw_new(plain(1)))));
    CHECK(live == 0);
    for (int allowed = 0; allowed < 3; allowed++) {
        budget = allowed;
        caw_coro_free(caw_new(both(caw_new(sum_to(1)), caw_new(sum_to(2)))));
        CHECK(live == 0);
    }
    budget = 1000;
}

static generator(void, long) void add_longs(long *total) {
    for (;;)
        *total += yield_recv(long);
}

static generator(void) void relay(long *total) {
    yield_from(add_longs(total));
}

static generator(void, long) void take_longs(long *total) {
    yield_from(relay(total));
}

static generator(void, char) void take_chars(long *total) {
    yield_from(relay(total));
}

static jmp_buf on_panic;
static const char *panic;

void caw_panic(const char *message) {
    CHECK(!panic);
    panic = message;
    longjmp(on_panic, 1);
}

static void sent_types_are_checked(void) {
    static long total;
    caw_gen(void, long) longs = caw_new(take_longs(&total));
    caw_gen(void, char) chars = caw_new(take_chars(&total));
    if (!setjmp(on_panic)) {
        caw_gen_send(longs, 100000, NULL);
        caw_gen_close(longs);
        caw_gen_send(chars, 'x', NULL);
    }
    CHECK(total == 100000 && panic && strstr(panic, "sent another type"));
}

static void count_wake(caw_waker *waker) {
    (void)waker;
    budget++;
}

static async int watch(struct line *line) {
    return await line_rises(line);
}

static void awaitables_park(void) {
    struct line line = {0, 0, 0};
    caw_waker waker = {count_wake};
    int result = 1, before = budget;
    caw_frame(watch) frame;
    caw_coro *call = caw_init(&frame, result = watch(&line));
    CHECK(caw_coro_poll(call, &waker) && budget == before);
    caw_coro_cancel(call);
    CHECK(!caw_coro_poll(call, &waker) && result == -ECANCELED);
}

int main(void) {
    caw_set_allocator(&(caw_allocator){allocate, release, NULL});
    frames_are_freed();
    awaitables_park();
    sent_types_are_checked();
    return 0;
}

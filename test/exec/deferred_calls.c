// RUN: %four_ways(%s)

/* CALL: when its parts are evaluated, what happens to its result, and who owns the calls in it. */
#include <stdbool.h>
#include <cawait.h>
#include "allocator.h"
#include "twice.h"

DEFINE_ID

struct pair {
    int a, b;
};

static async int hit(int event) {
    return note(await id(event));
}

static async struct pair swapped(struct pair pair) {
    return (struct pair){await id(pair.b), pair.a};
}

static async char *tail(char *text) {
    return text + await id(1);
}

static async void timing(void) {
    int results[2] = {0}, index = 0, event = 'b';
    caw_coro *call = caw_new(results[index++] = hit((note('a'), event)));
    event = '!';
    CHECK(index == 1 && !results[0]);
    await caw_coro_await(call);
    CHECK(results[0] == 'b' && !results[1]);
    call = caw_new(results[await id(1)] = hit(await hit('c') + 1));
    await caw_coro_await(call);
    CHECK_EQ(results[1], 'd');
    caw_coro_free(caw_new(results[0] = hit('!')));
    CHECK_EQ(results[0], 'b');
    CHECK_NOTES("abcd");
}

static async void conversions(void) {
    double real;
    bool truth;
    unsigned char byte[2] = {0, 7};
    volatile int changing;
    _Atomic long shared;
    const void *any;
    enum { NO, YES } answer;
    struct pair pair, *pointer = &pair;
    char text[] = "ab";
    CHECK_EQ(await caw_coro_await(caw_new(real = id(3))), 0);
    await caw_coro_await(caw_new(truth = id(256)));
    await caw_coro_await(caw_new(*byte = id(257)));
    await caw_coro_await(caw_new(changing = id(4)));
    await caw_coro_await(caw_new(shared = id(-5)));
    await caw_coro_await(caw_new(any = tail(text)));
    await caw_coro_await(caw_new(answer = id(1)));
    await caw_coro_await(caw_new(*pointer = swapped((struct pair){1, 2})));
    await caw_coro_await(caw_new((pointer->b) = (id(6))));
    CHECK(real == 3.0 && truth == 1 && byte[0] == 1 && byte[1] == 7 && changing == 4);
    CHECK(shared == -5 && any == text + 1 && answer == YES && pair.a == 2 && pair.b == 6);
}

static void plain_void(void) {
    note('v');
}

static int first(const int values[], struct pair pair) {
    return values[0] + pair.b;
}

static async void plain_functions(void) {
    int (*pointer)(int) = note;
    long length = 0, sum = 0;
    char line[16] = "";
    caw_coro *calls[] = {caw_new(plain_void()), caw_new(pointer('p')),
                         caw_new(snprintf(line, sizeof line, "%c%.1f%s", (char)'a', 0.5f, "z")),
                         caw_new(length = strlen(line)),
                         caw_new(sum = first((int[]){1}, (struct pair){0, await id(2)}))};
    pointer = NULL;
    CHECK_NOTES("");
    for (int i = 0; i < 5; i++)
        await caw_coro_await(calls[i]);
    CHECK(length == 5 && strcmp(line, "a0.5z") == 0 && sum == 3);
    CHECK_NOTES("vp");
}

static async void in_frames(void) {
    caw_frame(hit) frames[2];
    int result = 0;
    caw_coro *call = caw_init(&frames[await id(1)], result = hit('a'));
    await caw_coro_await(call);
    await caw_coro_await(caw_init(frames + 1, hit(result + 1)));
    caw_frame(hit) *allocated = malloc(sizeof *allocated);
    defer free(allocated);
    await caw_coro_await(caw_init(allocated, hit('c')));
    CHECK_NOTES("abc");
}

static async void sequence(caw_coro *before, caw_coro *after) {
    await caw_coro_await(before);
    await caw_coro_await(after);
}

#define SEQUENCE(before, after) sequence(caw_new(before), caw_new(after))

static async void nesting(void) {
    caw_coro *jobs[2];
    for (int i = 0; i < 2; i++)
        jobs[i] = caw_new(SEQUENCE(hit('a' + i), SEQUENCE(note('-'), hit(await id('0' + i)))));
    await sequence(jobs[1], jobs[0]);
    CHECK_NOTES("b-1a-0");
    caw_coro_free(caw_new(SEQUENCE(hit('!'), SEQUENCE(note('!'), hit(await id('!'))))));
    caw_coro_free(caw_new(caw_all(hit('!'), caw_race(hit('!'), hit('!')))));
    /* A handle that was made beforehand stays the caller's. */
    caw_coro *kept = caw_new(hit('k'));
    caw_coro_free(caw_new(sequence(kept, caw_new(hit('!')))));
    await caw_coro_await(kept);
    CHECK_NOTES("k");
}

static async void inside_other_operands(void) {
    int result = 0;
    __typeof__(caw_new(id(0))) call = caw_new(result = id(1));
    CHECK_EQ(sizeof(caw_new(note('!'))), sizeof(void *));
    await caw_coro_await(call);
    CHECK_EQ(result, 1);
    await caw_coro_await(caw_new(result = fflush(stdout))); /* a macro that names itself */
    CHECK_EQ(result, 0);
    async int (*pointer)(int) = id;
    await caw_coro_await(caw_new(result = __sync_lock_test_and_set(&pointer, 0)(2)));
    CHECK_EQ(result, 2);
}

int main(void) {
    count_blocks();
    RUN(timing());
    RUN(conversions());
    RUN(plain_functions());
    RUN(in_frames());
    RUN(nesting());
    RUN(inside_other_operands());
    check_no_block_is_left();
}

// RUN: %four_ways(-pedantic -Wmissing-prototypes %s %S/Inputs/conversions_elsewhere.c)

/* A plain function's name converts to an async pointer wherever one is wanted. */
#include "allocator.h"
#include "twice.h"

DEFINE_ID

typedef async int (*step)(int);
int doubled(int value);
step far_step(int which);

struct pair {
    const int first, second;
};

int doubled(int value) {
    return 2 * value;
}

static int negated(int value) {
    return -value;
}

static struct pair pair_of(int first, const char *second) {
    return (struct pair){first, *second};
}

static int count;

static void bump(void) {
    count++;
}

#define ENTRY(function) {#function, &function}

static const struct {
    const char *name;
    async int (*run)(int);
} table[] = {ENTRY(id), ENTRY(doubled), {.run = negated}, {"abs", abs}};

static async int apply(async int (*function)(int), int value) {
    return await function(value);
}

static int names_itself(int value) {
    static step own = names_itself;
    return value + (own == names_itself);
}

static generator(step) void steps(void) {
    yield(negated);
}

static async void cases(void) {
    long before = blocks.made;
    CHECK_EQ(await table[1].run(4), 8);
    CHECK_EQ(await apply(negated, 4), -4);
    CHECK_EQ(await table[3].run(-4), 4);
    CHECK_EQ(blocks.made, before);
    CHECK_EQ(await table[0].run(4), 4);

    step chosen = count ? id : negated;
    chosen = (step)doubled;
    CHECK(chosen == doubled && doubled == chosen && chosen != negated && chosen != id);
    CHECK(chosen == table[1].run && chosen == far_step(0) && far_step(1) == abs);
    CHECK_EQ(await(count < 0 ? id : negated)(3), -3);
    CHECK_EQ(await apply(names_itself, 1), 2);
    foreach (step each, steps())
        CHECK(each == table[2].run);

    async struct pair (*make)(int, const char *) = pair_of;
    CHECK_EQ((await make(1, "a")).second, 'a');
    async void (*nothing)(void) = bump;
    count = 0;
    await nothing();
    CHECK_EQ(count, 1);

    double converted = 0;
    int exact = 0;
    caw_coro *later = caw_new(nothing());
    CHECK_EQ(count, 1);
    await caw_coro_await(later);
    await caw_coro_await(caw_new(converted = chosen(5)));
    await caw_coro_await(caw_new(exact = chosen(6)));
    caw_coro_free(caw_new(nothing()));
    CHECK(count == 2 && converted == 10.0 && exact == 12);
}

int main(void) {
    int (*plain)(int) = doubled;
    count_blocks();
    CHECK(plain == doubled && plain(1) == 2);
    RUN(cases());
    check_no_block_is_left();
}

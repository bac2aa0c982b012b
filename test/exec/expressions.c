// RUN: %four_ways(%s)
// RUN: %erased(%s)

/* A suspension in every place that an expression can stand. */
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include "twice.h"

DEFINE_ID

struct point {
    int x, y;
};

struct text {
    char letters[8];
};

static async int hit(int event) {
    return note(await id(event));
}

static async void touch(int event) {
    await hit(event);
}

static async struct point point(int x, int y) {
    return (struct point){await id(x), await id(y)};
}

static async void *same(void *pointer) {
    await id(0);
    return pointer;
}

static async double half(double value) {
    return await id(0) + value / 2;
}

static async int digits(int a, int b, int c) {
    await id(0);
    return a * 100 + b * 10 + c;
}

static int negate(int value) {
    return -value;
}

static async void operators(void) {
    CHECK_EQ(await id(7) * 10 + await id(2), 72);
    int a = -await id(1) + ~await id(0) + !await id(0) + +await id(4);
    CHECK_EQ(a, 3);
    a = await id(await id(await id(1) + 1) << await id(2));
    CHECK_EQ(a, 8);
    a = await digits(await id(1), a - 6, await digits(0, 0, await id(3)));
    CHECK_EQ(a, 123);
    a = (unsigned char)await id(257) + (int)await half(5);
    CHECK_EQ(a, 3);
    a = await(id(4)) + await(id)(5);
    CHECK_EQ(a, 9);
    bool truth = await half(1);
    CHECK(truth);
    errno = await id(EDOM);
    CHECK_EQ(errno, EDOM);
}

static async void conditions(void) {
    for (int c = 0; c < 2; c++) {
        c ? await hit('a') : await hit('b');
        c ? await touch('c') : (void)note('d');
        (void)(c && await hit('e'));
        (void)(c || await hit('f'));
        (void)(0 && await hit('!'));
        struct point z = {8, 9}, p = c ? (struct point){await id(1), 2} : z;
        CHECK_EQ(p.x, c ? 1 : 8);
    }
    CHECK_NOTES("bdface");
    int a = await hit('a') && await id(0) && await hit('!');
    int b = await id(0) || (await hit('b') && !await hit('c')) || await hit('d');
    CHECK(a == 0 && b == 1);
    CHECK_NOTES("abcd");
    a = await half(1) && await same(&b);
    CHECK_EQ(a, 1);
    double mixed = a ? await id(1) : 2.5;
    long long wide = a ? await id(-1) : 1LL << 40;
    const char *name = a ? await same("x") : NULL, *other = await id(0) ? "yes" : "no";
    CHECK(mixed == 1.0 && wide == -1 && *name == 'x' && *other == 'n');
    a = await id(0) ? await hit('!') : await id(0) ? await hit('!') : await id(3);
    b = note('e') ?: await hit('!');
    CHECK(a == 3 && b == 'e');
    a = await id(0) ?: await id(4);
    b = await hit('f') ?: 5;
    CHECK(a == 4 && b == 'f');
    CHECK_NOTES("ef");
    CHECK((a ? (signed char)await id(-1) : 200) == -1 && (!a ? (char)await id(0) : 300) == 300);
    CHECK((a ? (unsigned short)await id(1) : 0u) - 2 > 0 && (!a ? (bool)await id(0) : 2) == 2);
    int row[2] = {1, 2}, *chosen = a ? (await id(0), row) : NULL;
    int (*function)(int) = a ? (await id(0), negate) : abs;
    CHECK(chosen == row && function(2) == -2);
    CHECK_EQ((a ? await point(1, 2) : await point(3, 4)).y, 2);
}

static async void commas(void) {
    int a = (note('a'), await hit('b'), note('c'), await id(4));
    await hit('d'), note('e'), await touch('f');
    a = (a++, await id(a)) * 2;
    CHECK_EQ(a, 10);
    a = await digits((note('g'), 1), (await id(0), 2), 3);
    CHECK_EQ(a, 123);
    CHECK_NOTES("abcdefg");
}

static async void assignments(void) {
    int a[4] = {0}, i = 0, *p = a, x, y;
    a[note('n') - 'n'] += await id(5);
    CHECK_NOTES("n");
    a[++i] = await id(6);
    p += await id(2);
    *p++ = await id(7);
    a[await id(3)] = await id(8);
    CHECK(a[0] == 5 && a[1] == 6 && a[2] == 7 && *p == 8);
    x = y = await id(3);
    x <<= await id(2), x |= await id(1), x %= await id(7), x *= await half(3);
    CHECK(x == 9 && y == 3);
    (*(int *)await same(&x))++;
    --*(int *)await same(&y);
    *(int *)await same(a) -= await id(1);
    CHECK(x == 10 && y == 2 && a[0] == 4);
    struct point s[2] = {{0}}, *q = s;
    *q++ = await point(1, 2);
    q->y = await id(3);
    s[await id(1)].x = (await point(4, 5)).y;
    CHECK(s[0].y == 2 && s[1].x == 5 && s[1].y == 3);
    struct {
        unsigned low : 3;
        int high : 4;
    } bits = {7, -1};
    x = (bits.low += await id(2)) + bits.high * await id(3);
    CHECK_EQ(x, -2);
    x = (bits.low - 2 < await id(0));
    CHECK_EQ(x, 1);
    unsigned char byte = 250;
    x = (byte += await id(10)) + await id(0);
    CHECK_EQ(x, 4);
}

static async void initialisers(void) {
    int a = await id(1), b = a + await id(1), *c = &b, d[] = {a, await id(*c), [4] = await id(5)};
    CHECK(sizeof d == 5 * sizeof(int) && d[0] == 1 && d[1] == 2 && !d[3] && d[4] == 5);
    struct {
        struct point corners[2];
        char name[4];
        union {
            int number;
            float real;
        };
    } shape = {.corners[1].y = await id(4),
               .corners[0] = await point(1, 2),
               .name = "abc",
               .number = await id(9)};
    CHECK(shape.corners[0].y == 2 && !shape.corners[1].x && shape.corners[1].y == 4);
    CHECK(shape.name[2] == 'c' && shape.number == 9);
    int range[4] = {[0 ... 3] = await hit('r')}, braced = {await id(3)};
    CHECK(range[0] == 'r' && range[3] == 'r' && braced == 3);
    CHECK_NOTES("r");
    struct point pair[] = {await point(1, 2), {note('x'), await id(4)}};
    CHECK(pair[0].y == 2 && pair[1].x == 'x' && pair[1].y == 4);
    CHECK_NOTES("x");
    struct point *sized = await same(malloc(sizeof *sized));
    free(sized);
    struct ring {
        struct ring *next;
        int value;
    } ring = {&ring, await id(2)};
    void *self = await same(&self);
    CHECK(ring.next->next->value == 2 && self == &self);
    __auto_type deduced = await half(3);
    __typeof__(await half(1)) typed = deduced;
    await id(0);
    CHECK(typed == 1.5 && sizeof deduced == sizeof(double));
}

static async int sum(const int *values, int count) {
    int total = 0;
    while (count--)
        total += await id(0) + values[count];
    return total;
}

static async void literals(void) {
    int total = await sum((int[]){1, await id(2), 3}, 3);
    CHECK_EQ(total, 6);
    total = ((struct point){.y = await id(2)}).y + (int[]){4, 5}[await id(1)];
    CHECK_EQ(total, 7);
    for (int i = 0; i < 2; i++) {
        int *fresh = &(int){10};
        const struct point *fixed = &(const struct point){i, 2};
        *fresh += await id(i);
        CHECK(*fresh == 10 + i && fixed->x == i);
    }
    int **nested = (int *[]){(int[]){1, 2}, &(int){await id(3)}};
    char *writable = (char[]){"abc"};
    writable[await id(0)] = 'x';
    CHECK(nested[0][1] == 2 && *nested[1] == 3 && strcmp(writable, "xbc") == 0);
    int laps = 0;
    while (await sum((int[]){laps, -2}, 2))
        laps++;
    if (await sum((int[]){laps}, 1) == 2)
        note('y');
    switch (await sum(&(int){laps}, 1))
    case 2:
        note('z');
    CHECK_NOTES("yz");
    total = (struct point){1, 2}.x += await id(4);
    CHECK_EQ(total, 5);
}

static struct text plain_text(void) {
    return (struct text){"plain"};
}

static async struct text text(void) {
    await id(0);
    return (struct text){"async"};
}

static async int length(const char *letters) {
    await id(0);
    return (int)strlen(letters);
}

/* A struct that is no lvalue lasts to the end of its full expression (C11 6.2.4). */
static async void temporaries(void) {
    int a = await length(plain_text().letters), b = await length((await text()).letters);
    CHECK(a == 5 && b == 5);
    a = plain_text().letters[await id(1)] + (await text()).letters[await id(1)];
    CHECK_EQ(a, 'l' + 's');
    a = strncmp(plain_text().letters, (await text()).letters, (size_t)await id(5));
    CHECK(a > 0);
    struct text one = {"one"}, three = {"three"};
    a = await length((b ? one : three).letters) + await length(&plain_text().letters[1]);
    CHECK_EQ(a, 7);
    const char *inside;
    a = (inside = plain_text().letters, await id(0), (unsigned char)inside[4]);
    CHECK_EQ(a, 'n');
    a = await length(plain_text().letters + 2);
    CHECK_EQ(a, 3);
}

static async int first_even(int from) {
    for (;; from++) {
        int odd = ({
            if (await id(from) % 2 == 0)
                return from;
            if (from < 0)
                continue;
            from;
        });
        note('0' + odd);
    }
}

static async void statement_expressions(void) {
    int a = 1, b = a + ({
                           int a = await id(2);
                           a *await id(3);
                       }) * ({ await id(2); });
    CHECK_EQ(b, 13);
    ({ await touch('a'); });
    b = await id(({
        int inner[2] = {4, 5};
        inner[a];
    }));
    CHECK_EQ(b, 5);
    b = ({
        __label__ done;
        int i = 0;
        for (;; i++)
            if (await id(i) == 3)
                goto done;
    done:
        i;
    });
    CHECK(b == 3 && await first_even(-1) == 0 && await first_even(3) == 4);
    while (({
        int left = await id(b--);
        left > 1;
    }))
        note('w');
    for (;;)
        a = 5 + ({
                if (await id(a) > 1)
                    break;
                1;
            });
    CHECK_EQ(a, 6);
    CHECK_NOTES("a3ww");
}

static async void selections(void) {
    long wide = 0;
    int a = _Generic(wide, int: await hit('!'), long: await hit('a'), default: await hit('!'));
    double b = _Generic(a, int: await half(1), default: await hit('!'));
    _Generic(b, double: await touch('b'), default: await touch('!'));
    _Generic(await hit('!'), int: a, default: wide) = await id(3);
    CHECK(a == 3 && b == 0.5);
    a = __builtin_choose_expr(sizeof a == 1, await hit('!'), await hit('c'));
    a += _Generic(a, int: negate, default: abs)(await id(1));
    CHECK_EQ(a, 'b');
    int other = 0, *chosen = &_Generic(b, double: other, default: a);
    *chosen = await id(4);
    CHECK_EQ(other, 4);
    CHECK_NOTES("abc");
}

static async void unevaluated(void) {
    size_t size = sizeof(await hit('!')) + sizeof await point(1, 2) + __alignof__(await hit('!'));
    CHECK_EQ(size, 3 * sizeof(int) + _Alignof(int));
    char sized[sizeof(await hit('!'))];
    _Static_assert(sizeof(hit('!')) == sizeof(int), "a call has its result's type");
    CHECK(!__builtin_constant_p(await hit('!')));
    CHECK(__builtin_types_compatible_p(__typeof__(await half(1)), double));
    CHECK(__builtin_expect(await id(sizeof sized), 1) == sizeof(int));
    CHECK_EQ(sizeof(char[await id(3)]), 3);
    CHECK_NOTES("");
}

static async void builtins(void) {
    int sum = 0, shared = 1;
    CHECK(!__builtin_add_overflow(await id(1), await id(2), &sum) && sum == 3);
    CHECK_EQ(__atomic_fetch_add(&shared, await id(2), __ATOMIC_SEQ_CST), 1);
    CHECK(__atomic_compare_exchange_n(&shared, &sum, await id(7), 0, __ATOMIC_SEQ_CST,
                                      __ATOMIC_RELAXED));
    CHECK_EQ(__sync_fetch_and_sub((int *)await same(&shared), await id(1)), 7);
    int copied;
    __asm__("" : "=r"(copied) : "0"(await id(5)));
    await id(0);
    __asm__ volatile("" : "+m"(copied));
    CHECK_EQ(copied, 5);
    char line[16];
    snprintf(line, sizeof line, "%c %.1f %d", (char)'a', (float)await half(1), await id(3));
    CHECK(strcmp(line, "a 0.5 3") == 0);
    int (*table[])(int) = {abs, negate};
    CHECK_EQ(table[await id(1)](await id(2)), -2);
}

int main(void) {
    RUN(operators());
    RUN(conditions());
    RUN(commas());
    RUN(assignments());
    RUN(initialisers());
    RUN(literals());
    RUN(temporaries());
    RUN(statement_expressions());
    RUN(selections());
    RUN(unevaluated());
    RUN(builtins());
}

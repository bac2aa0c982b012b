// RUN: %four_ways(-Wno-psabi %s)
// RUN: %erased(-Wno-psabi %s)

/* Every kind of object and type, kept across a suspension. */
#include <complex.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <wchar.h>
#include "twice.h"

DEFINE_ID

typedef struct node {
    struct node *next;
    int value;
} node;

typedef int number;
typedef int triple[3];
static int global = 1;

static async void shadows(int x) {
    int outer = global;
    {
        int x = await id(2), global = x + 1;
        {
            double x = 0.5;
            await id(0);
            CHECK(x == 0.5);
            extern int optind;
            optind = await id(1);
        }
        CHECK(x == 2 && global == 3);
    }
    CHECK(x == 1 && outer == 1 && global == 1);
    {
        int before = x;
        await id(0);
        int x = before + 1;
        await id(0);
        CHECK_EQ(x, 2);
    }
    {
        static int x = 9;
        enum { outer = 7 };
        await id(0);
        CHECK(x == 9 && outer == 7);
    }
    node *node = &(struct node){NULL, 4};
    number number = await id(5);
    int co = 6, frame = 7, result = 8, id_call = 9, state[1] = {10};
    await id(0);
    CHECK_EQ(x + outer + node->value + number + co + frame + result + id_call + *state, 51);
}

static async void arrays(void) {
    char greeting[] = "hello", padded[8] = "ab", braced[] = {"xy"}, exact[2] = {'o', 'k'};
    wchar_t wide[] = L"wide";
    int grid[2][3] = {{1}, {4, 5}}, zeros[40] = {0}, sparse[] = {[9] = 1}, (*row)[3] = grid + 1;
    const char *const names[] = {"a", "b", greeting};
    char words[][4] = {"one", "two"};
    triple three = {1, 2, 3};
    const triple fixed = {4, 5, 6};
    char twice_as_long[2 * sizeof greeting];
    await id(0);
    CHECK(sizeof greeting == 6 && !padded[7] && braced[1] == 'y' && exact[1] == 'k');
    CHECK(wcslen(wide) == 4 && (*row)[1] == 5 && !grid[0][2] && !zeros[39]);
    CHECK(sizeof sparse == 10 * sizeof(int) && names[2] == greeting && words[1][2] == 'o');
    CHECK(three[2] + fixed[2] == 9 && sizeof twice_as_long == 12);
    for (int lap = 0; lap < 2; lap++) {
        int fresh[3] = {lap}, blank[2] = {0};
        await id(0);
        CHECK(fresh[0] == lap && !fresh[2] && !blank[1]);
        fresh[2] = blank[1] = 1;
    }
}

static async int counts(void) {
    static int calls;
    static _Thread_local int mine = 10;
    static const char *const name = __func__;
    static int *const address = &calls;
    calls += await id(1);
    mine += await id(1);
    CHECK(strcmp(name, "counts") == 0 && sizeof __func__ == 7 && mine == 10 + *address);
    return calls;
}

static async void qualifiers(const int fixed, volatile int changing, register int quick,
                             char *restrict only) {
    const int a = await id(1), b = 2;
    volatile int c = 3;
    register int d = 4;
    const struct node e = {NULL, 5};
    const char *const f = "f";
    struct {
        const int key;
        int value;
    } g = {6, await id(7)}, h = g;
    volatile struct node i = e;
    const volatile int j[2] = {8, 9};
    const int *pointer = &b;
    c += await id(changing++);
    CHECK(a + *pointer + c + d + e.value + h.key + h.value + i.value + j[1] == 44 && *f == 'f');
    CHECK(fixed + changing + quick == 7 && *only == 'o');
    CHECK(_Generic(&a, const int *: 1, default: 0) && _Generic(&fixed, const int *: 1, default: 0));
    int before = await counts();
    CHECK_EQ(await counts(), before + 1);
}

typedef int lanes __attribute__((vector_size(16)));
typedef int spaced __attribute__((aligned(32)));

static async lanes doubled(lanes value) {
    return value * await id(2);
}

static async double complex rotated(double complex value) {
    return value * I + await id(0);
}

static async void arithmetic(void) {
    bool truth = 2;
    long double precise = 1.0L / 3;
    float single = 0.1f;
    uint64_t big = UINT64_MAX;
    double complex z = await rotated(1 + 2 * I);
    __real__ z += await id(1);
    lanes v = {1, 2, await id(3), 4};
    v = v + await doubled(v);
    v[await id(1)] += await id(1);
    int local_lanes __attribute__((vector_size(8))) = {5, 6};
    _Atomic int shared = 1;
    atomic_long counter = await id(2);
    atomic_flag flag = ATOMIC_FLAG_INIT;
    _Atomic(int *) link = &global;
    shared += await id(2);
    atomic_fetch_add(&counter, await id(3));
    long expected = 5;
    CHECK(atomic_compare_exchange_strong(&counter, &expected, await id(6)));
    atomic_store_explicit(&shared, atomic_load(&shared) + await id(1), memory_order_relaxed);
    CHECK(truth == 1 && precise == 1.0L / 3 && single == 0.1f && big + 1 == 0);
    CHECK(creal(z) == -1 && cimag(z) == 1 && v[1] == 7 && v[2] == 9 && local_lanes[1] == 6);
    CHECK(shared == 4 && counter == 6 && !atomic_flag_test_and_set(&flag) && *link == 1);
#ifdef __SIZEOF_INT128__
    unsigned __int128 huge = (unsigned __int128)big << await id(8);
    CHECK_EQ(huge >> await id(64), 255);
#endif
}

static bool is_aligned(const void *address, uintptr_t bytes) {
    const void *volatile hidden = address;
    return (uintptr_t)hidden % bytes == 0;
}

static async void alignment(void) {
    enum { LINE = 128 };
    char before = 1;
    alignas(64) char a[3] = "a", b = 'b';
    char c[5] __attribute__((aligned(LINE)));
    alignas(long double) char d;
    spaced e = 5;
    struct {
        alignas(256) char inside;
    } f;
    await id(0);
    CHECK(is_aligned(a, 64) && is_aligned(&b, 64) && is_aligned(c, LINE) && is_aligned(&e, 32));
    CHECK(is_aligned(&d, alignof(long double)) && is_aligned(&f, 256) && before);
}

static async void local_types(void) {
    struct later;
    struct pair {
        struct later *link;
        enum color { RED, GREEN = 5 } color;
        struct inner {
            short a, b;
        } inner;
    } pair = {NULL, GREEN, {1, 2}};
    struct later {
        struct pair *back;
        char bytes[GREEN];
    } later = {&pair, "abcd"};
    typedef struct {
        int count;
    } box, *box_pointer;
    typedef box boxes[2];
    boxes many = {{1}, {2}};
    box_pointer second = &many[1];
    union {
        uint32_t word;
        unsigned char bytes[4];
    } pun = {.word = 0x01010101};
    struct __attribute__((packed)) tight {
        char a;
        int b;
    } tight = {1, 2};
    struct {
        char a;
        int b;
    } __attribute__((packed)) tighter = {3, 4};
    enum { OFF, ON } power = ON;
    struct inner copy = pair.inner;
    pair.link = &later;
    await id(0);
    {
        struct pair {
            double only;
        } other = {0.5};
        struct node {
            char different;
        } hides = {'h'};
        node outer = {NULL, 3};
        typedef char box;
        box small = 'c';
        await id(0);
        CHECK(other.only == 0.5 && hides.different == 'h' && outer.value == 3 && sizeof small == 1);
    }
    switch (pair.color) {
    case RED:
        abort();
    case GREEN:
        await id(0);
    }
    CHECK(pair.link->back == &pair && later.bytes[3] == 'd' && second->count == 2);
    CHECK(pun.bytes[await id(3)] == 1 && sizeof tight + sizeof tighter == 10 && power == ON);
    CHECK(tight.b + tighter.b + copy.b == 8 && offsetof(struct pair, inner.b) > 0 && !OFF);
    __typeof__(pair) same = pair;
    __typeof__(many[0]) *element = many;
    await id(0);
    CHECK(same.color == GREEN && element->count == 1);
}

struct big {
    int values[50];
    const char tag;
};

static async struct big bumped(struct big given, int index) {
    given.values[index] += await id(1);
    return given;
}

static async int decays(int row[3], triple other, int grid[][2], int function(int), int count,
                        const int sized[static count]) {
    await id(0);
    row++;
    return *row + other[2] + grid[1][1] + function(-1) + sized[count - 1];
}

static async int (*chooses(int which))(int) {
    return await id(which) ? abs : NULL;
}

static async triple *points_at_array(void) {
    static triple kept = {1, 2, 3};
    return &kept + await id(0);
}

static async node *next_of(node *node) {
    await id(0);
    return node->next;
}

#if __STDC_VERSION__ > 201710
static async int old_style(int a, char b)
#else
static async int old_style(a, b)
int a;
char b;
#endif
{
    return a + await id(b);
}

static async void parameters(void) {
    struct big first = {{1, 2}, 't'}, second = await bumped(await bumped(first, 1), 1);
    CHECK(first.values[1] == 2 && second.values[1] == 4 && second.tag == 't');
    int row[3] = {1, 2, 3}, grid[2][2] = {{0}, {0, 4}};
    CHECK_EQ(await decays(row, row, grid, abs, 3, row), 13);
    CHECK((await chooses(1))(-2) == 2 && (*await points_at_array())[2] == 3);
    node ring = {&ring, 0};
    CHECK(await next_of(&ring) == &ring && await old_style(1, 2) == 3);
}

static int *escaped;

static async int escapes(int how, int parameter) {
    int x = 5;
    struct {
        int row[2];
    } s = {{5}};
    struct node n = {NULL, 5};
    int grid[2][2] = {{0}, {5}};
    int *places[] = {&x, s.row, (int[]){5}, &parameter, &n.value, grid[1], &*&s.row[0]};
    escaped = places[how];
    await id(0);
    return *escaped;
}

static async void pointers(void) {
    for (int how = 0; how < 7; how++)
        CHECK_EQ(await escapes(how, 5), 5);
    /* Blocks share storage, under different types. */
    for (int lap = 0; lap < 2; lap++) {
        {
            float real[2] = {1.5f, 2.5f}, *at = real;
            await id(0);
            CHECK(at[lap] == 1.5f + lap);
        }
        {
            int whole[2] = {1, 2}, *at = whole;
            await id(0);
            CHECK(at[lap] == 1 + lap);
        }
    }
    int maybe;
    if (global)
        maybe = 3;
    await id(0);
    if (global)
        CHECK_EQ(maybe, 3);
    int unused __attribute__((unused)) = await id(1), only_cast = 2;
    await id(0);
    (void)only_cast;
}

int main(void) {
    char only = 'o';
    RUN(shadows(1));
    RUN(arrays());
    RUN(qualifiers(1, 2, 3, &only));
    RUN(arithmetic());
    RUN(alignment());
    RUN(local_types());
    RUN(parameters());
    RUN(pointers());
}

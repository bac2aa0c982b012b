// RUN: %four_ways(-Wno-missing-braces -Wno-missing-field-initializers -Wno-override-init %s)

/* A large variable is initialised in the frame, with no copy on the native stack. Each is compared
 * with a static one that has the same initialiser. */
#include <signal.h>
#include <sys/resource.h>
#include "twice.h"

DEFINE_ID

enum { LARGE = 1 << 19 };

struct point {
    int x, y;
};

struct record {
    int first;
    unsigned : 3, bits : 5;
    union {
        char letter;
        long number;
    };
    struct point corners[2];
    const char *name;
    char text[LARGE];
    const int last;
};

#define SAME(T, declarator, ...)                                                                   \
    do {                                                                                           \
        static T expected declarator = __VA_ARGS__;                                                \
        for (int lap = 0; lap < 2; lap++) {                                                        \
            T actual declarator = __VA_ARGS__;                                                     \
            await id(0);                                                                           \
            CHECK(memcmp(&actual, &expected, sizeof actual) == 0);                                 \
            memset((void *)(uintptr_t)&actual, 0xff, sizeof actual);                               \
        }                                                                                          \
    } while (0)

static async void arrays(void) {
    SAME(char, [LARGE], { 1 });
    SAME(char, [LARGE], "text");
    SAME(const char, [LARGE], { "text" });
    SAME(short, [LARGE], { 1, [7] = 2, 3, [9 ... LARGE - 2] = -1, 4 });
    SAME(char, [2][LARGE], {"long", {1, 2}});
    SAME(struct point, [LARGE / 8], { 1, 2, {3}, [5].y = 4, 5, [8 ... 9] = {.y = 6} });
}

static async void records(void) {
    // NOLINTBEGIN(bugprone-suspicious-memory-comparison): the padding must be cleared too
    SAME(struct record, , {1, 2, 'c', 3, 4, {5}, NULL, "text", 6});
    SAME(struct record, , {.number = 1, {{2}}, .text[3] = 'x', 'y', .bits = 7, .last = 8});
    // NOLINTEND(bugprone-suspicious-memory-comparison)
}

union either {
    int whole;
    char bytes[4];
};

struct nested {
    int first;
    struct {
        int second, third;
    };
    int rest[2000];
};

/* These are left to the compiler, and so have to fit the stack. */
static async void overrides(void) {
    SAME(char, [2][5000], {"long", {1, 2}, [0] = "a"});
    SAME(union either, [2000], {[3].whole = 1, [3] = {.bytes = {1, 2}}, [3].bytes[2] = 1});
    SAME(struct nested, , {.third = 2, .first = 3, {7}});
}

struct renamed {
    int old, current;
    char name[8], rest[5000];
    struct sigaction action;
};
#define old current

static async void names_and_selections(void) {
    struct renamed first = {1};
    struct renamed selected = {.name = _Generic(1, int: "int")};
    struct renamed handler = {.action.sa_handler = SIG_IGN};
    await id(0);
    CHECK(first.current == 0 && selected.name[2] == 't' && handler.action.sa_handler == SIG_IGN);
}

#define PAIR 3, 4

static async void computed_values(void) {
    struct point corner = {8, 9};
    struct record made = {note('a'), .corners = {corner, PAIR}, .last = await id(note('b'))};
    const struct record copy = made;
    struct record literal = (struct record){.first = corner.y};
    await id(0);
    CHECK_NOTES("ab");
    CHECK_EQ(copy.first + copy.last + literal.first, 'a' + 'b' + 9);
    CHECK_EQ(made.corners[0].y * made.corners[1].y, 36);
}

int main(void) {
    CHECK(setrlimit(RLIMIT_STACK, &(struct rlimit){LARGE / 2, LARGE / 2}) == 0);
    RUN(arrays());
    RUN(records());
    RUN(overrides());
    RUN(names_and_selections());
    RUN(computed_values());
}

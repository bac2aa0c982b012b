// REQUIRES: linux
// RUN: %four_ways(%s)
// RUN: %erased(%s)

/* Macros and directives in and around coroutines: the user's own, and the C library's. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#if defined(__clang__) && !defined(__GLIBC__) /* musl's fabs warns once it has been expanded */
#pragma clang diagnostic ignored "-Wabsolute-value"
#endif
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stddef.h>
#include <sys/param.h>
#ifdef __GLIBC__
#include <sys/queue.h>
#endif
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <tgmath.h>
#include <unistd.h>
#include "twice.h"

DEFINE_ID

#define JOIN(a, b) JOIN_NOW(a, b)
#define JOIN_NOW(a, b) a##b
#define QUOTE(...) #__VA_ARGS__
#define COUNT(array) (sizeof(array) / sizeof *(array))

static async int hit(int event) {
    return note(await id(event));
}

#define TWICE(x) ((x) + (x))
#define NEVER(x) 0
#define HIT(event) await hit(event)
#define CALL(function, ...) await function(__VA_ARGS__)
#define WAIT await
#define ALIAS hit
#define LARGER(a, b)                                                                               \
    ({                                                                                             \
        __typeof__(a) a_ = (a), b_ = (b);                                                          \
        a_ > b_ ? a_ : b_;                                                                         \
    })
#define PLUS +
#define ARGUMENTS ('e')

static async void hold_words(void) {
    int a = TWICE(await hit('a')) + NEVER(await hit('!'));
    CHECK_EQ(a, 2 * 'a');
    HIT('b');
    CALL(hit, 'c');
    WAIT ALIAS('d');
    await hit ARGUMENTS;
    a = LARGER(await id(1), LARGER(HIT('f'), 3)) PLUS await id(1);
    CHECK_EQ(a, 'g');
    CHECK_NOTES("aabcdef");
    CHECK(strcmp(QUOTE(await id(a)), "await id(a)") == 0);
}

#define BUFFER(name, size)                                                                         \
    char name[size] = "";                                                                          \
    size_t name##_used = 0
#define PUSH(name, c) (name[name##_used++] = (char)(c))
#define REPEAT(count) for (int JOIN(lap, __LINE__) = 0; JOIN(lap, __LINE__)++ < (count);)
#define FOREVER for (;;)
#define UNLESS(condition) if (!(condition))
#define BEGIN {
#define END }
#define TRY(call)                                                                                  \
    do {                                                                                           \
        if ((status = (call)) < 0)                                                                 \
            goto failed;                                                                           \
    } while (0)
#define REQUIRE(condition)                                                                         \
    if (!(condition))                                                                              \
    return -2
#define SKIP_IF(condition)                                                                         \
    if (condition)                                                                                 \
    continue
#define TOP stack[depth - 1]
#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) kept = a;                                                                    \
        a = b;                                                                                     \
        b = kept;                                                                                  \
    } while (0)
#define SHOW(x) (strcmp(#x, "stack[0]") == 0 ? (x) : -1)
#define FIELD(name) .name = name
#define WITH(before, after) for (int once = ((before), 1); once; once = ((after), 0))
#define ON(value)                                                                                  \
    break;                                                                                         \
    case value

static async int tries(int value) {
    int status;
    REQUIRE(await id(value));
    TRY(await id(value));
    return 0;
failed:
    return status;
}

static async void declare_loop_and_jump(void) {
    BUFFER(line, 8);
    REPEAT(await id(2))
    PUSH(line, await id('x'));
    CHECK(line_used == 2 && strcmp(line, "xx") == 0);
    int stack[2] = {1, 2}, depth = 2;
    FOREVER BEGIN TOP += await id(1);
    UNLESS(await id(TOP) < 4) break;
    END SWAP(stack[0], stack[await id(1)]);
    CHECK(SHOW(stack[0]) == 4 && TOP == 1);
    for (int i = 0; i < 3; i += await id(1)) {
        SKIP_IF(i == 1);
        WITH(await hit('<'), await hit('>'))
        switch (i) {
            ON(0) : await hit('a');
            ON(2) : await hit('c');
        }
    }
    CHECK_NOTES("<a><c>");
    CHECK(await tries(0) == -2 && await tries(-5) == -5 && await tries(1) == 0);
    int *address = &depth;
    struct {
        int depth;
    } named = {FIELD(depth)};
    await id(0);
    CHECK(named.depth == *address && COUNT(stack) == 2);
}

#define COLORS(X) X(red, 1) X(green, 2) X(blue, 3)
#define DEFINE_GETTER(name, value)                                                                 \
    static async int get_##name(void) {                                                            \
        return await id(value) + (strcmp(__func__, "get_" #name) != 0);                            \
    }
COLORS(DEFINE_GETTER)

#define UNIQUE(value) UNIQUE_AS(JOIN(unique, __COUNTER__), value)
#define UNIQUE_AS(name, value)                                                                     \
    int name[1] = {value};                                                                         \
    total += await id(0) + *name

static async void generate_code(void) {
#define DECLARE(name, value) int name = await get_##name();
    COLORS(DECLARE)
#undef DECLARE
    CHECK_EQ(red * 100 + green * 10 + blue, 123);
    int total = 0, first_count = __COUNTER__;
    UNIQUE(1);
    UNIQUE(2);
    CHECK(total == 3 && __COUNTER__ == first_count + 3);
    int line = __LINE__, lines[] = {await id(__LINE__),
                                    // The operands keep their lines when they are moved.
                                    __LINE__, await id(__LINE__)};
    CHECK(lines[0] == line && lines[1] == line + 2 && lines[2] == line + 2);
    CHECK(__LINE__ == line + 4 && strstr(__FILE__, "macros.c"));
}

static async void directives(void) {
    int total = 0;
#define SIZE 3
    int small[SIZE] = {[SIZE - 1] = 1};
#undef SIZE
#define SIZE 5
    int large[SIZE] = {0};
    await id(0);
    CHECK(COUNT(small) == 3 && COUNT(large) == 5 && small[2]);
#if SIZE > 4
    total += await id(1);
#elif SIZE > 2
    total += await id(100);
#else
    this is not C
#endif
#if 0
    await is prose here
#endif
    total += await id(
#ifdef SIZE
        2
#else
        200
#endif
    );
#ifdef SIZE
    if (await id(total) == 3) {
#else
    if (0) {
#endif
        total++;
    }
    if (await id(1)
#ifndef UNSET
        && await id(2)
#endif
    )
        total++;
    CHECK_EQ(total, 5);
#include "Inputs/fragment.inc"
#define STEP(name, value) int name = await id(value);
#include "Inputs/steps.def"
#undef STEP
    int table[] = {
#define STEP(name, value) name *value,
#include "Inputs/steps.def"
#undef STEP
    };
    enum {
#define STEP(name, value) name##_step = value,
#include "Inputs/steps.def"
#undef STEP
    } step = second_step;
    await id(0);
    CHECK(total == 10 && table[1] == 4 && step == 2);
#pragma GCC unroll 2
    for (int i = 0; i < 4; i++)
        total += i;
#pragma GCC unroll 2
    for (int i = 0; i < 4; i++)
        total += await id(i);
#pragma GCC unroll 2
    while (await id(total) < 24)
        total++;
    CHECK_EQ(total, 24);
}

#ifdef __GLIBC__
struct entry {
    int value;
    TAILQ_ENTRY(entry) link;
};

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

static async void only_in_glibc(void) {
    TAILQ_HEAD(entries, entry) queue = TAILQ_HEAD_INITIALIZER(queue);
    struct entry entries[2] = {{.value = 'x'}, {.value = 'y'}}, *at;
    TAILQ_INSERT_TAIL(&queue, &entries[0], link);
    TAILQ_INSERT_TAIL(&queue, &entries[await id(1)], link);
    TAILQ_FOREACH(at, &queue, link)
    await hit(at->value);
    TAILQ_FOREACH_REVERSE(at, &queue, entries, link)
    await hit(CONTAINER_OF(&at->link, struct entry, link)->value);
    CHECK(TEMP_FAILURE_RETRY(await hit('r')) == 'r');
    CHECK_NOTES("xyyxr");
}
#endif

static async void library(void) {
    assert(await hit('a') == 'a');
    CHECK_NOTES("a");
    fd_set set;
    FD_ZERO(&set);
    FD_SET(await id(3), &set);
    struct sigaction action = {.sa_handler = SIG_IGN};
    struct stat status = {.st_mode = S_IFDIR, .st_mtime = await id(5)};
    CHECK(FD_ISSET(3, &set) && action.sa_handler == SIG_IGN && S_ISDIR(status.st_mode));
    CHECK(status.st_mtime == 5 && WEXITSTATUS(await id(0x300)) == 3);
    CHECK(isdigit(await id('1')) && toupper(await hit('q')) == 'Q');
    CHECK(ntohs(htons(await id(258))) == 258 && MAX(await id(1), 2) == 2);
    float real = fabs((float)await id(-2));
    CHECK(!isnan(real + await id(0)) && !signbit(real) && fabs(real) == 2);
    CHECK_NOTES("q");
    char line[24];
    snprintf(line, sizeof line, "%" PRId64, INT64_C(1) << await id(40));
    fprintf(stderr, "%.*s", await id(0), line);
}

#define NDEBUG
#include <assert.h>

static async void without_assertions(void) {
    assert(await hit('!'));
    await id(0);
    CHECK_NOTES("");
}

/* The name that generated code gives the frame, when it is free. */
#define co 6
#define SIX co

static async int among_macros(int value) {
    return await id(value) + SIX;
}

static async void common_names(void) {
    CHECK_EQ(await among_macros(1), 7);
}

int main(void) {
    RUN(hold_words());
    RUN(declare_loop_and_jump());
    RUN(generate_code());
    RUN(directives());
#ifdef __GLIBC__
    RUN(only_in_glibc());
#endif
    RUN(library());
    RUN(without_assertions());
    RUN(common_names());
}

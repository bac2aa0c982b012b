/* Runs each case twice: with an `id` that returns at once, and with one that suspends. Under
 * -DERASED the words vanish, and the same cases run as plain C. */
#ifndef TEST_SUPPORT_TWICE_H
#define TEST_SUPPORT_TWICE_H

#include <string.h>

#include "check.h"

/* Cases note what happens, a letter for each event, and then compare the order. */
static char notes[256];

static inline int note(int event) {
    size_t length = strlen(notes);
    CHECK(length + 1 < sizeof notes);
    notes[length] = (char)event;
    notes[length + 1] = '\0';
    return event;
}

static inline void check_notes(const char *expected, const char *file, int line) {
    check_true(strcmp(notes, expected) == 0, notes, file, line);
    notes[0] = '\0';
}

#define CHECK_NOTES(expected) check_notes(expected, __FILE__, __LINE__)

#ifdef ERASED
#define async
#define await
#define DEFINE_ID                                                                                  \
    static int id(int value) {                                                                     \
        return value;                                                                              \
    }
#define RUN(call) call
#else
#include <cawait/keywords.h>

static int id_suspends;

#define DEFINE_ID                                                                                  \
    static async int id(int value) {                                                               \
        if (id_suspends)                                                                           \
            await caw_suspend();                                                                   \
        return value;                                                                              \
    }

static inline void ignore_wake(caw_waker *waker) {
    (void)waker;
}

/* Spoils whatever a coroutine has left on the native stack. */
static __attribute__((noinline, unused)) void scribble(void) {
    volatile uint64_t stack[256];
    for (size_t i = 0; i < sizeof stack / sizeof *stack; i++)
        stack[i] = 0xa5a5a5a5a5a5a5a5;
}

/* Gives the number of suspensions. */
static inline long drive(caw_coro *call) {
    static caw_waker waker = {ignore_wake};
    long suspensions = 0;
    CHECK(call);
    for (; caw_coro_poll(call, &waker); suspensions++)
        scribble();
    caw_coro_free(call);
    return suspensions;
}

#define RUN(call)                                                                                  \
    for (id_suspends = 0; id_suspends < 2; id_suspends++)                                          \
    CHECK_EQ(drive(caw_new(call)) > 0, id_suspends)
#endif

#endif

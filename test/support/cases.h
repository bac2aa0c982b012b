/* Runs async cases, each on a loop of its own whose virtual clock starts at 0. */
#ifndef TEST_SUPPORT_CASES_H
#define TEST_SUPPORT_CASES_H

#include <string.h>

#include <cawait/runtime.h>

#include "allocator.h"
#include "check.h"

/* Cases note what happens, a letter for each event, and then compare the order. */
static char notes[256];

static inline void note(char event) {
    size_t length = strlen(notes);
    CHECK(length + 1 < sizeof notes);
    notes[length] = event;
    notes[length + 1] = '\0';
}

static inline int is_seeded(void) {
    return getenv("CAW_SEED") != NULL;
}

static inline int has_same_letters(const char *one, const char *other) {
    int counts[256] = {0};
    for (; *one && *other; one++, other++) {
        counts[(unsigned char)*one]++;
        counts[(unsigned char)*other]--;
    }
    return *one == *other && memcmp(counts, (int[256]){0}, sizeof counts) == 0;
}

/* Under a seed the same must happen, in any order. */
static inline int notes_are(const char *expected) {
    if (is_seeded() ? has_same_letters(notes, expected) : strcmp(notes, expected) == 0)
        return 1;
    fprintf(stderr, "noted: %s\n", notes);
    return 0;
}

static inline void run_case(caw_coro *call) {
    notes[0] = '\0';
    CHECK_EQ(caw_set_clock("virtual"), 0);
    CHECK_EQ(caw_run_coro(call), 0);
    check_no_block_is_left();
}

#define RUN_CASE(call) run_case((count_blocks(), caw_new(call)))
/* For a case that is about the order of ready tasks or equal timers, or stages a race by it. */
#define ORDERED_CASE(call) (is_seeded() ? (void)0 : RUN_CASE(call))

#endif

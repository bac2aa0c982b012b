/* Checks that need no C library. A failure is a panic, which each target's harness prints. */
#ifndef TEST_BARE_EXPECT_H
#define TEST_BARE_EXPECT_H

#include <cawait/core.h>

#define TEXT_OF(number) #number
#define LINE_TEXT(number) TEXT_OF(number)
#define EXPECT(...) expect(!!(__VA_ARGS__), "the check on line " LINE_TEXT(__LINE__) " failed")

static inline void expect(int holds, const char *message) {
    if (!holds)
        caw_panic(message);
}

/* Cases note what happens, a letter for each event, and then compare the order. */
static char notes[32];
static unsigned note_count;

static inline void note(int event) {
    EXPECT(note_count < sizeof notes);
    notes[note_count++] = (char)event;
}

/* Also forgets them. */
static inline int notes_are(const char *expected) {
    unsigned same = 0, count = note_count;
    while (same < count && notes[same] == expected[same])
        same++;
    note_count = 0;
    return same == count && !expected[same];
}

#endif

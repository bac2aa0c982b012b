/* Runs async cases with no heap, each on a loop of its own. */
#ifndef TEST_BARE_LOOPS_H
#define TEST_BARE_LOOPS_H

#include <cawait.h>

#include "expect.h"

/* Long enough for a small processor to run all that is ready. */
#define TICK (20 * CAW_MS)

static caw_ns case_start;

static inline long ticks_passed(void) {
    return (long)((caw_now() - case_start) / TICK);
}

static inline void run_on_clock(const char *clock, caw_coro *call) {
    EXPECT(caw_set_clock(clock) == 0);
    case_start = *clock == 'v' ? 0 : caw_now();
    EXPECT(caw_run_coro(call) == 0);
}

/* A bare target's clock is simulated, so there the real one is steady too. */
#define RUN_CASE(f)                                                                                \
    do {                                                                                           \
        caw_frame(f) frame;                                                                        \
        run_on_clock("virtual", caw_init(&frame, f()));                                            \
        if (!__STDC_HOSTED__)                                                                      \
            run_on_clock("real", caw_init(&frame, f()));                                           \
    } while (0)

/* Notes the letter after so many ticks, or its capital if it is cancelled first. */
static inline async int nap(int ticks, char letter) {
    int error = await caw_sleep(ticks * TICK);
    EXPECT(error == 0 || error == -ECANCELED);
    note(error ? letter - 'a' + 'A' : letter);
    return error;
}

#endif

/* How the waits of a caw_select, called its arms, agree on the one that takes effect.
 *
 * Whoever would hand something to an arm first claims the select, by putting the arm's wait in
 * `choice`. That is NULL only while the task is parked on all of its arms. */
#ifndef CAWAIT_SCHED_SELECT_H
#define CAWAIT_SCHED_SELECT_H

#include "loop.h"

typedef struct caw__select_co_wait selection;

/* The arms are being started, and one may yet finish at once. */
#define CHOICE_ENLISTING ((caw_wait *)1)
/* The same, and another thread has passed an arm over for that reason. All have to start again. */
#define CHOICE_DISTURBED ((caw_wait *)2)

static inline caw_wait *choice_of(const selection *select) {
    return __atomic_load_n(&select->choice, __ATOMIC_RELAXED);
}

static inline bool swap_choice(selection *select, caw_wait *expected, caw_wait *choice) {
    if (CAW__HAS_IO && select->is_shared)
        return __atomic_compare_exchange_n(&select->choice, &expected, choice, false,
                                           __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    if (select->choice != expected)
        return false;
    select->choice = choice;
    return true;
}

/* From any thread. False if the arm cannot be served, and then it never will be. */
static inline bool claim_arm(selection *select, caw_wait *arm) {
    return !(choice_of(select) == CHOICE_ENLISTING &&
             swap_choice(select, CHOICE_ENLISTING, CHOICE_DISTURBED)) &&
           swap_choice(select, NULL, arm);
}

/* An arm's frame is never part of a chain, so its link is free to hold the wait that it parked on.
 * NULL if that has ended, or never began. */
static inline caw_wait *parked_wait_of(const caw_coro *arm) {
    caw_wait *wait = (caw_wait *)(void *)arm->link;
    return arm->link != arm && wait->type ? wait : NULL;
}

#endif

/* Waiting for exactly one of several things. Part of <cawait/runtime.h>. */
#ifndef CAWAIT_RUNTIME_SELECT_H
#define CAWAIT_RUNTIME_SELECT_H

/* Awaited, it gives the index of the one call that took effect, or -ECANCELED if none did. The
 * others have done nothing, and their dests are untouched. Each is a wait that is CAW_SELECTABLE.
 */
#define caw_select(...) caw__select(caw_new_list(0, __VA_ARGS__))
caw_async int caw__select(caw_coro *arms);

/* What the tool puts in place of that list. An arm's `host` is the next, and its `host_count` is
 * how many follow. */
CAW__INLINE caw_coro *caw__arm_before(caw_coro *arm, caw_coro *next, uint16_t following) {
    arm->host = next;
    arm->host_count = following;
    return arm;
}

struct caw__select_co_wait {
    caw_wait wait;
    caw_coro *arms;
    caw_wait *choice; /* see sched/select.h */
    int outcome;
    unsigned parked; /* arms whose waits have not ended */
    bool is_shared;  /* another thread may make the choice */
};
CAW__API int caw__select_co_wait_start(struct caw__select_co_wait *, caw_context *, int *result,
                                       caw_coro *arms);
CAW__API int caw__select_co_wait_step(struct caw__select_co_wait *, caw_context *, int *result);

#endif

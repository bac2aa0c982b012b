/* Timers in a hierarchical wheel that is exact to the nanosecond.
 *
 * A deadline is read as digits: 4 bits, then 8 bits at a time. A timer lies at the level of the
 * highest digit in which it differs from `base`, in the slot of that digit, so the first occupied
 * slot holds the earliest timer. When time reaches a slot its timers are dealt out, in order, to
 * the lower levels. Equal deadlines always share a slot, and so fire in the order they were added.
 *
 * That takes 37 KB. A bare target has few timers and little memory, so all of its timers lie in the
 * sorted list that otherwise holds those which never fire. */
#ifndef CAWAIT_SCHED_WHEEL_H
#define CAWAIT_SCHED_WHEEL_H

#include "list.h"

enum { WHEEL_HAS_LEVELS = CAW__HOSTED, WHEEL_SLOTS = WHEEL_HAS_LEVELS ? 9 * 256 : 1 };

struct caw__wheel {
    struct caw__link sorted; /* the timers that are in no slot */
    uint64_t occupied_words; /* bit i: occupied[i] is not 0 */
    caw_ns base;             /* no deadline is earlier */
    uint64_t dice;           /* 0 unless CAW_SEED is to choose among equals, here and in the loop */
#if CAW__HOSTED
    /* A slot that was lately added to, and its deadlines. Timeouts of one length mostly share it.
     */
    struct caw__link *recent;
    uint64_t recent_start, recent_span; /* the span is 0 once any slot has been vacated */
#endif
    uint64_t occupied[(WHEEL_SLOTS + 63) / 64];
    struct caw__link slots[WHEEL_SLOTS]; /* each is valid only while it is occupied */
};

void caw__wheel_init(struct caw__wheel *wheel, caw_ns now);

/* Stops the timers that have a deadline, so that their owners may outlive the wheel. */
void caw__wheel_clear(struct caw__wheel *wheel);

/* Fires the timers that are due at `now`, and returns how many. With levels it stops at `most`. */
size_t caw__wheel_expire(struct caw__wheel *wheel, caw_ns now, size_t most);

/* A time at or before the first deadline, or CAW_FOREVER. Expiring at that time makes progress. */
caw_ns caw__wheel_next(const struct caw__wheel *wheel);

/* SplitMix64, with an even step: a state that is odd stays so, and is never 0. */
static inline uint64_t roll(uint64_t *dice) {
    uint64_t bits = *dice += UINT64_C(0x9e3779b97f4a7c16);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline caw_timer *timer_of(const struct caw__link *link) {
    return caw_container_of(link, caw_timer, link);
}

static inline unsigned wheel_shift(unsigned level) {
    return level ? 8 * level - 4 : 0;
}

/* Whether a timer may come due. */
static inline bool wheel_is_turning(const struct caw__wheel *wheel) {
    return WHEEL_HAS_LEVELS ? wheel->occupied_words != 0 : !list_is_empty(&wheel->sorted);
}

/* Where a timer goes that is in no slot. */
static inline struct caw__link *wheel_sorted_place(struct caw__wheel *wheel, caw_ns deadline) {
    struct caw__link *head = &wheel->sorted;
    while (!WHEEL_HAS_LEVELS && head->previous != &wheel->sorted &&
           timer_of(head->previous)->deadline > deadline)
        head = head->previous;
    return head;
}

#if CAW__HOSTED
static inline struct caw__link *wheel_occupy(struct caw__wheel *wheel, uint64_t deadline) {
    if (deadline - wheel->recent_start < wheel->recent_span)
        return wheel->recent;
    unsigned level = (67 - (unsigned)__builtin_clzll((deadline ^ (uint64_t)wheel->base) | 1)) / 8;
    unsigned slot = level * 256 + (uint8_t)(deadline >> wheel_shift(level));
    uint64_t bit = (uint64_t)1 << slot % 64;
    struct caw__link *head = &wheel->slots[slot];
    if (!(wheel->occupied[slot / 64] & bit)) {
        wheel->occupied[slot / 64] |= bit;
        wheel->occupied_words |= (uint64_t)1 << slot / 64;
        list_init(head);
        return head;
    }
    wheel->recent = head;
    wheel->recent_span = (uint64_t)1 << wheel_shift(level);
    wheel->recent_start = deadline & -wheel->recent_span;
    return head;
}
#endif

/* The deadline must not be before the base. */
static inline void wheel_add(struct caw__wheel *wheel, caw_timer *timer) {
#if CAW__HOSTED
    if (CAW__LIKELY(timer->deadline != CAW_FOREVER)) {
        list_append(wheel_occupy(wheel, (uint64_t)timer->deadline), &timer->link);
        return;
    }
#endif
    list_append(wheel_sorted_place(wheel, timer->deadline), &timer->link);
}

static inline void wheel_vacate(struct caw__wheel *wheel, size_t slot) {
#if CAW__HOSTED
    wheel->recent_span = 0;
#endif
    wheel->occupied[slot / 64] &= ~((uint64_t)1 << slot % 64);
    if (!wheel->occupied[slot / 64])
        wheel->occupied_words &= ~((uint64_t)1 << slot / 64);
}

static inline void wheel_remove(struct caw__wheel *wheel, caw_timer *timer) {
    struct caw__link *next = timer->link.next;
    if (WHEEL_HAS_LEVELS && next == timer->link.previous && next != &wheel->sorted)
        wheel_vacate(wheel, (size_t)(next - wheel->slots));
    list_remove(&timer->link);
    timer->link.next = NULL;
}

#endif

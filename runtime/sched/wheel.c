/* Advancing the timer wheel. */
#include "wheel.h"

/* Looking through a few timers for the earliest saves waking up just to deal them out. */
enum { LONGEST_SEARCH = 8 };

static unsigned first_slot(const struct caw__wheel *wheel) {
    unsigned word = (unsigned)__builtin_ctzll(wheel->occupied_words);
    return word * 64 + (unsigned)__builtin_ctzll(wheel->occupied[word]);
}

static caw_ns start_of(const struct caw__wheel *wheel, unsigned slot) {
    unsigned shift = wheel_shift(slot / 256);
    return (caw_ns)((((uint64_t)wheel->base >> shift & ~(uint64_t)255) | slot % 256) << shift);
}

/* The timers of a crowded slot are far apart in memory, and following their links is what takes
 * the time. So a scout walks in from the other end meanwhile, and brings that half into the cache.
 */
static void deal_out(struct caw__wheel *wheel, unsigned slot) {
    struct caw__link *head = &wheel->slots[slot], *scout = head->previous;
    wheel_vacate(wheel, slot);
    for (struct caw__link *link = head->next, *next = NULL; link != head; link = next) {
        next = link->next;
        if (scout)
            scout = scout == link || scout == next ? NULL : scout->previous;
        /* Just below a timer there usually lies the task that it is about to wake. */
        __builtin_prefetch((char *)link - 64);
        /* And above it, the timers of tasks that were made after it. */
        __builtin_prefetch((char *)link + 2048);
        wheel_add(wheel, timer_of(link));
    }
}

void caw__wheel_init(struct caw__wheel *wheel, caw_ns now) {
    list_init(&wheel->sorted);
    if (!WHEEL_HAS_LEVELS)
        return;
    wheel->occupied_words = 0;
    wheel->base = now;
#if CAW__HOSTED
    wheel->recent_start = wheel->recent_span = 0;
#endif
    caw__memset(wheel->occupied, 0, sizeof wheel->occupied);
}

void caw__wheel_clear(struct caw__wheel *wheel) {
    while (WHEEL_HAS_LEVELS && wheel->occupied_words)
        wheel_remove(wheel, timer_of(wheel->slots[first_slot(wheel)].next));
    while (!list_is_empty(&wheel->sorted))
        wheel_remove(wheel, timer_of(wheel->sorted.next));
}

static size_t expire_sorted(struct caw__wheel *wheel, caw_ns now) {
    size_t fired = 0;
    for (; !list_is_empty(&wheel->sorted); fired++) {
        caw_timer *first = timer_of(wheel->sorted.next);
        if (first->deadline > now)
            break;
        wheel_remove(wheel, first);
        first->fire(first);
    }
    return fired;
}

static caw_timer *any_of_the_first(struct caw__wheel *wheel, const struct caw__link *head) {
    const struct caw__link *chosen = head->next, *link = chosen->next;
    for (unsigned seen = 2; link != head && seen <= LONGEST_SEARCH; seen++, link = link->next)
        if (roll(&wheel->dice) % seen == 0)
            chosen = link;
    return timer_of(chosen);
}

size_t caw__wheel_expire(struct caw__wheel *wheel, caw_ns now, size_t most) {
    if (!WHEEL_HAS_LEVELS)
        return expire_sorted(wheel, now);
    size_t fired = 0;
    while (wheel->occupied_words) {
        unsigned slot = first_slot(wheel);
        caw_ns start = start_of(wheel, slot);
        if (start > now)
            break;
        wheel->base = start;
        struct caw__link *head = &wheel->slots[slot];
        caw_timer *first = timer_of(head->next);
        if (slot < 256 || (head->next == head->previous && first->deadline <= now)) {
            if (CAW__UNLIKELY(wheel->dice))
                first = any_of_the_first(wheel, head);
            wheel_remove(wheel, first);
            first->fire(first);
            if (++fired == most)
                return fired;
        } else {
            deal_out(wheel, slot);
        }
    }
    wheel->base = now;
    return fired;
}

caw_ns caw__wheel_next(const struct caw__wheel *wheel) {
    if (!wheel_is_turning(wheel))
        return CAW_FOREVER;
    if (!WHEEL_HAS_LEVELS)
        return timer_of(wheel->sorted.next)->deadline;
    unsigned slot = first_slot(wheel), seen = 0;
    const struct caw__link *head = &wheel->slots[slot];
    caw_ns earliest = CAW_FOREVER;
    for (const struct caw__link *link = head->next; link != head; link = link->next) {
        if (++seen > LONGEST_SEARCH)
            return start_of(wheel, slot);
        if (timer_of(link)->deadline < earliest)
            earliest = timer_of(link)->deadline;
    }
    return earliest;
}

/* Circular lists for the frame pool. The head of a list is a link like any other. */
#ifndef CAWAIT_CORE_RING_H
#define CAWAIT_CORE_RING_H

#include <stdbool.h>

struct ring {
    struct ring *next, *previous;
};

static inline void ring_init(struct ring *ring) {
    ring->next = ring->previous = ring;
}

static inline bool ring_is_empty(const struct ring *ring) {
    return ring->next == ring;
}

static inline void ring_append(struct ring *ring, struct ring *link) {
    *link = (struct ring){ring, ring->previous};
    ring->previous->next = link;
    ring->previous = link;
}

/* Does nothing to a link that is in no list. */
static inline void ring_remove(struct ring *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
    ring_init(link);
}

#endif

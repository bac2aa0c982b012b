/* Rings of caw__link. The head of a list is a link like the others. */
#ifndef CAWAIT_SCHED_LIST_H
#define CAWAIT_SCHED_LIST_H

#include <cawait/runtime.h>

static inline void list_init(struct caw__link *head) {
    head->next = head->previous = head;
}

static inline bool list_is_empty(const struct caw__link *head) {
    return head->next == head;
}

static inline void list_append(struct caw__link *head, struct caw__link *link) {
    struct caw__link *last = head->previous;
    link->next = head;
    link->previous = last;
    last->next = link;
    head->previous = link;
}

/* Makes `head` a list of all that `from` had, and empties that. */
static inline void list_take(struct caw__link *head, struct caw__link *from) {
    list_append(from, head);
    from->previous->next = from->next;
    from->next->previous = from->previous;
    list_init(from);
}

static inline void list_remove(struct caw__link *link) {
    struct caw__link *next = link->next, *previous = link->previous;
    previous->next = next;
    next->previous = previous;
}

#endif

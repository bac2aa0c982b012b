/* Channels that any thread may use.
 *
 * Each end of the ring has a lock of its own, so that a sender and a receiver that both keep going
 * share nothing but the items. Whatever concerns a waiter takes both locks. As in a channel of one
 * loop, whoever finds the other side waiting moves the item for it. */
#ifndef CAWAIT_THREADS_SHARED_H
#define CAWAIT_THREADS_SHARED_H

#include "sched/item.h"
#include "sched/select.h"

#if CAW__HAS_IO
enum { CACHE_LINE = 64 };

struct end {
    _Alignas(CACHE_LINE) atomic_bool is_locked;
    bool needs_both; /* locks, since there is more to do than to move an item */
    uint8_t sulks;   /* short batches to take as they are, since waiting for more has not paid */
    size_t slot;     /* the next */
    size_t limit;    /* how far `moved` is known to be able to go */
    size_t missed;   /* by a subscription, since its last receive */
    _Alignas(CACHE_LINE) atomic_size_t moved; /* items in all, which the other end reads */
};

/* The ring of items follows. */
struct shared {
    struct caw__channel head;       /* whose queues stay empty */
    struct caw__link waiters[2];    /* by direction */
    struct caw__link subscriptions; /* of a broadcast, whose ring keeps the latest item */
    struct caw__link subscription;  /* in the broadcast's list, under its locks */
    struct shared *broadcast;       /* that this is a subscription of, or NULL */
    size_t holders;                 /* its owner, its waiters and its subscriptions */
    bool is_broadcast;
    struct end ends[2];
};

enum direction { SENDING, RECEIVING };

struct waiter {
    caw_remote_wait remote; /* whose loop is NULL for a thread that blocks */
    struct caw__link link;
    struct shared *channel;
    selection *select; /* that it is an arm of, or NULL */
    void *item;
};

static inline struct shared *shared_of(const struct caw__channel *channel) {
    return caw_container_of(channel, struct shared, head);
}

/* ring.c */
/* Returns -EAGAIN in place of waiting. With a `waiter`, that has then joined the line, and `joined`
 * has been called for it under the locks. */
int caw__shared_move(struct shared *channel, enum direction direction, void *item,
                     struct waiter *waiter, void (*joined)(struct waiter *));
/* Takes a waiter out of its line. False if it has been served, and is about to be woken. */
bool caw__shared_leave(struct waiter *waiter);

/* shared.c */
void caw__shared_wake(struct waiter *waiter, int result);
#endif

#endif

/* The ring of a shared channel, its lines of waiters, and broadcasts. */
#include "backend/spin.h"

#include "shared.h"

#if CAW__HAS_IO
#include <limits.h>

/* A program's thread sanitizer cannot see the atomics of a library that was built without it. Only
 * ELF lets these names stay undefined. */
#if defined(__ELF__) && !defined(__SANITIZE_THREAD__)
extern void __tsan_acquire(void *) __attribute__((weak, visibility("default")));
extern void __tsan_release(void *) __attribute__((weak, visibility("default")));
#else
static void (*const __tsan_acquire)(void *) = NULL, (*const __tsan_release)(void *) = NULL;
#endif

static __attribute__((noinline)) void wait_for_lock(struct end *end) {
    unsigned tries = 0;
    do
        caw__back_off(tries++);
    while (atomic_load_explicit(&end->is_locked, memory_order_relaxed) ||
           atomic_exchange_explicit(&end->is_locked, true, memory_order_acquire));
}

static inline void lock_end(struct end *end) {
    if (CAW__UNLIKELY(atomic_exchange_explicit(&end->is_locked, true, memory_order_acquire)))
        wait_for_lock(end);
}

static inline void unlock_end(struct end *end) {
    atomic_store_explicit(&end->is_locked, false, memory_order_release);
}

static void lock_both(struct shared *channel) {
    lock_end(&channel->ends[SENDING]);
    lock_end(&channel->ends[RECEIVING]);
    if (__tsan_acquire)
        __tsan_acquire(channel);
}

static void unlock_both(struct shared *channel) {
    bool is_special = __tsan_release || channel->is_broadcast || channel->head.is_closed;
    channel->ends[SENDING].needs_both =
        is_special || channel->broadcast || !list_is_empty(&channel->waiters[RECEIVING]);
    channel->ends[RECEIVING].needs_both = is_special || !list_is_empty(&channel->waiters[SENDING]);
    if (__tsan_release)
        __tsan_release(channel);
    unlock_end(&channel->ends[RECEIVING]);
    unlock_end(&channel->ends[SENDING]);
}

static size_t moved_by(const struct end *end) {
    return atomic_load_explicit(&end->moved, memory_order_acquire);
}

/* Returns how many items that end can move. */
static size_t look_across(struct shared *channel, enum direction direction) {
    struct end *end = &channel->ends[direction];
    end->limit =
        moved_by(&channel->ends[!direction]) + (direction == SENDING ? channel->head.capacity : 0);
    return end->limit - moved_by(end);
}

static bool knows_it_can_move(const struct end *end) {
    return moved_by(end) != end->limit;
}

static bool can_move(struct shared *channel, enum direction direction) {
    return knows_it_can_move(&channel->ends[direction]) || look_across(channel, direction);
}

/* An end that follows right behind the other makes the two processors trade cache lines for every
 * item. So while the other is seen to keep going, this one lets it get a batch ahead. */
static __attribute__((noinline)) bool can_move_batch(struct shared *channel,
                                                     enum direction direction) {
    enum { SMALLEST_BATCH = 8, LARGEST_BATCH = 128, PAUSES = 32, MOST_ROUNDS = 4, SULK = 64 };
    struct end *end = &channel->ends[direction];
    size_t batch = channel->head.capacity / 4, count = look_across(channel, direction);
    batch = batch < LARGEST_BATCH ? batch : LARGEST_BATCH;
    if (count >= batch || batch < SMALLEST_BATCH)
        return count;
    if (end->sulks) {
        end->sulks -= count > 0;
        return count;
    }
    size_t before = count;
    for (int round = 0; round < MOST_ROUNDS && count < batch; round++) {
        for (int i = 0; i < PAUSES; i++)
            caw__relax();
        count = look_across(channel, direction);
        if (count == before) {
            end->sulks = SULK;
            break;
        }
    }
    return count;
}

static unsigned char *next_slot(struct shared *channel, enum direction direction) {
    return (unsigned char *)(channel + 1) + channel->ends[direction].slot * channel->head.item_size;
}

/* Returns how many items were missed before this one. */
static inline int move_item(struct shared *channel, enum direction direction, void *item) {
    struct end *end = &channel->ends[direction];
    if (direction == SENDING)
        copy_item(&channel->head, next_slot(channel, SENDING), item);
    else
        copy_item(&channel->head, item, next_slot(channel, RECEIVING));
    if (++end->slot == channel->head.capacity)
        end->slot = 0;
    atomic_store_explicit(&end->moved, moved_by(end) + 1, memory_order_release);
    if (CAW__LIKELY(!end->missed))
        return 0;
    int missed = end->missed < INT_MAX ? (int)end->missed : INT_MAX;
    end->missed = 0;
    return missed;
}

/* An arm of a select is claimed through that instead. */
static bool claim_plain(struct waiter *waiter) {
    return !__atomic_exchange_n(&waiter->remote.wait.is_claimed, true, __ATOMIC_ACQ_REL);
}

/* Takes the first waiter that can be served onto `served`, which is woken once the locks are free.
 * One that cannot be stays a holder of the channel until it has left. */
static struct waiter *serve_next(struct shared *channel, enum direction direction,
                                 struct caw__link *served) {
    const selection *own = loop_or_null() ? loop_or_null()->enlisting : NULL;
    struct caw__link *line = &channel->waiters[direction];
    for (struct caw__link *link = line->next, *next = NULL; link != line; link = next) {
        struct waiter *waiter = caw_container_of(link, struct waiter, link);
        next = link->next;
        if (own && waiter->select == own)
            continue;
        list_remove(link);
        list_init(link);
        if (waiter->select ? claim_arm(waiter->select, &waiter->remote.wait)
                           : claim_plain(waiter)) {
            channel->holders--;
            list_append(served, link);
            return waiter;
        }
    }
    return NULL;
}

static void wake_all(struct caw__link *served, int result) {
    for (struct caw__link *link = served->next, *next = NULL; link != served; link = next) {
        next = link->next;
        caw__shared_wake(caw_container_of(link, struct waiter, link), result);
    }
}

static int send_locked(struct shared *channel, void *item, struct caw__link *served) {
    if (channel->head.is_closed)
        return -EPIPE;
    const struct waiter *receiver = serve_next(channel, RECEIVING, served);
    if (!receiver)
        return can_move(channel, SENDING) ? move_item(channel, SENDING, item) : -EAGAIN;
    copy_item(&channel->head, receiver->item, item);
    return 0;
}

static int receive_locked(struct shared *channel, void *item, struct caw__link *served) {
    if (channel->is_broadcast)
        caw__fail("a receive from a broadcast: receive from a caw_subscribe of it");
    bool has_item = can_move(channel, RECEIVING);
    int missed = has_item ? move_item(channel, RECEIVING, item) : 0;
    const struct waiter *sender = serve_next(channel, SENDING, served);
    if (sender && has_item && can_move(channel, SENDING))
        move_item(channel, SENDING, sender->item);
    else if (sender)
        copy_item(&channel->head, item, sender->item);
    else if (!has_item)
        return channel->head.is_closed ? -EPIPE : -EAGAIN;
    return missed;
}

static void send_over_oldest(struct shared *channel, void *item, struct caw__link *served) {
    while (send_locked(channel, item, served) == -EAGAIN && can_move(channel, RECEIVING)) {
        size_t missed = channel->ends[RECEIVING].missed;
        move_item(channel, RECEIVING, NULL);
        channel->ends[RECEIVING].missed = missed + (missed < INT_MAX);
    }
}

static struct shared *subscription_at(const struct caw__link *link) {
    return caw_container_of(link, struct shared, subscription);
}

static int broadcast_locked(struct shared *channel, void *item, struct caw__link *served) {
    if (channel->head.is_closed)
        return -EPIPE;
    send_over_oldest(channel, item, served);
    const struct caw__link *list = &channel->subscriptions;
    for (const struct caw__link *link = list->next; link != list; link = link->next) {
        lock_both(subscription_at(link));
        send_over_oldest(subscription_at(link), item, served);
        unlock_both(subscription_at(link));
    }
    return 0;
}

static __attribute__((noinline)) int move_with_care(struct shared *channel,
                                                    enum direction direction, void *item,
                                                    struct waiter *waiter,
                                                    void (*joined)(struct waiter *)) {
    if (direction == SENDING && channel->broadcast)
        caw__fail("a send to a subscription: send to its broadcast");
    struct caw__link served;
    list_init(&served);
    lock_both(channel);
    int outcome = direction == RECEIVING  ? receive_locked(channel, item, &served)
                  : channel->is_broadcast ? broadcast_locked(channel, item, &served)
                                          : send_locked(channel, item, &served);
    if (outcome == -EAGAIN && waiter) {
        *waiter = (struct waiter){.channel = channel, .item = item};
        list_append(&channel->waiters[direction], &waiter->link);
        channel->holders++;
        joined(waiter);
    }
    unlock_both(channel);
    wake_all(&served, 0);
    return outcome;
}

static inline int move_alone(struct shared *channel, enum direction direction, void *item) {
    struct end *end = &channel->ends[direction];
    lock_end(end);
    bool moves = !end->needs_both && (knows_it_can_move(end) || can_move_batch(channel, direction));
    int outcome = moves ? move_item(channel, direction, item) : -EAGAIN;
    unlock_end(end);
    return outcome;
}

int caw__shared_move(struct shared *channel, enum direction direction, void *item,
                     struct waiter *waiter, void (*joined)(struct waiter *)) {
    int outcome = direction == SENDING ? move_alone(channel, SENDING, item)
                                       : move_alone(channel, RECEIVING, item);
    return outcome == -EAGAIN ? move_with_care(channel, direction, item, waiter, joined) : outcome;
}

static size_t size_of(size_t item_size, size_t capacity) {
    return sizeof(struct shared) + capacity * item_size;
}

static void let_go_and_unlock(struct shared *channel) {
    bool is_last = !--channel->holders;
    unlock_both(channel);
    if (is_last)
        caw__block_free(channel, size_of(channel->head.item_size, channel->head.capacity),
                        _Alignof(struct shared));
}

bool caw__shared_leave(struct waiter *waiter) {
    if (!waiter->select && !claim_plain(waiter))
        return false;
    lock_both(waiter->channel);
    list_remove(&waiter->link);
    let_go_and_unlock(waiter->channel);
    return true;
}

struct caw__channel *caw__shared_new(size_t item_size, size_t capacity, bool is_broadcast) {
    if (item_size && capacity > (SIZE_MAX / 2 - sizeof(struct shared)) / item_size)
        return NULL;
    struct shared *channel =
        caw__block_alloc(size_of(item_size, capacity), _Alignof(struct shared));
    if (!channel)
        return NULL;
    *channel =
        (struct shared){.head = {.item_size = item_size, .capacity = capacity, .is_shared = true},
                        .holders = 1,
                        .is_broadcast = is_broadcast};
    list_init(&channel->waiters[SENDING]);
    list_init(&channel->waiters[RECEIVING]);
    list_init(&channel->subscriptions);
    unlock_both(channel);
    return &channel->head;
}

static struct shared *broadcast_of(const struct caw__channel *head) {
    if (!head->is_shared || !shared_of(head)->is_broadcast)
        caw__fail("caw_subscribe and caw_latest need the broadcast itself, from caw_broadcast_new");
    return shared_of(head);
}

struct caw__channel *caw__subscribe(struct caw__channel *head, size_t capacity) {
    struct shared *broadcast = broadcast_of(head);
    struct caw__channel *made = caw__shared_new(head->item_size, capacity ? capacity : 1, false);
    if (!made)
        return NULL;
    lock_both(broadcast);
    lock_both(shared_of(made));
    shared_of(made)->broadcast = broadcast;
    made->is_closed = head->is_closed;
    unlock_both(shared_of(made));
    list_append(&broadcast->subscriptions, &shared_of(made)->subscription);
    broadcast->holders++;
    unlock_both(broadcast);
    return made;
}

int caw__latest(struct caw__channel *head, void *item) {
    struct shared *broadcast = broadcast_of(head);
    lock_both(broadcast);
    bool has_item = can_move(broadcast, RECEIVING);
    if (has_item)
        copy_item(head, item, next_slot(broadcast, RECEIVING));
    unlock_both(broadcast);
    return has_item ? 0 : -EAGAIN;
}

size_t caw__shared_count(const struct caw__channel *head) {
    struct shared *channel = shared_of(head);
    lock_both(channel);
    size_t count = moved_by(&channel->ends[SENDING]) - moved_by(&channel->ends[RECEIVING]);
    unlock_both(channel);
    return count;
}

static void close_locked(struct shared *channel, struct caw__link *served) {
    channel->head.is_closed = true;
    while (serve_next(channel, RECEIVING, served) || serve_next(channel, SENDING, served))
        continue;
}

void caw__shared_close(struct caw__channel *head, bool frees) {
    struct shared *channel = shared_of(head);
    if (frees && channel->broadcast) {
        lock_both(channel->broadcast);
        list_remove(&channel->subscription);
        let_go_and_unlock(channel->broadcast);
    }
    struct caw__link served;
    list_init(&served);
    lock_both(channel);
    close_locked(channel, &served);
    const struct caw__link *list = &channel->subscriptions;
    for (const struct caw__link *link = list->next; link != list; link = link->next) {
        lock_both(subscription_at(link));
        close_locked(subscription_at(link), &served);
        unlock_both(subscription_at(link));
    }
    (frees ? let_go_and_unlock : unlock_both)(channel);
    wake_all(&served, -EPIPE);
}
#endif

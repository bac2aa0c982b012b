/* Channels: a ring of items, with a queue of senders and one of receivers.
 *
 * Whoever finds the other side waiting moves the item for it and completes its wait. So an item is
 * always in exactly one place, and a cancelled wait has moved nothing. */

#include "item.h"
#include "tenancy.h"

#define is_shared(channel) (CAW__HAS_IO && CAW__UNLIKELY((channel)->is_shared))

static bool has_lone_receiver(const struct caw__channel *channel) {
#if CAW__INLINE_STATE
    return channel->lone;
#else
    (void)channel;
    return false;
#endif
}

/* Turns the inline steps off. A lone receiver joins the queue, where all other code looks. */
static inline void end_idling(struct caw__channel *channel) {
#if CAW__INLINE_STATE
    channel->idle_host = NULL;
    if (!channel->lone)
        return;
    caw_task *task = task_of(channel->lone);
    struct caw__channel_recv_co_wait *receiver =
        caw_container_of(wait_of(task), struct caw__channel_recv_co_wait, waiter.wait);
    receiver->waiter.wait.task = task;
    receiver->item = channel->lone_item;
    caw_queue_push(&channel->receivers, &receiver->waiter);
    channel->lone = NULL;
#endif
    (void)channel;
}

static void prepare_channel(struct caw__channel *channel) {
    end_idling(channel);
    check_waiters(&channel->receivers, &channel->host, USED_ELSEWHERE("caw_channel"));
    check_waiters(&channel->senders, &channel->host, USED_ELSEWHERE("caw_channel"));
}

static unsigned char *slot(struct caw__channel *channel, size_t index) {
    return (unsigned char *)(channel + 1) + index * channel->item_size;
}

static inline void put(struct caw__channel *channel, const void *item) {
    size_t index = channel->first + channel->count++;
    if (index >= channel->capacity)
        index -= channel->capacity;
    copy_item(channel, slot(channel, index), item);
}

static inline void take(struct caw__channel *channel, void *item) {
    const void *oldest = slot(channel, channel->first);
    channel->count--;
    if (++channel->first == channel->capacity)
        channel->first = 0;
    copy_item(channel, item, oldest);
}

struct caw__channel *caw__channel_new(size_t item_size, size_t capacity) {
    if (item_size && capacity > (SIZE_MAX / 2 - sizeof(struct caw__channel)) / item_size)
        return NULL;
    struct caw__channel *channel =
        caw__block_alloc(sizeof *channel + capacity * item_size, _Alignof(struct caw__channel));
    if (channel)
        *channel = (struct caw__channel){.item_size = item_size, .capacity = capacity};
    return channel;
}

static int try_send(struct caw__channel *channel, const void *item) {
    prepare_channel(channel);
    caw_waiter *receiver = claim_waiter(&channel->receivers);
    if (receiver) {
        copy_item(channel, caw__place_for(receiver), item);
        caw_wait_complete(&receiver->wait, 0);
        return 0;
    }
    if (channel->is_closed)
        return -EPIPE;
    if (channel->count == channel->capacity)
        return -EAGAIN;
    put(channel, item);
    return 0;
}

static int try_recv(struct caw__channel *channel, void *item) {
    prepare_channel(channel);
    caw_waiter *sender = claim_waiter(&channel->senders);
    if (!sender) {
        if (!channel->count)
            return channel->is_closed ? -EPIPE : -EAGAIN;
        take(channel, item);
        return 0;
    }
    const void *sent = caw_container_of(sender, struct caw__channel_send_co_wait, waiter)->item;
    if (channel->count) {
        take(channel, item);
        put(channel, sent);
    } else {
        copy_item(channel, item, sent);
    }
    caw_wait_complete(&sender->wait, 0);
    return 0;
}

int caw__channel_try_send(struct caw__channel *channel, const void *item) {
    return is_shared(channel) ? caw__shared_try(channel, false, item) : try_send(channel, item);
}

int caw__channel_try_recv(struct caw__channel *channel, void *item) {
    return is_shared(channel) ? caw__shared_try(channel, true, item) : try_recv(channel, item);
}

static void abort_receive(caw_wait *wait) {
    caw_queue *queue = caw_container_of(wait, caw_waiter, wait)->queue;
    end_idling(caw_container_of(queue, struct caw__channel, receivers));
    caw_queue_abort(wait);
}

static const caw_wait_type sending = {NAMED("room in channel"), caw_queue_abort,
                                      DESCRIBED_BY(caw__describe_send)};
const caw_wait_type caw__receiving = {NAMED("an item from channel"),
                                      CAW__INLINE_STATE ? abort_receive : caw_queue_abort,
                                      DESCRIBED_BY(caw_queue_describe)};

LONG_WAY int send_with_care(struct caw__channel_send_co_wait *self, int *result,
                            struct caw__channel *channel, const void *item) {
    if (is_shared(channel))
        return caw__shared_start(&self->waiter.wait, result, channel, false, item);
    int outcome = caw_cancelled() ? -ECANCELED : try_send(channel, item);
    if (outcome != -EAGAIN)
        return caw_wait_ready(&self->waiter.wait, result, outcome);
    self->item = item;
    join_queue(&channel->senders, &channel->host, &self->waiter);
    return caw_wait_park(&self->waiter.wait, &sending);
}

LONG_WAY int recv_with_care(struct caw__channel_recv_co_wait *self, int *result,
                            struct caw__channel *channel, void *item) {
    if (is_shared(channel))
        return caw__shared_start(&self->waiter.wait, result, channel, true, item);
    int outcome = caw_cancelled() ? -ECANCELED : try_recv(channel, item);
    if (outcome != -EAGAIN)
        return caw_wait_ready(&self->waiter.wait, result, outcome);
#if CAW__INLINE_STATE
    if (item && caw__is_plain(caw__here.root) && !channel->receivers.first) {
        channel->idle_host = channel->host = caw__here.host;
        return caw__wait_alone(self, channel, item, caw__here.root);
    }
#endif
    self->item = item;
    join_queue(&channel->receivers, &channel->host, &self->waiter);
    return caw_wait_park(&self->waiter.wait, &caw__receiving);
}

/* Whether a wait that finds what it needs in the ring has nothing else to think of. */
static inline bool is_quiet(const struct caw__channel *channel) {
    return TAKES_SHORTCUTS && !channel->receivers.first && !channel->senders.first &&
           caw__here.budget > 0 && !caw_cancelled();
}

/* Whether a plain task finds another first among the receivers, as in a pool of workers. */
static inline bool has_plain_receiver(const struct caw__channel *channel) {
    return TAKES_SHORTCUTS && channel->receivers.first && channel->host == caw__here.host &&
           caw__is_plain(caw__here.root) &&
           caw__is_plain(&channel->receivers.first->wait.task->root);
}

LONG_WAY int send_past_ring(struct caw__channel_send_co_wait *self, int *result,
                            struct caw__channel *channel, const void *item) {
    if (!has_plain_receiver(channel) || caw__here.budget <= 0)
        return send_with_care(self, result, channel, item);
    caw__here.budget--;
    *result = 0;
    caw_waiter *receiver = caw_queue_pop(&channel->receivers);
    caw__complete_plain_wait(channel->host, &receiver->wait, 0);
    copy_item(channel, caw__place_for(receiver), item);
    return CAW_DONE;
}

LONG_WAY int recv_past_ring(struct caw__channel_recv_co_wait *self, int *result,
                            struct caw__channel *channel, void *item) {
    if (!has_plain_receiver(channel))
        return recv_with_care(self, result, channel, item);
    self->item = item;
    caw_queue_push(&channel->receivers, &self->waiter);
    return caw__park_plain_task(&self->waiter.wait, &caw__receiving);
}

int caw__channel_start_send(struct caw__channel_send_co_wait *self, int *result,
                            struct caw__channel *channel, const void *item) {
    if (is_shared(channel))
        return send_with_care(self, result, channel, item);
    if (!is_quiet(channel) || has_lone_receiver(channel) || channel->count == channel->capacity ||
        channel->is_closed)
        return send_past_ring(self, result, channel, item);
    caw__here.budget--;
    *result = 0;
    end_idling(channel);
    put(channel, item);
    return CAW_DONE;
}

int caw__channel_start_recv(struct caw__channel_recv_co_wait *self, int *result,
                            struct caw__channel *channel, void *item) {
    if (!channel->count || !is_quiet(channel)) /* a shared one counts elsewhere */
        return recv_past_ring(self, result, channel, item);
    caw__here.budget--;
    *result = 0;
    take(channel, item);
    return CAW_DONE;
}

size_t caw__channel_count(const struct caw__channel *channel) {
    return is_shared(channel) ? caw__shared_count(channel) : channel->count;
}

void caw__channel_close(struct caw__channel *channel) {
    if (is_shared(channel)) {
        caw__shared_close(channel, false);
        return;
    }
    prepare_channel(channel);
    channel->is_closed = true;
    caw_queue_complete(&channel->receivers, -EPIPE);
    caw_queue_complete(&channel->senders, -EPIPE);
}

void caw__channel_free(struct caw__channel *channel) {
    if (!channel)
        return;
    if (is_shared(channel)) {
        caw__shared_close(channel, true);
        return;
    }
    caw__channel_close(channel);
    if (!channel->is_borrowed)
        caw__block_free(channel, sizeof *channel + channel->capacity * channel->item_size,
                        _Alignof(struct caw__channel));
}

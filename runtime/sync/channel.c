/* Channels: a ring of items, with a queue of senders and one of receivers.
 *
 * Whoever finds the other side waiting moves the item for it and completes its wait. So an item is
 * always in exactly one place, and a cancelled wait has moved nothing. */
#include <string.h>

#include "loop/park.h"

#include <cawait.h>

struct caw__channel {
    caw_queue receivers, senders;
    size_t item_size, capacity;
    size_t first, count;
    bool is_closed;
    unsigned char items[];
};

static bool has_small_items(const struct caw__channel *channel) {
    return channel->item_size >= 4 && channel->item_size <= 16;
}

/* Two moves that may overlap cover every small size without a call. */
static inline void copy_small_item(size_t size, char *to, const char *from) {
    if (size >= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    }
}

static void copy_item(const struct caw__channel *channel, void *to, const void *from) {
    if (to && has_small_items(channel))
        copy_small_item(channel->item_size, to, from);
    else if (to)
        memmove(to, from, channel->item_size);
}

static void *place_for(const caw_waiter *receiver) {
    return caw_container_of(receiver, struct caw__channel_recv_co_wait, waiter)->item;
}

static void put(struct caw__channel *channel, const void *item) {
    size_t index = channel->first + channel->count++;
    if (index >= channel->capacity)
        index -= channel->capacity;
    copy_item(channel, channel->items + index * channel->item_size, item);
}

static void take(struct caw__channel *channel, void *item) {
    copy_item(channel, item, channel->items + channel->first * channel->item_size);
    channel->count--;
    if (++channel->first == channel->capacity)
        channel->first = 0;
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

int caw__channel_try_send(struct caw__channel *channel, const void *item) {
    caw_waiter *receiver = caw_queue_pop(&channel->receivers);
    if (receiver) {
        copy_item(channel, place_for(receiver), item);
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

int caw__channel_try_recv(struct caw__channel *channel, void *item) {
    caw_waiter *sender = caw_queue_pop(&channel->senders);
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

static void describe_send(const caw_wait *wait, FILE *out) {
    const caw_queue *queue = caw_container_of(wait, caw_waiter, wait)->queue;
    (void)fprintf(out, " %p", (void *)caw_container_of(queue, struct caw__channel, senders));
}

static const caw_wait_type sending = {"room in channel", caw_queue_abort, describe_send};
static const caw_wait_type receiving = {"an item from channel", caw_queue_abort,
                                        caw_queue_describe};

CAW__ONE_COPY int start_send(struct caw__channel_send_co_wait *self, caw_context *context,
                             int *result, struct caw__channel *channel, const void *item) {
    (void)context;
    int outcome = caw_cancelled() ? -ECANCELED : caw__channel_try_send(channel, item);
    if (outcome != -EAGAIN)
        return caw_wait_ready(&self->waiter.wait, result, outcome);
    self->item = item;
    caw_queue_push(&channel->senders, &self->waiter);
    return caw_wait_park(&self->waiter.wait, &sending);
}

CAW__ONE_COPY int start_recv(struct caw__channel_recv_co_wait *self, caw_context *context,
                             int *result, struct caw__channel *channel, void *item) {
    (void)context;
    int outcome = caw_cancelled() ? -ECANCELED : caw__channel_try_recv(channel, item);
    if (outcome != -EAGAIN)
        return caw_wait_ready(&self->waiter.wait, result, outcome);
    self->item = item;
    caw_queue_push(&channel->receivers, &self->waiter);
    return caw_wait_park(&self->waiter.wait, &receiving);
}

/* A consumer that keeps up waits for every item, so those two steps are done here without a call.
 */

int caw__channel_send_co_wait_start(struct caw__channel_send_co_wait *self, caw_context *context,
                                    int *result, struct caw__channel *channel, const void *item) {
    caw_waiter *receiver = channel->receivers.first;
    if (!receiver || !is_plain_task_running() || caw__here.budget <= 0 ||
        !is_plain_wait(&receiver->wait) || !has_small_items(channel) || !place_for(receiver))
        return start_send(self, context, result, channel, item);
    caw__here.budget--;
    *result = 0;
    caw_queue_pop(&channel->receivers);
    complete_plain_wait(&receiver->wait, 0);
    copy_small_item(channel->item_size, place_for(receiver), item);
    return CAW_DONE;
}

int caw__channel_recv_co_wait_start(struct caw__channel_recv_co_wait *self, caw_context *context,
                                    int *result, struct caw__channel *channel, void *item) {
    if (channel->count || channel->senders.first || channel->is_closed || !is_plain_task_running())
        return start_recv(self, context, result, channel, item);
    self->item = item;
    caw_queue_push(&channel->receivers, &self->waiter);
    return park_plain_task(&self->waiter.wait, &receiving);
}

size_t caw__channel_count(const struct caw__channel *channel) {
    return channel->count;
}

void caw__channel_close(struct caw__channel *channel) {
    channel->is_closed = true;
    caw_queue_complete(&channel->receivers, -EPIPE);
    caw_queue_complete(&channel->senders, -EPIPE);
}

void caw__channel_free(struct caw__channel *channel) {
    if (!channel)
        return;
    caw__channel_close(channel);
    caw__block_free(channel, sizeof *channel + channel->capacity * channel->item_size,
                    _Alignof(struct caw__channel));
}

async int caw__channel_send(struct caw__channel *channel, const void *item) {
    return await caw__channel_send(channel, item);
}

async int caw__channel_recv(struct caw__channel *channel, void *item) {
    return await caw__channel_recv(channel, item);
}

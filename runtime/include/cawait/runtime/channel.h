/* Typed channels, between the tasks of one loop unless they are shared. Part of <cawait/runtime.h>.
 *
 * Items are copied, and arrive in order. A send or a receive that gives an error has moved nothing.
 * The type of a channel is a phantom, never called, through which the macros check the items. */
#ifndef CAWAIT_RUNTIME_CHANNEL_H
#define CAWAIT_RUNTIME_CHANNEL_H

/* The ring of items follows. */
struct caw__channel {
    caw_queue receivers, senders;
    struct caw__host *host; /* the loop of those who wait */
#if CAW__INLINE_STATE
    /* That too, or NULL. It is set only while the ring and the queues are empty, and open. */
    struct caw__host *idle_host;
    /* The root of a plain task that came to receive then, and waits here in place of the queue. */
    caw_coro *lone;
    void *lone_item;
#endif
    size_t item_size, capacity;
    size_t first, count;
    bool is_closed, is_borrowed, is_shared;
};

#define caw_channel(T)                                                                             \
    __typeof__(__typeof__(T) *(**)(struct caw__channel *, __typeof__(T) const *, __typeof__(T) *))
#define CAW__CHANNEL(channel, sent, received)                                                      \
    ((void)sizeof((**(channel))((struct caw__channel *)0, sent, received)),                        \
     (struct caw__channel *)(void *)(channel))

/* A channel that buffers `capacity` items; with 0, a send waits for a receive. NULL if out of
 * memory. */
#define caw_channel_new(T, capacity) ((caw_channel(T))(void *)caw__channel_new(sizeof(T), capacity))

/* The type of the memory for such a channel, whose capacity is a constant. caw_channel_init takes
 * its address and gives a caw_channel(T). It allocates nothing, and caw_channel_free only closes
 * it. */
#define caw_channel_buffer(T, capacity)                                                            \
    struct {                                                                                       \
        struct caw__channel caw_head;                                                              \
        union {                                                                                    \
            char caw_items[(capacity) * sizeof(T) + 1];                                            \
            __typeof__(T) *caw_item;                                                               \
        } caw_ring;                                                                                \
    }
#define caw_channel_init(buffer)                                                                   \
    ((caw_channel(*(buffer)->caw_ring.caw_item))(void *)caw__channel_init(                         \
        &(buffer)->caw_head, sizeof *(buffer)->caw_ring.caw_item,                                  \
        (sizeof(buffer)->caw_ring.caw_items - 1) / sizeof *(buffer)->caw_ring.caw_item))

/* Each is awaited: 0, -ECANCELED, or -EPIPE once the channel is closed (for recv: and drained).
 * The second argument is the address of an item; a receive into NULL drops it. */
#define caw_channel_send(channel, ...)                                                             \
    caw__channel_send(CAW__CHANNEL(channel, (__VA_ARGS__), 0), (__VA_ARGS__),                      \
                      sizeof *(**(channel))((struct caw__channel *)0, 0, 0))
#define caw_channel_recv(channel, item) caw__channel_recv(CAW__CHANNEL(channel, 0, item), item)

/* The same without waiting: 0, -EAGAIN or -EPIPE. They ignore cancellation. */
#define caw_channel_try_send(channel, ...)                                                         \
    caw__channel_try_send(CAW__CHANNEL(channel, (__VA_ARGS__), 0), (__VA_ARGS__))
#define caw_channel_try_recv(channel, item)                                                        \
    caw__channel_try_recv(CAW__CHANNEL(channel, 0, item), item)

/* How many items are buffered. */
#define caw_channel_count(channel) caw__channel_count(CAW__CHANNEL(channel, 0, 0))

/* Waiting senders and receivers get -EPIPE. Buffered items can still be received. */
#define caw_channel_close(channel) caw__channel_close(CAW__CHANNEL(channel, 0, 0))

/* Closes the channel and frees it, with what it buffers. A NULL channel is ignored. */
#define caw_channel_free(channel) caw__channel_free(CAW__CHANNEL(channel, 0, 0))

CAW__API struct caw__channel *caw__channel_new(size_t item_size, size_t capacity);
CAW__INLINE struct caw__channel *caw__channel_init(struct caw__channel *channel, size_t item_size,
                                                   size_t capacity) {
    caw__memset(channel, 0, sizeof *channel);
    channel->item_size = item_size;
    channel->capacity = capacity;
    channel->is_borrowed = true;
    return channel;
}
caw_async int caw__channel_send(struct caw__channel *channel, const void *item, size_t size);
caw_async int caw__channel_recv(struct caw__channel *channel, void *item);
CAW__API int caw__channel_try_send(struct caw__channel *channel, const void *item);
CAW__API int caw__channel_try_recv(struct caw__channel *channel, void *item);
CAW__API size_t caw__channel_count(const struct caw__channel *channel);
CAW__API void caw__channel_close(struct caw__channel *channel);
CAW__API void caw__channel_free(struct caw__channel *channel);

/* A wait on a shared channel keeps a larger record in the same place. */
#if CAW__HAS_IO
#define CAW__ROOM_TO_SHARE void *more[3];
#else
#define CAW__ROOM_TO_SHARE
#endif

struct caw__channel_send_co_wait {
    caw_waiter waiter;
    const void *item;
    CAW__ROOM_TO_SHARE
};
struct caw__channel_recv_co_wait {
    caw_waiter waiter;
    void *item;
    CAW__ROOM_TO_SHARE
};
CAW_WAIT_STEP(caw__channel_send, waiter.wait)
CAW_SELECTABLE(caw__channel_send)
CAW_WAIT_STEP(caw__channel_recv, waiter.wait)
CAW_SELECTABLE(caw__channel_recv)

CAW__API int caw__channel_start_send(struct caw__channel_send_co_wait *, int *result,
                                     struct caw__channel *channel, const void *item);
CAW__API int caw__channel_start_recv(struct caw__channel_recv_co_wait *, int *result,
                                     struct caw__channel *channel, void *item);
CAW__API extern const caw_wait_type caw__receiving;

CAW__INLINE void *caw__place_for(const caw_waiter *receiver) {
    return caw_container_of(receiver, struct caw__channel_recv_co_wait, waiter)->item;
}

/* A consumer that keeps up waits for every item, so those two steps are done here without a call.
 */

#if CAW__INLINE_STATE
CAW__INLINE int caw__wait_alone(struct caw__channel_recv_co_wait *self,
                                struct caw__channel *channel, void *item, caw_coro *root) {
    self->waiter.wait.type = &caw__receiving;
    self->waiter.queue = &channel->receivers;
    self->waiter.wait.result = 0;
    channel->lone_item = item;
    root->host = (char *)self + 1;
    channel->lone = root;
    caw__here.budget = CAW__PARKED;
    return CAW_WAITING;
}
#endif

CAW__INLINE int caw__channel_send_co_wait_start(struct caw__channel_send_co_wait *self,
                                                caw_context *context, int *result,
                                                struct caw__channel *channel, const void *item,
                                                size_t size) {
#if CAW__INLINE_STATE
    caw_coro *lone = channel->lone;
    struct caw__host *host = caw__here.host;
    if (CAW__LIKELY(lone && channel->idle_host == host &&
                    !(caw__here.root->host_flags & CAW__CANCELLED))) {
        if (CAW__LIKELY(--caw__here.budget >= 0)) {
            void *place = channel->lone_item;
            channel->lone = NULL;
            caw__make_ready((struct caw__ready *)(void *)host, lone);
            __builtin_memmove(place, item, size);
            *result = 0;
            return CAW_DONE;
        }
        caw__here.budget = 0;
    }
#endif
    (void)context;
    (void)size;
    return caw__channel_start_send(self, result, channel, item);
}

CAW__INLINE int caw__channel_recv_co_wait_start(struct caw__channel_recv_co_wait *self,
                                                caw_context *context, int *result,
                                                struct caw__channel *channel, void *item) {
#if CAW__INLINE_STATE
    if (CAW__LIKELY(channel->idle_host == caw__here.host && !channel->lone && item &&
                    caw__is_plain(caw__here.root)))
        return caw__wait_alone(self, channel, item, caw__here.root);
#endif
    (void)context;
    return caw__channel_start_recv(self, result, channel, item);
}

#endif

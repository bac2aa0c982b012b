/* Several loops, each on a thread of its own. Part of <cawait/runtime.h>. */
#ifndef CAWAIT_RUNTIME_ACROSS_H
#define CAWAIT_RUNTIME_ACROSS_H

/* A pointer to one is a handle for any thread. It may still be used after its loop has stopped. */
typedef struct caw_loop caw_loop;

/* This thread's loop, or NULL. */
CAW__API caw_loop *caw_current_loop(void);

/* How many processors this process may run on; at least 1. */
CAW__API size_t caw_core_count(void);

/* Starts a thread with an idle loop: 0, or why it could not, with NULL in *loop. */
CAW__API int caw_loop_start(caw_loop **loop);

/* Cancels the tasks of such a loop, waits for them even if it is cancelled itself, and ends the
 * thread. Gives 0, also for NULL; -EPIPE if the loop has been told to stop already; -EDEADLK for
 * the caller's own loop; or -EINVAL for one that is not from caw_loop_start. */
caw_async int caw_loop_stop(caw_loop *loop);

/* Runs the call as a task of that loop, passes a cancel on to it, and returns only once it has
 * ended: 0, or -ECANCELED if the caller was cancelled. With -EPIPE for a loop that has stopped,
 * -EINVAL for NULL, or -ENOMEM, the call has not run. */
#define caw_on(loop, ...) caw__on(loop, caw_new(__VA_ARGS__))
caw_async int caw__on(caw_loop *loop, caw_coro *call);

/* From any thread: starts the call there, discards its dest, and does not wait. Gives 0, or one of
 * those three errors. */
#define caw_detach_on(loop, ...) caw__detach_on(loop, caw_new_with(CAW__CHILD_PREFIX, __VA_ARGS__))
caw_detaches_call CAW__API int caw__detach_on(caw_loop *loop, caw_coro *call);

/* As caw_channel_new, for the tasks of any loops and for plain threads. */
#define caw_shared_channel_new(T, capacity)                                                        \
    ((caw_channel(T))(void *)caw__shared_new(sizeof(T), capacity, false))

/* For a shared channel, outside any task. They block the thread in place of awaiting. */
#define caw_channel_send_blocking(channel, ...)                                                    \
    caw__shared_block(CAW__CHANNEL(channel, (__VA_ARGS__), 0), false, (__VA_ARGS__))
#define caw_channel_recv_blocking(channel, item)                                                   \
    caw__shared_block(CAW__CHANNEL(channel, 0, item), true, item)

/* A shared channel whose sends never wait, and reach every subscription. NULL if out of memory. */
#define caw_broadcast_new(T) ((caw_channel(T))(void *)caw__shared_new(sizeof(T), 1, true))

/* A new channel that gets each later item of the broadcast, and is closed with it. It keeps the
 * newest `capacity` items, and a receive gives how many were dropped since the one before. NULL if
 * out of memory. */
#define caw_subscribe(broadcast, capacity)                                                         \
    ((__typeof__(&*(broadcast)))(void *)caw__subscribe(CAW__CHANNEL(broadcast, 0, 0), capacity))

/* Copies the last item that was sent to the broadcast: 0, or -EAGAIN if there has been none. */
#define caw_latest(broadcast, item) caw__latest(CAW__CHANNEL(broadcast, 0, item), item)

CAW__API struct caw__channel *caw__shared_new(size_t item_size, size_t capacity, bool is_broadcast);
CAW__API int caw__shared_block(struct caw__channel *channel, bool receives, const void *item);
CAW__API struct caw__channel *caw__subscribe(struct caw__channel *broadcast, size_t capacity);
CAW__API int caw__latest(struct caw__channel *broadcast, void *item);

struct caw_loop_stop_co_wait {
    caw_remote_wait remote;
    struct caw__started *started;
};
CAW__API int caw_loop_stop_co_wait_start(struct caw_loop_stop_co_wait *, caw_context *, int *result,
                                         caw_loop *loop);
CAW__API int caw_loop_stop_co_wait_step(struct caw_loop_stop_co_wait *, caw_context *, int *result);

/* It holds the other loop's task too, which runs `call` as its callee. */
struct caw__on_co_wait {
    caw_remote_wait remote;
    caw_loop *loop;
    caw_coro *call;
    struct caw__link cancel; /* at the other loop's door; `next` is NULL once the task has ended */
    void *task[CAW__WAKER_PREFIX / sizeof(void *)];
    caw_coro root;
    unsigned state;
    uint16_t on_heap;
};
CAW__API int caw__on_co_wait_start(struct caw__on_co_wait *, caw_context *, int *result,
                                   caw_loop *loop, caw_coro *call);
CAW__API int caw__on_co_wait_step(struct caw__on_co_wait *, caw_context *, int *result);

#endif

/* Futures and thread pools: where a loop meets other threads. Part of <cawait/runtime.h>. */
#ifndef CAWAIT_RUNTIME_THREAD_H
#define CAWAIT_RUNTIME_THREAD_H

/* Zero is an unresolved future. It must outlive every resolve: if it is a local variable, wait for
 * it under a shield. */
typedef struct caw_future {
    caw_queue waiters;
    intptr_t value;
    bool resolved;
} caw_future;

/* From any thread. The first resolve wins, returns true and publishes earlier writes. It never
 * touches the future once a waiter can see the value. */
CAW__API bool caw_future_resolve(caw_future *future, intptr_t value);

/* 0, with the value in *value unless that is NULL, or -ECANCELED. Any number of tasks may wait, on
 * any loops. */
caw_async int caw_future_wait(caw_future *future, intptr_t *value);

typedef struct caw_pool caw_pool;

/* A pool that starts up to `threads` threads as they are needed, and retires idle ones. NULL if
 * out of memory or if `threads` is less than 1. Any thread may use it, and so may a forked child.
 */
CAW__API caw_pool *caw_pool_new(int threads);

/* Ends the pool's threads. Panics if an offload is still using it. NULL is ignored. */
CAW__API void caw_pool_free(caw_pool *pool);

/* Runs a call of a plain function on a thread of the pool (NULL is the default one), and copies its
 * errno back. Never returns while the call runs. Gives 0 if the call ran; otherwise -ECANCELED,
 * -ENOMEM, or -EAGAIN if no thread could be started. */
#define caw_offload(pool, ...) caw__offload(pool, caw_new_plain(0, __VA_ARGS__))
caw_async int caw__offload(caw_pool *pool, caw_coro *call);

/* The same, but a cancel ends the wait at once. With -ECANCELED, `cleanup`, which is a second plain
 * call, runs on the pool's thread after `call`, or here if that never began. With any other result
 * it does not run. Neither may use the caller's locals. */
#define caw_offload_or_abandon(pool, call, cleanup)                                                \
    caw__offload_or_abandon(pool, caw_new_plain(0, call), caw_new_plain(0, cleanup))
caw_detaches_call caw_async int caw__offload_or_abandon(caw_pool *pool, caw_coro *call,
                                                        caw_coro *cleanup);

struct caw_future_wait_co_wait {
    caw_remote_wait remote;
    caw_waiter place; /* only its links are used; `queue` is NULL once a resolve has taken it */
    caw_future *future;
    intptr_t *value, resolution;
};
CAW__API int caw_future_wait_co_wait_start(struct caw_future_wait_co_wait *, caw_context *,
                                           int *result, caw_future *future, intptr_t *value);
CAW__API int caw_future_wait_co_wait_step(struct caw_future_wait_co_wait *, caw_context *,
                                          int *result);
CAW_SELECTABLE(caw_future_wait)

struct caw__offload_co_wait {
    caw_remote_wait remote;
    caw_waiter place; /* only its links are used; `queue` is NULL once a thread has taken it */
    caw_timer timer;  /* in its place, in a simulation */
    caw_pool *pool;
    caw_coro *call, *cleanup;
    caw_remote_wait *waiter; /* NULL once the call has ended, or has been abandoned */
    int error;
};
CAW__API int caw__offload_co_wait_start(struct caw__offload_co_wait *, caw_context *, int *result,
                                        caw_pool *pool, caw_coro *call);
CAW__API int caw__offload_co_wait_step(struct caw__offload_co_wait *, caw_context *, int *result);

#endif

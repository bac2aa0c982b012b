/* Mutexes, semaphores, events and conditions for the tasks of one loop. Part of <cawait/runtime.h>.
 *
 * All serve their waiters in order. Each wait gives 0 or -ECANCELED. What has been handed to a
 * waiter is its own, even if it is cancelled before it runs again.
 *
 * One that no task holds or waits on may pass to another loop. Until then its `host` names the
 * loop, and a use from another thread is a panic. */
#ifndef CAWAIT_RUNTIME_SYNC_H
#define CAWAIT_RUNTIME_SYNC_H

/* Zero is an unlocked mutex. It is not recursive. */
typedef struct caw_mutex {
    caw_queue waiters;
    caw_task *owner; /* NULL if any task may unlock it */
    bool locked;
    struct caw__host *host;
} caw_mutex;

caw_async int caw_mutex_lock(caw_mutex *mutex);

/* 0 or -EAGAIN. Ignores cancellation. */
CAW__API int caw_mutex_try_lock(caw_mutex *mutex);

/* Panics if the mutex is unlocked or is another task's. */
CAW__API void caw_mutex_unlock(caw_mutex *mutex);

typedef struct caw_semaphore {
    caw_queue waiters;
    size_t permits;
    struct caw__host *host;
} caw_semaphore;

CAW__API void caw_semaphore_init(caw_semaphore *semaphore, size_t permits);
caw_async int caw_semaphore_acquire(caw_semaphore *semaphore);

/* 0 or -EAGAIN. Ignores cancellation. */
CAW__API int caw_semaphore_try_acquire(caw_semaphore *semaphore);
CAW__API void caw_semaphore_release(caw_semaphore *semaphore);

/* Zero is an event that is not set. */
typedef struct caw_event {
    caw_queue waiters;
    caw_queue scopes; /* of struct caw__trigger */
    bool is_set;
    struct caw__host *host;
} caw_event;

caw_async int caw_event_wait(caw_event *event);

/* Wakes every waiter. The event stays set until it is cleared. */
CAW__API void caw_event_set(caw_event *event);
CAW__API void caw_event_clear(caw_event *event);
CAW__API bool caw_event_is_set(const caw_event *event);

/* Declares `caw_scope name`, which cancels the rest of the block once the event is set. A NULL
 * event is never set. */
#define caw_with_event(name, event)                                                                \
    caw_with_scope(name);                                                                          \
    struct caw__trigger CAW__JOIN(caw__trigger_, name);                                            \
    caw__trigger_set(&CAW__JOIN(caw__trigger_, name), &name, event);                               \
    caw_defer caw__trigger_clear(&CAW__JOIN(caw__trigger_, name))

struct caw__trigger {
    caw_waiter place;         /* only its links are used; `queue` is NULL once it is in none */
    struct caw__link in_loop; /* for a longjmp out of it, which runs no `defer` */
    caw_scope *scope;
};
CAW__API void caw__trigger_set(struct caw__trigger *trigger, caw_scope *scope, caw_event *event);
CAW__API void caw__trigger_clear(struct caw__trigger *trigger);

/* Zero is a condition with no waiters. */
typedef struct caw_cond {
    caw_queue waiters;
    struct caw__host *host;
} caw_cond;

/* Unlocks the mutex and waits for a signal. It returns holding the mutex, even when cancelled. */
caw_async int caw_cond_wait(caw_cond *cond, caw_mutex *mutex);

/* Wakes the first waiter, or all of them. The caller need not hold the mutex. */
CAW__API void caw_cond_signal(caw_cond *cond);
CAW__API void caw_cond_broadcast(caw_cond *cond);

struct caw__lock_waiter {
    caw_waiter waiter;
    caw_mutex *mutex;
    int outcome; /* what the wait gives once it has the mutex */
};

struct caw_mutex_lock_co_wait {
    struct caw__lock_waiter lock;
};
CAW__API int caw_mutex_lock_co_wait_start(struct caw_mutex_lock_co_wait *, caw_context *,
                                          int *result, caw_mutex *mutex);
CAW_WAIT_STEP(caw_mutex_lock, lock.waiter.wait)
CAW_SELECTABLE(caw_mutex_lock)

struct caw_cond_wait_co_wait {
    struct caw__lock_waiter lock;
};
CAW__API int caw_cond_wait_co_wait_start(struct caw_cond_wait_co_wait *, caw_context *, int *result,
                                         caw_cond *cond, caw_mutex *mutex);
CAW_WAIT_STEP(caw_cond_wait, lock.waiter.wait)

/* As deferred calls these may run in a task of their own, as an arm of caw_race does, on behalf of
 * the task that will unlock. So they leave the mutex with no particular owner. */
CAW__INLINE int caw_mutex_lock_co_deferred_step(struct caw_mutex_lock_co_wait *self,
                                                caw_context *context, int *result) {
    if (!self->lock.waiter.wait.result)
        self->lock.mutex->owner = NULL;
    return caw_mutex_lock_co_wait_step(self, context, result);
}

CAW__INLINE int caw_mutex_lock_co_deferred_start(struct caw_mutex_lock_co_wait *self,
                                                 caw_context *context, int *result,
                                                 caw_mutex *mutex) {
    int status = caw_mutex_lock_co_wait_start(self, context, result, self->lock.mutex = mutex);
    if (status == CAW_DONE && !*result)
        mutex->owner = NULL;
    return status;
}

CAW__INLINE int caw_cond_wait_co_deferred_step(struct caw_cond_wait_co_wait *self,
                                               caw_context *context, int *result) {
    self->lock.mutex->owner = NULL;
    return caw_cond_wait_co_wait_step(self, context, result);
}

CAW__INLINE int caw_cond_wait_co_deferred_start(struct caw_cond_wait_co_wait *self,
                                                caw_context *context, int *result, caw_cond *cond,
                                                caw_mutex *mutex) {
    mutex->owner = NULL;
    return caw_cond_wait_co_wait_start(self, context, result, cond, self->lock.mutex = mutex);
}

struct caw_semaphore_acquire_co_wait {
    caw_waiter waiter;
};
CAW__API int caw_semaphore_acquire_co_wait_start(struct caw_semaphore_acquire_co_wait *,
                                                 caw_context *, int *result,
                                                 caw_semaphore *semaphore);
CAW_WAIT_STEP(caw_semaphore_acquire, waiter.wait)
CAW_SELECTABLE(caw_semaphore_acquire)

struct caw_event_wait_co_wait {
    caw_waiter waiter;
};
CAW__API int caw_event_wait_co_wait_start(struct caw_event_wait_co_wait *, caw_context *,
                                          int *result, caw_event *event);
CAW_WAIT_STEP(caw_event_wait, waiter.wait)
CAW_SELECTABLE(caw_event_wait)

#endif

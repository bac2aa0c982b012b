/* The one way to block, on which every other wait is built. Part of <cawait/runtime.h>.
 *
 * A wait is a record in the waiter's frame. The task parks on it, and runs again only once
 * caw_wait_complete has given it a result. Cancellation does not end a wait: it calls the wait's
 * `abort`, which asks for the end.
 *
 * From async code:                       As an awaitable written by hand (see core/call.h):
 *     if ((rc = await caw_pace()))           if (caw_cancelled())
 *         return rc;                             return caw_wait_ready(w, result, -ECANCELED);
 *     if (can_finish_now)                    if (can_finish_now)
 *         return value;                          return caw_wait_ready(w, result, value);
 *     start_the_work(&w);                    start_the_work(w);
 *     return await caw_block(&w, &type);     return caw_wait_park(w, &type); */
#ifndef CAWAIT_RUNTIME_WAIT_H
#define CAWAIT_RUNTIME_WAIT_H

typedef struct caw_task caw_task;
typedef struct caw_wait caw_wait;

typedef struct caw_wait_type {
    const char *name; /* for caw_dump_tasks: "waits for <name>" */
    /* Called at most once, when the task is cancelled. It completes the wait with -ECANCELED, or
     * sees to it that the wait completes later, with any result. NULL lets the wait run its course.
     */
    void (*abort)(caw_wait *);
    void (*describe)(const caw_wait *, CAW__FILE *); /* prints what follows the name; may be NULL */
} caw_wait_type;

struct caw_wait {
    caw_task *task;
    const caw_wait_type *type;
    int result;
    bool holds_clock; /* of a caw_remote_wait */
    bool is_claimed;  /* of a wait on a shared channel */
};

/* The struct that `pointer` is the `member` of. */
#define caw_container_of(pointer, type, member)                                                    \
    ((type *)(void *)((char *)(uintptr_t)(pointer) - offsetof(type, member)))

/* Parks the current task and returns CAW_WAITING, which the caller must return in turn. If the task
 * is cancelled already, `abort` is called at once. */
CAW__API int caw_wait_park(caw_wait *wait, const caw_wait_type *type);

/* Ends a parked wait, once. The task runs in its turn, never inside this call. */
CAW__API void caw_wait_complete(caw_wait *wait, int result);

/* The same as caw_wait_park for async code: gives the wait's result. */
caw_async int caw_block(caw_wait *wait, const caw_wait_type *type);

/* -ECANCELED if a wait here would be cancelled, or else 0. Like any wait that is ready it uses up
 * some of the task's budget, and lets the others run when that is spent. */
caw_async int caw_pace(void);

/* Lets the other ready tasks run. Then gives 0, or -ECANCELED if cancelled. */
caw_async int caw_checkpoint(void);

CAW__API CAW__COLD int caw__note_cancelled(void);

/* Ends a wait that need not park, and returns what the caller must return: CAW_DONE with `value` in
 * *result, or, when the task's budget is spent, CAW_WAITING with `value` in wait->result. */
CAW__API int caw_wait_ready(caw_wait *wait, int *result, int value);

CAW__INLINE int caw__wait_result(const caw_wait *wait) {
    return wait->result;
}

/* Defines NAME_co_wait_step for a struct NAME_co_wait whose caw_wait is at `member`. */
#define CAW_WAIT_STEP(name, member)                                                                \
    CAW__INLINE int name##_co_wait_step(struct name##_co_wait *self, caw_context *context,         \
                                        int *caw_result) {                                         \
        (void)context;                                                                             \
        *caw_result = caw__wait_result(&self->member);                                             \
        return CAW_DONE;                                                                           \
    }

/* Lets the awaitable NAME, which is written by hand, take part in caw_select. Its start either
 * finishes or parks, and its step finishes. An abort must leave no effect, and no step follows one.
 * To hand anything to such a wait, take it from its queue with caw_queue_claim. */
#define CAW_SELECTABLE(name) typedef struct name##_co_wait name##_co_selectable;

/* A line of waits, first in, first out. Zero is an empty one. */
typedef struct caw_queue {
    struct caw_waiter *first; /* whose `previous` is the last */
} caw_queue;

typedef struct caw_waiter {
    caw_wait wait;
    caw_queue *queue;
    struct caw_waiter *next, *previous;
} caw_waiter;

CAW__INLINE void caw_queue_push(caw_queue *queue, caw_waiter *waiter) {
    caw_waiter *first = queue->first;
    waiter->queue = queue;
    waiter->next = NULL;
    if (CAW__LIKELY(!first)) {
        queue->first = waiter->previous = waiter;
        return;
    }
    waiter->previous = first->previous;
    first->previous->next = waiter;
    first->previous = waiter;
}

/* Takes off the first waiter, or gives NULL. */
CAW__INLINE caw_waiter *caw_queue_pop(caw_queue *queue) {
    caw_waiter *waiter = queue->first;
    if (waiter) {
        queue->first = waiter->next;
        if (CAW__UNLIKELY(waiter->next))
            waiter->next->previous = waiter->previous;
    }
    return waiter;
}

CAW__INLINE void caw_queue_remove(caw_queue *queue, caw_waiter *waiter) {
    if (waiter == queue->first) {
        caw_queue_pop(queue);
        return;
    }
    waiter->previous->next = waiter->next;
    (waiter->next ? waiter->next : queue->first)->previous = waiter->previous;
}

/* As caw_queue_pop, for one who will hand the waiter something and complete it. It passes over a
 * wait in a caw_select that has chosen another. */
CAW__API caw_waiter *caw_queue_claim(caw_queue *queue);

/* Empties the queue, completing each wait with `result`. */
CAW__API void caw_queue_complete(caw_queue *queue, int result);

/* An `abort` for a caw_waiter: leaves its queue and completes with -ECANCELED. */
CAW__API void caw_queue_abort(caw_wait *wait);

/* A `describe` for a caw_waiter: prints the address of its queue. */
CAW__API void caw_queue_describe(const caw_wait *wait, CAW__FILE *out);

/* A wait that another thread may end. While there is one, the loop is not deadlocked. */
typedef struct caw_remote_wait {
    caw_wait wait;
    struct caw__loop *loop;
    struct caw_remote_wait *next;
} caw_remote_wait;

/* Call this before another thread can see the record, and park on `remote->wait` with no suspension
 * in between. With `holds_clock`, the virtual clock stands still until the wait ends. */
CAW__API void caw_remote_wait_begin(caw_remote_wait *remote, bool holds_clock);

/* Ends such a wait, once, from any thread; an `abort` uses it too. Earlier writes are published to
 * the waiter. The record may be gone by the time this returns. */
CAW__API void caw_remote_wait_complete(caw_remote_wait *remote, int result);

struct caw_block_co_wait {
    caw_wait *wait;
};

CAW__INLINE int caw_block_co_wait_start(struct caw_block_co_wait *self, caw_context *context,
                                        int *result, caw_wait *wait, const caw_wait_type *type) {
    (void)context;
    (void)result;
    self->wait = wait;
    caw_wait_park(wait, type);
    return CAW_WAITING;
}

CAW__INLINE int caw_block_co_wait_step(struct caw_block_co_wait *self, caw_context *context,
                                       int *result) {
    (void)context;
    *result = self->wait->result;
    return CAW_DONE;
}

/* It takes no room where the compiler allows that: a byte would cost a small frame a word. */
#if defined(__clang__) && defined(__cplusplus)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wextern-c-compat" /* its size is 0 in C++ too */
#endif
CAW__EXTENSION struct caw_checkpoint_co_wait {
#ifdef __GNUC__
    char unused[0];
#else
    char unused;
#endif
};
#if defined(__clang__) && defined(__cplusplus)
#pragma clang diagnostic pop
#endif

CAW__INLINE int caw_checkpoint_co_wait_start(struct caw_checkpoint_co_wait *self,
                                             caw_context *context, int *result) {
    (void)self;
    (void)context;
    (void)result;
    return CAW_WAITING;
}

CAW__INLINE int caw_checkpoint_co_wait_step(struct caw_checkpoint_co_wait *self,
                                            caw_context *context, int *result) {
    (void)self;
    (void)context;
    if (CAW__UNLIKELY(caw__here.root->host_flags & CAW__CANCELLED)) {
        *result = caw__note_cancelled();
        return CAW_DONE;
    }
    *result = 0;
    return CAW_DONE;
}

struct caw_pace_co_wait {
    char unused;
};

CAW__INLINE int caw_pace_co_wait_start(struct caw_pace_co_wait *self, caw_context *context,
                                       int *result) {
    caw_wait unused;
    (void)self;
    (void)context;
    return caw_wait_ready(&unused, result, caw_cancelled() ? -ECANCELED : 0);
}

CAW__INLINE int caw_pace_co_wait_step(struct caw_pace_co_wait *self, caw_context *context,
                                      int *result) {
    (void)self;
    return caw_checkpoint_co_wait_step(NULL, context, result);
}

#endif

/* Running calls together. Part of <cawait/runtime.h>.
 *
 * Every call enters its body and writes its destination, or on -ENOMEM none does. No call outlives
 * the wait. Each gives -ECANCELED if the caller's own cancellation interrupted a call. */
#ifndef CAWAIT_RUNTIME_COMBINE_H
#define CAWAIT_RUNTIME_COMBINE_H

/* Runs the calls together and waits for all: 0. */
#define caw_all(...) caw__all(caw_new_list(0, __VA_ARGS__))

/* The same for unstarted coroutines, which it consumes. A NULL among them gives -ENOMEM. */
caw_async int caw_gather(caw_coro *const *jobs, size_t count);

/* The index of the first call to finish. The others are cancelled and waited for. */
#define caw_race(...) caw__race(caw_new_list(0, __VA_ARGS__))

/* Runs the call in this task: 0, or -ETIMEDOUT if this deadline interrupted a wait inside it. */
#define caw_wait_for(timeout, ...) caw__wait_for(timeout, caw_new(__VA_ARGS__))

/* Runs the jobs, which it consumes at the first step, and yields each one's index as it finishes.
 * Leaving early cancels and waits for the rest. Returns 0, -ENOMEM or -ECANCELED. */
caw_async caw_generator(size_t)
int caw_as_completed(caw_coro *const *jobs, size_t count);

caw_async int caw__all(caw_coro *calls);
caw_async int caw__race(caw_coro *calls);
caw_async int caw__wait_for(caw_ns timeout, caw_coro *call);

/* These are written by hand so that they need no frame from the heap, whose lack is a panic. */
struct caw__team {
    caw_group group;
    struct caw_group_join_co_wait join;
    void (*on_finish)(struct caw__team *, size_t index);
    int outcome;
};
/* The task for one call of an awaited caw_all or caw_race, in the caller's frame. */
struct caw__member {
    void *task[CAW__WAKER_PREFIX / sizeof(void *)];
    caw_coro root;
    unsigned state, index;
    struct caw__team *team;
    caw_coro *call;
};
/* Gives an unstarted coroutine that owns the call, or NULL for NULL. */
CAW__API caw_coro *caw__member_of(struct caw__member *member, caw_coro *call);

CAW__API int caw__team_step(struct caw__team *team, caw_context *context, int *result);

#define CAW__TEAM_WAIT(name)                                                                       \
    struct name##_co_wait {                                                                        \
        struct caw__team team;                                                                     \
    };                                                                                             \
    CAW__INLINE int name##_co_wait_step(struct name##_co_wait *self, caw_context *context,         \
                                        int *result) {                                             \
        return caw__team_step(&self->team, context, result);                                       \
    }

CAW__TEAM_WAIT(caw__all)
CAW__TEAM_WAIT(caw__race)
CAW__TEAM_WAIT(caw_gather)
CAW__API int caw__all_co_wait_start(struct caw__all_co_wait *, caw_context *, int *result,
                                    caw_coro *calls);
CAW__API int caw__race_co_wait_start(struct caw__race_co_wait *, caw_context *, int *result,
                                     caw_coro *calls);
CAW__API int caw_gather_co_wait_start(struct caw_gather_co_wait *, caw_context *, int *result,
                                      caw_coro *const *jobs, size_t count);

struct caw__wait_for_co_wait {
    caw_scope scope;
};
CAW__API int caw__wait_for_co_wait_start(struct caw__wait_for_co_wait *, caw_context *, int *result,
                                         caw_ns timeout, caw_coro *call);
CAW__API int caw__wait_for_co_wait_step(struct caw__wait_for_co_wait *, caw_context *, int *result);

#endif

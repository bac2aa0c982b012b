/* Groups: tasks that cannot outlive a block. Part of <cawait/runtime.h>. */
#ifndef CAWAIT_RUNTIME_GROUP_H
#define CAWAIT_RUNTIME_GROUP_H

typedef struct caw_group {
    struct caw__region region;
    struct caw__link children;
    caw_queue waiters;
    struct caw__loop *loop;
    struct caw__queued_cancel queued_cancel;
    caw_coro *first_held, *last_held; /* children that the limit keeps from starting */
    size_t running, limit;
    int failure;
    bool swept; /* cancellation has reached every child */
} caw_group;

/* Declares `caw_group name`. At the end of the block what still runs is cancelled and waited for.
 */
#define caw_with_group(name)                                                                       \
    caw_group name;                                                                                \
    caw_group_open(&name);                                                                         \
    caw_defer caw_await caw_group_close(&name)

/* Schedules the call as a child, which inherits the scopes around the group: 0 or -ENOMEM. */
#define caw_group_spawn(group, ...)                                                                \
    caw__group_spawn(group, caw_new_with(CAW__CHILD_PREFIX, __VA_ARGS__))
/* The same in a caw_task_frame, which is free again once the child has ended. */
#define caw_group_spawn_in(group, memory, ...)                                                     \
    caw__group_spawn(group, caw_init(&(memory)->caw_call, __VA_ARGS__))
caw_holds_call CAW__API int caw__group_spawn(caw_group *group, caw_coro *coro);

/* At most `limit` children run at once; the others start in order as those end. 0 is no limit. */
CAW__API void caw_group_limit(caw_group *group, size_t limit);

/* Waits until there is no child, and gives 0 or the first failure. Cancelled, it gives -ECANCELED
 * at once and itself cancels nothing. Any task may wait. */
caw_async int caw_group_wait(caw_group *group);

/* Cancels the children, later ones too, and nothing else. */
CAW__API void caw_group_cancel(caw_group *group);

/* The same, and records the negative `code` unless a failure is recorded already. */
CAW__API void caw_group_fail(caw_group *group, int code);

/* What caw_with_group does, for a group that lives elsewhere than in a block. The group must stay
 * where it is. Close cancels the children, always waits for them, and gives 0 or the failure. */
CAW__API void caw_group_open(caw_group *group);
caw_async int caw_group_close(caw_group *group);

/* As close, but lets the children finish. Gives the failure, or else -ECANCELED if cancellation
 * from outside the group interrupted a child, or else 0. */
caw_async int caw_group_join(caw_group *group);

struct caw_group_wait_co_wait {
    caw_waiter waiter;
};
CAW__API int caw_group_wait_co_wait_start(struct caw_group_wait_co_wait *, caw_context *,
                                          int *result, caw_group *group);
CAW_WAIT_STEP(caw_group_wait, waiter.wait)

struct caw_group_join_co_wait {
    caw_waiter waiter;
};
CAW__API int caw_group_join_co_wait_start(struct caw_group_join_co_wait *, caw_context *,
                                          int *result, caw_group *group);
CAW__API int caw_group_join_co_wait_step(struct caw_group_join_co_wait *, caw_context *,
                                         int *result);

struct caw_group_close_co_wait {
    struct caw_group_join_co_wait join;
};
CAW__API int caw_group_close_co_wait_start(struct caw_group_close_co_wait *, caw_context *,
                                           int *result, caw_group *group);
CAW__API int caw_group_close_co_wait_step(struct caw_group_close_co_wait *, caw_context *,
                                          int *result);

#endif

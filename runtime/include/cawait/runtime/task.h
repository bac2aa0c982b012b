/* Tasks, their names and their local values. Part of <cawait/runtime.h>. */
#ifndef CAWAIT_RUNTIME_TASK_H
#define CAWAIT_RUNTIME_TASK_H

/* A task shares a block with its frame. These are the bytes that each kind needs below the frame.
 */
#define CAW__WORDS(count) (((count) * sizeof(void *) + 7) / 8 * 8)
#define CAW__CHILD_PREFIX CAW__WORDS(CAW__HOSTED ? 2 : 4)
#define CAW__WAKER_PREFIX                                                                          \
    CAW__WORDS(CAW__HOSTED ? 3 : 4) /* the least for one that is not on the heap */
#define CAW__TASK_PREFIX CAW__WORDS(CAW__HOSTED ? 4 : 5)
#define CAW__DELAYED_PREFIX (CAW__TASK_PREFIX + (sizeof(struct caw_sleep_co_wait) + 7) / 8 * 8)

/* Schedules the call as a task, which inherits no scope. NULL if out of memory. The handle must get
 * one caw_join or caw_detach. */
#define caw_spawn(...) caw__spawn(caw_new_with(CAW__TASK_PREFIX, __VA_ARGS__))

/* The same after a delay. If it is cancelled during the delay, the call never starts. */
#define caw_spawn_after(delay, ...)                                                                \
    caw__spawn_after(delay, caw_new_with(CAW__DELAYED_PREFIX, __VA_ARGS__))

/* The type of the memory for a task that runs the coroutine f, which has to be visible as for
 * caw_frame. caw_spawn_in takes its address, and allocates nothing. The memory is free again once
 * the task has ended and its handle has been consumed. */
#define caw_task_frame(f)                                                                          \
    struct {                                                                                       \
        char caw_below[CAW__TASK_PREFIX];                                                          \
        CAW__ALIGNED(8) caw_frame(f) caw_call;                                                     \
    }
#define caw_spawn_in(memory, ...) caw__spawn(caw_init(&(memory)->caw_call, __VA_ARGS__))

CAW__API caw_task *caw__spawn(caw_coro *coro);
CAW__API caw_task *caw__spawn_after(caw_ns delay, caw_coro *coro);

/* Waits until the task has ended, passing the joiner's cancellation on to it, and consumes the
 * handle. Gives 0, -ECANCELED if the joiner was cancelled, or -ENOMEM for NULL. */
caw_async int caw_join(caw_task *task);

/* Consumes the handle and discards the call's destination. NULL is ignored. */
caw_detaches_call CAW__API void caw_detach(caw_task *task);

/* Sticky: every wait of the task outside a shield gives -ECANCELED. NULL and a task that has ended
 * are ignored. */
CAW__API void caw_cancel(caw_task *task);

/* Cancels every task of the loop but the caller. */
CAW__API void caw_cancel_all(void);

/* The running task, or NULL outside any. It may be compared, named and cancelled. */
CAW__API caw_task *caw_current_task(void);

/* Names a task for caw_dump_tasks, with a copy of `name`: 0 or -ENOMEM. */
CAW__API int caw_task_set_name(caw_task *task, const char *name);

/* Prints "task", its address, and its name if it has one. The task may have ended. */
CAW__API void caw_task_print(const caw_task *task, CAW__FILE *out);

/* A key to a value that each task has for itself: `static caw_local request_id;` */
typedef struct caw_local {
    char unused;
} caw_local;

/* Sets the current task's value: 0 or -ENOMEM. A task starts with the values that its spawner had
 * at that moment. The pointer is kept as it is, and never freed. */
CAW__API int caw_local_set(caw_local *key, void *value);

/* The current task's value, or NULL if it has none. */
CAW__API void *caw_local_get(const caw_local *key);

/* Work that cancellation puts off, so that it never recurses. */
struct caw__queued_cancel {
    struct caw__queued_cancel *next;
    void (*run)(struct caw__queued_cancel *);
};

struct caw_join_co_wait {
    caw_wait wait;
    caw_task *target;
    struct caw__queued_cancel queued_cancel;
};
CAW__API int caw_join_co_wait_start(struct caw_join_co_wait *, caw_context *, int *result,
                                    caw_task *task);
CAW_WAIT_STEP(caw_join, wait)

#endif

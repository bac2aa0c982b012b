/* What a task consists of, and running it for one step.
 *
 * A hosted program may have millions of tasks, so there a task keeps no word for its innermost
 * region or its waker. The region takes the root's link, which says nothing while the root is its
 * own leaf. A task that has suspended in a callee needs the link, and keeps the region in the
 * unused `host` of that leaf. waker.c finds a place for the waker. */
#ifndef CAWAIT_SCHED_TASK_H
#define CAWAIT_SCHED_TASK_H

#include <cawait/runtime.h>

#include "core/host.h"

/* A task lies just below the root of its chain of frames, whose host fields it uses:
 *   host        the next ready root, or the task's wait with the lowest bit set
 *   host_wake   the state of its waker, under the waker's lock
 *   host_count  how many cancelled waits it has had in a row */
struct caw_task {
    struct caw__link sibling;
#if !CAW__HOSTED
    struct caw__region *region;
    caw_waker waker;
#endif
    caw_coro root;
};
_Static_assert(offsetof(caw_task, root) == CAW__CHILD_PREFIX, "the prefix holds a task");

/* host_flags, beside those of the core. The first two take bits that only a polled root has. */
enum {
    TASK_IS_DEEP = CAW__TOLD,          /* the root's link is its leaf, and not its region */
    TASK_HAS_WAKER = CAW__MAYBE_WOKEN, /* it has been asked for one */
    TASK_HAS_EXTRAS = 32, /* it may have an entry in extras.c, or be the loop's suspect */
    TASK_JOINABLE = 64    /* its handle is unconsumed, and its block starts with the joiner */
};

/* The host_count of a task that has been reported. */
#define TASK_REPORTED UINT16_MAX

typedef struct caw__region *__attribute__((may_alias)) region_pointer;

static inline caw_task *task_of(const caw_coro *root) {
    return caw_container_of(root, caw_task, root);
}

static inline bool is_deep(const caw_task *task) {
    return CAW__HOSTED && task->root.host_flags & TASK_IS_DEEP;
}

/* Of a task that is not deep. */
static inline region_pointer *own_region_place(caw_task *task) {
#if CAW__HOSTED
    return (region_pointer *)(void *)&task->root.link;
#else
    return &task->region;
#endif
}

static inline region_pointer *region_place(caw_task *task) {
    return is_deep(task) ? (region_pointer *)(void *)&task->root.link->host
                         : own_region_place(task);
}

/* The innermost. */
static inline struct caw__region *region_of(const caw_task *task) {
    return *region_place(task_of(&task->root));
}

/* The innermost frame of a hosted task, as of its last suspension. */
static inline caw_coro *leaf_of(caw_task *task) {
    return is_deep(task) ? task->root.link : &task->root;
}

/* Records where a task that is not deep is to be resumed. */
static inline void set_leaf(caw_task *task, caw_coro *leaf) {
    if (CAW__HOSTED) {
        if (leaf == &task->root)
            return;
        leaf->host = *own_region_place(task);
        leaf->host_count = 1; /* or caw_coro_cancel would take that for a polled task */
        leaf->flags &= (uint16_t)~CAW__CALLEE; /* the driver frees it, once the region has left */
        task->root.host_flags |= TASK_IS_DEEP;
    }
    task->root.link = leaf;
}

#if CAW__HOSTED
int caw__task_moved(caw_task *task, caw_context *context, int status);

/* caw__drive for a task. One that suspends in the frame that it was resumed in stores nothing. */
static inline int drive_task(caw_coro *root, caw_context *context) {
    int status = 0;
    if (is_deep(task_of(root))) {
        caw_coro *leaf = context->leaf = root->link;
        status = leaf->type->resume(leaf, context);
        if (CAW__LIKELY(status >= CAW_WAITING) && CAW__LIKELY(context->leaf == root->link))
            return CAW_WAITING;
    } else {
        context->leaf = root;
        status = root->type->resume(root, context);
        if (CAW__LIKELY(context->leaf == root)) {
            if (CAW__LIKELY(status >= CAW_WAITING))
                return CAW_WAITING;
            if (status == CAW_DONE) {
                root->flags |= CAW__FINISHED;
                return CAW_DONE;
            }
        }
    }
    return caw__task_moved(task_of(root), context, status);
}
#else
#define drive_task caw__drive
#endif

#endif

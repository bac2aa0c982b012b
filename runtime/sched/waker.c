/* Where the waker of a hosted task lies. Few tasks are ever asked for one, so it is made then.
 *
 * Most kinds of task have a word for it below them. A group's child on the heap has none, and gets
 * an entry among the extras. If there is no memory for that, it gets the loop's shared waker, which
 * wakes every such child. For the others that wake is a spurious one. */
#include "loop.h"

#if CAW__HOSTED
static bool has_waker_word(const caw_task *task) {
    return task->root.prefix != CAW__CHILD_PREFIX / 8;
}

static void wake_shared(caw_waker *waker) {
    struct caw__loop *loop = caw_container_of(waker, struct caw__loop, shared_waker);
    uintptr_t lock = caw_port_lock(loop);
    loop->has_shared_wake = true;
    caw__call_attention(loop); /* under the lock, since the loop may end once it has seen this */
    caw_port_unlock(lock);
}

static void wake_sharer(caw_task *task, size_t depth, void *data) {
    (void)depth, (void)data;
    if (task->root.host_flags & TASK_HAS_WAKER && !has_waker_word(task))
        caw__wake(task);
}

void caw__pass_on_shared_wake(struct caw__loop *loop) {
    if (!loop->shared_waker.wake)
        return;
    uintptr_t lock = caw_port_lock(loop);
    bool is_woken = loop->has_shared_wake;
    loop->has_shared_wake = false;
    caw_port_unlock(lock);
    if (is_woken)
        caw__visit_tasks(loop, &(struct caw__visitor){.task = wake_sharer});
}

/* Each `wake` is written once, since another thread may be reading it from then on. */
caw_waker *caw__waker_of(caw_coro *root) {
    caw_task *task = task_of(root);
    bool is_new = !(root->host_flags & TASK_HAS_WAKER);
    root->host_flags |= TASK_HAS_WAKER;
    if (has_waker_word(task)) {
        caw_waker *word = (caw_waker *)(void *)task - 1;
        if (is_new)
            word->wake = caw__wake_task;
        return word;
    }
    struct caw__loop *loop = this_loop();
    caw_waker *waker = caw__extra_waker(loop, task);
    if (!waker && !loop->shared_waker.wake)
        loop->shared_waker.wake = wake_shared;
    return waker ? waker : &loop->shared_waker;
}
#endif

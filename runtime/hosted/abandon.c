/* What a longjmp does to a loop that it leaves. */
#include "core/nest.h"
#include "hosted.h"

#if CAW__HOSTED
enum { MOST_PAUSES = 200 };

/* The wait of a cancelled task has been aborted already. */
static void abort_wait(caw_task *task, size_t depth, void *data) {
    (void)depth;
    (void)data;
    caw_wait *wait = wait_of(task);
    if (task_is_cancelled(task))
        return;
    task->root.host_flags |= CAW__CANCELLED;
    if (wait && wait->type->abort)
        wait->type->abort(wait);
}

struct interrupted_step {
    caw_coro *root, *leaf;
};

static void condemn_task(caw_task *task, size_t depth, void *data) {
    const struct interrupted_step *step = data;
    caw_coro *root = &task->root;
    (void)depth;
    if (root->host_flags & CAW__POLLED)
        return;
    root->link = root == step->root ? NULL : leaf_of(task);
    root->host_flags &= (uint8_t)~TASK_IS_DEEP;
    if (root->owned && caw__unstarted(root))
        root->type->discard(root);
    caw__condemn_below(root, root->link ? root->link : step->leaf);
    caw__condemn_chain(root, NULL);
}

/* No task runs again. Each is taken off what it waits for, which may well outlive the loop. */
void caw__abandon_tasks(struct caw__loop *loop) {
    struct interrupted_step step = {running_root(), loop->context ? loop->context->leaf : NULL};
    caw__here = (struct caw__running){.host = &loop->host};
    caw__visit_tasks(loop, &(struct caw__visitor){.task = abort_wait});
    while (!list_is_empty(&loop->triggers))
        caw__trigger_clear(caw_container_of(loop->triggers.next, struct caw__trigger, in_loop));
    /* Other threads and the kernel may still write to the frames. What a `defer` would have taken
     * off the back end never ends, and goes when that is closed. */
    for (int pauses = 0; loop->remote_waits ||
                         (caw__backend_pending(hosted_of(loop)->backend) && pauses < MOST_PAUSES);
         pauses++) {
        caw__backend_wait(hosted_of(loop)->backend, CAW_MS);
        caw__read_mail(loop);
    }
    caw__visit_tasks(loop, &(struct caw__visitor){.task = condemn_task, .data = &step});
}
#endif

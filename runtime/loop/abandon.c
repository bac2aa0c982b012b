/* What a longjmp does to the regions that it leaves, and to a loop that it leaves altogether. */
#include "backend/backend.h"
#include "core/nest.h"
#include "loop.h"

enum { MOST_PAUSES = 200 };

struct caw__region *caw__innermost_region(void) {
    caw_task *task = task_of(caw__here.root);
    bool is_bare_guest =
        task->root.host_flags & CAW__GUEST && task->region == &this_loop()->top.region;
    return is_bare_guest ? NULL : task->region;
}

void caw__abandon_region(bool is_whole, const char *catcher) {
    struct caw__region *region = task_of(caw__here.root)->region;
    if (is_whole && region->kind == REGION_SHIELD) {
        caw__task_shield_leave(caw_container_of(region, struct caw__shield, region));
        return;
    }
    char place[96] = "out of an inline run or a poll", message[256];
    if (catcher)
        (void)snprintf(place, sizeof place, "to '%s'", catcher);
    if (!is_whole) {
        (void)snprintf(message, sizeof message,
                       "a longjmp %s crosses the start or the end of a caw_scope or a caw_group",
                       place);
        caw__fail(message);
    }
    const caw_coro *frame = caw__condemned_frame_at(region);
    const char *opener = frame && frame->type->trace ? frame->type->trace->function : NULL;
    (void)snprintf(message, sizeof message, "a longjmp %s abandons the open %s at %p%s%s%s", place,
                   region->kind == REGION_GROUP ? "caw_group" : "caw_scope", (void *)region,
                   opener ? ", in the frame of '" : "", opener ? opener : "", opener ? "'" : "");
    caw__fail(message);
}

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

static void condemn_task(caw_task *task, size_t depth, void *running_leaf) {
    caw_coro *root = &task->root;
    (void)depth;
    if (root->host_flags & CAW__GUEST)
        return;
    if (root->owned && caw__unstarted(root))
        root->type->discard(root);
    caw__condemn_below(root, root->link ? root->link : running_leaf);
    caw__condemn_chain(root, NULL);
}

/* No task runs again. Each is taken off what it waits for, which may well outlive the loop. */
void caw__abandon_tasks(struct caw__loop *loop) {
    caw_coro *running_leaf = loop->context ? loop->context->leaf : NULL;
    caw__here = (struct caw__here){.host = &loop->host};
    caw__visit_tasks(loop, &(struct caw__visitor){.task = abort_wait});
    /* Other threads and the kernel may still write to the frames. What a `defer` would have taken
     * off the back end never ends, and goes when that is closed. */
    for (int pauses = 0;
         loop->remote_waits || (caw__backend_pending(loop->backend) && pauses < MOST_PAUSES);
         pauses++) {
        caw__backend_wait(loop->backend, CAW_MS);
        caw__read_mail(loop);
    }
    caw__visit_tasks(loop, &(struct caw__visitor){.task = condemn_task, .data = running_leaf});
}

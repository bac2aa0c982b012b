/* How cancellation spreads down the tree of tasks, and how its effects are traced back up.
 *
 * It is pushed down at once, so that a wait need only test one bit of its task. Each region
 * remembers what that bit is to be when the task leaves it. */
#include "loop.h"

enum { SUSPICIOUS_COUNT = 4096 };

void caw__queue_cancel(struct caw__queued_cancel *queued_cancel,
                       void (*run)(struct caw__queued_cancel *)) {
    struct caw__loop *loop = this_loop();
    *queued_cancel = (struct caw__queued_cancel){NULL, run};
    *(loop->first_cancel ? &loop->last_cancel->next : &loop->first_cancel) = queued_cancel;
    loop->last_cancel = queued_cancel;
    if (loop->runs_cancels)
        return;
    loop->runs_cancels = true;
    while ((queued_cancel = loop->first_cancel)) {
        loop->first_cancel = queued_cancel->next;
        queued_cancel->run(queued_cancel);
    }
    loop->runs_cancels = false;
}

static void sweep_group(struct caw__queued_cancel *queued_cancel) {
    caw_group *group = caw_container_of(queued_cancel, caw_group, queued_cancel);
    for (struct caw__link *link = group->children.next; link != &group->children; link = link->next)
        caw__cancel_within(caw_container_of(link, caw_task, sibling), NULL);
}

void caw_group_cancel(caw_group *group) {
    caw__group_check_loop(group);
    group->region.cancelled = true;
    if (group->swept)
        return;
    group->swept = true;
    caw__queue_cancel(&group->queued_cancel, sweep_group);
}

static void interrupt(caw_task *task) {
    if (task_is_cancelled(task))
        return;
    task->root.host_flags |= CAW__CANCELLED;
    caw_wait *wait = wait_of(task);
    if (wait && wait->type->abort)
        wait->type->abort(wait);
}

static caw_scope *scope_of(const struct caw__region *region) {
    return caw_container_of(region, caw_scope, region);
}

/* Regions point outwards, which is all that entering and leaving them needs. This makes the task's
 * scopes point inwards too, and passes each only once, however many of them are cancelled. */
static void link_scopes(const caw_task *task) {
    struct caw__region *inner = NULL;
    for (struct caw__region *in = region_of(task); in->owner == task; in = in->outer) {
        if (in->kind == REGION_GROUP)
            continue;
        if (in->kind != REGION_SHIELD) {
            scope_of(in)->inner = inner;
            if (in->linked)
                return;
            in->linked = true;
        }
        inner = in;
    }
}

/* Spreads inwards as far as a shield, or a scope that is filled already, and returns that one. */
static struct caw__region *spread_inwards(caw_scope *scope) {
    link_scopes(scope->region.owner);
    struct caw__region *in = &scope->region;
    for (; in && in->kind != REGION_SHIELD && !in->spread; in = scope_of(in)->inner)
        in->spread = true;
    return in;
}

static struct caw__region *outermost_shield(const caw_task *task) {
    struct caw__region *shield = NULL;
    for (struct caw__region *in = region_of(task); in->owner == task; in = in->outer)
        if (in->kind == REGION_SHIELD)
            shield = in;
    return shield;
}

void caw__cancel_within(caw_task *task, caw_scope *scope) {
    if (task == this_loop()->spared)
        return;
    const struct caw__region *end = scope ? &scope->region : NULL;
    struct caw__region *barrier = scope ? spread_inwards(scope) : outermost_shield(task);
    struct caw__region *first = barrier ? barrier : region_of(task);
    for (struct caw__region *in = first; in != end && in->owner == task; in = in->outer)
        in->outer_cancelled = true;

    if (!barrier)
        interrupt(task);
    if (!HAS_GROUPS)
        return;
    for (struct caw__region *in = first; in != end && in->owner == task; in = in->outer)
        if (in->kind == REGION_GROUP)
            caw_group_cancel(group_of(in));
}

void caw_cancel(caw_task *task) {
    if (task && !(task->root.flags & CAW__FINISHED))
        caw__cancel_within(task, NULL);
}

static void cancel_unless_polled_task(caw_task *task, size_t depth, void *data) {
    (void)depth;
    (void)data;
    if (!(task->root.host_flags & CAW__POLLED))
        caw__cancel_within(task, NULL);
}

void caw_cancel_all(void) {
    struct caw__loop *loop = this_loop();
    caw_coro *root = running_root();
    loop->spared = root ? task_of(root) : NULL;
    caw__visit_tasks(loop, &(struct caw__visitor){.task = cancel_unless_polled_task});
    /* A later cancellation must still find its way down to the caller. */
    for (struct caw__region *up = root ? region_of(loop->spared) : NULL; up; up = up->outer)
        if (up->kind == REGION_GROUP)
            group_of(up)->swept = false;
    loop->spared = NULL;
}

static void count_cancelled_wait(caw_task *task) {
    struct caw__loop *loop = this_loop();
    if (task->root.host_count < SUSPICIOUS_COUNT) {
        task->root.host_count++;
    } else if (task->root.host_count != TASK_REPORTED && !loop->suspect) {
        /* Its backtrace can be read only once it has suspended. */
        task->root.host_count = TASK_REPORTED;
        task->root.host_flags |= TASK_HAS_EXTRAS;
        loop->suspect = task;
        want_attention(loop);
    }
}

void caw__note_interruption(caw_task *task) {
    if (CAW__HOSTED) /* no other has a place for the report */
        count_cancelled_wait(task);
    for (struct caw__region *up = region_of(task); up->kind != REGION_SHIELD; up = up->outer) {
        if (up->kind == REGION_GROUP && up->owner == task)
            continue; /* a group encloses its children, not its owner */
        up->interrupted |= up->cancelled;
        if (!up->outer_cancelled || up->outer_interrupted)
            return;
        up->outer_interrupted = true;
        task = up->owner;
    }
}

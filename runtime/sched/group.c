/* Groups, and walking the tree that they form. */
#include "loop.h"

void caw__group_init(caw_group *group, struct caw__loop *loop) {
    *group = (caw_group){.region.kind = REGION_GROUP, .loop = loop, .limit = SIZE_MAX};
    list_init(&group->children);
}

void caw_group_open(caw_group *group) {
    NEED_PART(caw__region_unlink);
    NEED_PART(caw__orphan_groups);
    NEED_PART(caw__group_refill);
    caw__group_init(group, this_loop());
    region_enter(&group->region, this_task(), REGION_GROUP);
    group->region.cancelled = group->region.outer_cancelled;
}

void caw__group_check_loop(const caw_group *group) {
    if (CAW__UNLIKELY(group->loop != loop_or_null() && group->region.kind == REGION_GROUP))
        caw__fail("a caw_group is used while a task of another thread's loop holds it open");
}

static void check_open(const caw_group *group) {
    caw__group_check_loop(group);
    if (CAW__UNLIKELY(group->region.kind != REGION_GROUP))
        caw__fail("a caw_group is used that is not open");
}

static void hold(caw_group *group, caw_coro *root) {
    if (group->first_held)
        group->last_held->host = root;
    else
        group->first_held = root;
    group->last_held = root;
}

static inline int add_child(struct caw__loop *loop, caw_group *group, caw_coro *coro) {
    task_attach(task_of(coro), group);
    loop->started++;
    if (CAW__UNLIKELY(HAS_GROUPS && group->running >= group->limit)) {
        hold(group, coro);
        return 0;
    }
    group->running++;
    make_ready(loop, coro);
    return 0;
}

void caw__group_start(struct caw__loop *loop, caw_group *group, caw_coro *coro) {
    add_child(loop, group, coro);
}

LONG_WAY int spawn_with_care(caw_group *group, caw_coro *coro) {
    check_open(group);
    struct caw__loop *loop = this_loop();
    if (!coro || inherit_locals(loop, task_of(coro)) < 0) {
        caw_coro_free(coro);
        return -ENOMEM;
    }
    return add_child(loop, group, coro);
}

int caw__group_spawn(caw_group *group, caw_coro *coro) {
    struct caw__loop *loop = loop_or_null();
    if (CAW__UNLIKELY(!TAKES_SHORTCUTS || group->region.kind != REGION_GROUP ||
                      group->loop != loop || !coro || has_extras(loop)))
        return spawn_with_care(group, coro);
    return add_child(loop, group, coro);
}

/* Starts held children as far as the limit allows, and wakes the waiters of an empty group. */
void caw__group_refill(struct caw__loop *loop, caw_group *group) {
    for (; group->first_held && group->running < group->limit; group->running++) {
        caw_coro *root = group->first_held;
        group->first_held = root->host;
        make_ready(loop, root);
    }
    if (!group->running)
        caw_queue_complete(&group->waiters, group->failure);
}

/* Only a generator that has been passed on can keep a group open beyond the end of its task. */
void caw__orphan_groups(struct caw__loop *loop, caw_task *task) {
    while (region_of(task)->owner == task && region_of(task)->kind == REGION_GROUP) {
        struct caw__region *region = region_of(task);
        *region_place(task) = region->outer;
        region->outer = region_of(&loop->orphan_owner);
        region->owner = &loop->orphan_owner;
        region->outer_cancelled = false;
        *region_place(&loop->orphan_owner) = region;
        if (loop->top.region.cancelled)
            caw_group_cancel(group_of(region));
    }
}

void caw_group_limit(caw_group *group, size_t limit) {
    check_open(group);
    group->limit = limit ? limit : SIZE_MAX;
    caw__group_refill(this_loop(), group);
}

void caw_group_fail(caw_group *group, int code) {
    if (code >= 0)
        caw__fail("caw_group_fail needs a negative code");
    caw__group_check_loop(group);
    if (!group->failure)
        group->failure = code;
    caw_group_cancel(group);
}

static caw_group *group_awaited(const caw_waiter *waiter) {
    return caw_container_of(waiter->queue, caw_group, waiters);
}

int caw_group_wait_co_wait_start(struct caw_group_wait_co_wait *self, caw_context *context,
                                 int *result, caw_group *group) {
    static const caw_wait_type type = {NAMED("the children of group"), caw_queue_abort,
                                       DESCRIBED_BY(caw__describe_group)};
    (void)context;
    check_open(group);
    if (caw_cancelled() || !group->running)
        return caw_wait_ready(&self->waiter.wait, result,
                              caw_cancelled() ? -ECANCELED : group->failure);
    caw_queue_push(&group->waiters, &self->waiter);
    return caw_wait_park(&self->waiter.wait, &type);
}

int caw_group_join_co_wait_start(struct caw_group_join_co_wait *self, caw_context *context,
                                 int *result, caw_group *group) {
    check_open(group);
    self->waiter.queue = &group->waiters;
    if (!group->running && caw_wait_ready(&self->waiter.wait, result, 0) != CAW_DONE)
        return CAW_WAITING;
    return caw_group_join_co_wait_step(self, context, result);
}

/* Another task may have spawned a child since the group was last empty, so each step looks again.
 */
int caw_group_join_co_wait_step(struct caw_group_join_co_wait *self, caw_context *context,
                                int *result) {
    static const caw_wait_type type = {NAMED("the end of group"), NULL,
                                       DESCRIBED_BY(caw__describe_group)};
    caw_group *group = group_awaited(&self->waiter);
    (void)context;
    if (group->running) {
        caw_queue_push(&group->waiters, &self->waiter);
        return caw_wait_park(&self->waiter.wait, &type);
    }
    check_open(group);
    caw__region_unlink(&group->region);
    group->region.kind = REGION_CLOSED;
    *result = group->failure || !group->region.outer_interrupted ? group->failure : -ECANCELED;
    return CAW_DONE;
}

int caw_group_close_co_wait_start(struct caw_group_close_co_wait *self, caw_context *context,
                                  int *result, caw_group *group) {
    check_open(group);
    caw_group_cancel(group);
    int status = caw_group_join_co_wait_start(&self->join, context, result, group);
    *result = group->failure;
    return status;
}

int caw_group_close_co_wait_step(struct caw_group_close_co_wait *self, caw_context *context,
                                 int *result) {
    int status = caw_group_join_co_wait_step(&self->join, context, result);
    *result = group_awaited(&self->join.waiter)->failure;
    return status;
}

void caw__visit_tasks(struct caw__loop *loop, const struct caw__visitor *visitor) {
    caw_group *group = &loop->top;
    struct caw__link *link = group->children.next;
    for (size_t depth = 0; link != &loop->top.children;) {
        caw_task *task = group->region.owner;
        struct caw__region *region = group->region.outer;
        if (link == &group->children) {
            depth -= 2;
        } else {
            task = caw_container_of(link, caw_task, sibling);
            region = region_of(task);
            visitor->task(task, depth, visitor->data);
        }
        while (region->kind != REGION_GROUP)
            region = region->outer;
        /* This is the task's next group, or else the one that it is a child of. */
        group = group_of(region);
        link = task->sibling.next;
        if (region->owner == task) {
            if (visitor->group)
                visitor->group(group, depth + 1, visitor->data);
            depth += 2;
            link = group->children.next;
        }
    }
}

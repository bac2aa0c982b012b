/* Spawning, joining and the end of a task. */
#include "loop.h"

static struct caw_join_co_wait **joiner_of(caw_task *task) {
    return (struct caw_join_co_wait **)(void *)((char *)&task->root - CAW__TASK_PREFIX);
}

#if CAW__HOSTED
int caw__task_moved(caw_task *task, caw_context *context, int status) {
    *own_region_place(task) = region_of(task);
    task->root.host_flags &= (uint8_t)~TASK_IS_DEEP;
    if (status < CAW_WAITING)
        status = caw__run_chain(&task->root, context, status);
    if (status != CAW_DONE)
        set_leaf(task, context->leaf);
    return status;
}
#endif

static void release_task(caw_task *task) {
    if (task->root.flags & CAW__ON_HEAP)
        task->root.type->release(&task->root);
}

static caw_task *adopt(struct caw__loop *loop, caw_coro *coro) {
    if (!coro)
        return NULL;
    caw_task *task = task_of(coro);
    if (inherit_locals(loop, task) < 0) {
        caw_coro_free(coro);
        return NULL;
    }
    task_attach(task, &loop->top);
    coro->host_flags |= TASK_JOINABLE;
    *joiner_of(task) = NULL;
    loop->top.running++;
    loop->started++;
    return task;
}

caw_task *caw__spawn(caw_coro *coro) {
    struct caw__loop *loop = this_loop();
    caw_task *task = adopt(loop, coro);
    if (task)
        make_ready(loop, coro);
    return task;
}

static void end_delay(caw_timer *timer) {
    caw_wait_complete(&caw_container_of(timer, struct caw_sleep_co_wait, timer)->wait, 0);
}

static int end_unstarted(caw_coro *self, caw_context *context) {
    caw_coro *root = caw__here.root;
    (void)self;
    if (root->owned)
        root->type->discard(root);
    context->leaf = root;
    return CAW_DONE;
}

/* The task takes its turn like any other, but with an innermost frame that ends it unstarted. */
static void abort_delay(caw_wait *wait) {
    static const struct caw__type ending_type = {.resume = end_unstarted};
    _Static_assert(sizeof(caw_coro) <= sizeof(caw_timer), "the frame takes the timer's place");
    caw_timer *timer = &caw_container_of(wait, struct caw_sleep_co_wait, wait)->timer;
    caw_timer_stop(timer);
    caw_coro ending = {.type = &ending_type};
    set_leaf(wait->task, caw__memcpy(timer, &ending, sizeof ending));
    caw_wait_complete(wait, -ECANCELED);
}

caw_task *caw__spawn_after(caw_ns delay, caw_coro *coro) {
    static const caw_wait_type type = {NAMED("its time to start"), abort_delay, NULL};
    if (delay <= 0)
        return caw__spawn(coro);
    struct caw__loop *loop = this_loop();
    caw_task *task = adopt(loop, coro);
    if (!task)
        return NULL;
    struct caw_sleep_co_wait *sleep = (void *)((char *)coro - CAW__DELAYED_PREFIX);
    timer_start(loop, &sleep->timer, delay, end_delay);
    task_park(task, &sleep->wait, &type);
    if (task_is_cancelled(task))
        abort_delay(&sleep->wait);
    return task;
}

void caw__task_leave_tree(struct caw__loop *loop, caw_task *task) {
    if (HAS_GROUPS)
        PART(caw__orphan_groups)(loop, task);
    if (region_of(task)->owner == task)
        caw__fail("a task has ended without leaving a scope");
    list_remove(&task->sibling);
    if (has_extras(loop) && task->root.host_flags & TASK_HAS_EXTRAS)
        PART(caw__drop_extras)(loop, task);
    if (CAW__HOSTED && loop->suspect == task)
        loop->suspect = NULL;
}

/* Returns whether the task's memory is still needed. */
static bool hand_to_joiner(struct caw__loop *loop, caw_task *task) {
    struct caw_join_co_wait *join = *joiner_of(task);
    if (!join) {
        list_append(&loop->unjoined, &task->sibling);
        return true;
    }
    task->root.host_flags &= (uint8_t)~TASK_JOINABLE;
    caw_wait_complete(&join->wait, task_is_cancelled(join->wait.task) ? -ECANCELED : 0);
    return false;
}

LONG_WAY void end_with_care(struct caw__loop *loop, caw_task *task) {
    caw__task_leave_tree(loop, task);
    caw_group *group = group_of(region_of(task));
    group->running--;
    if (HAS_GROUPS && (!group->running || group->first_held))
        PART(caw__group_refill)(loop, group);
    if (!(task->root.host_flags & TASK_JOINABLE) || !hand_to_joiner(loop, task))
        release_task(task);
}

void caw__task_ended(struct caw__loop *loop, caw_task *task) {
    loop->ended++;
    struct caw__region *region = *own_region_place(task);
    if (!TAKES_SHORTCUTS || region->owner == task ||
        task->root.host_flags & (TASK_HAS_EXTRAS | TASK_JOINABLE) ||
        group_of(region)->running == 1 || group_of(region)->first_held) {
        end_with_care(loop, task);
        return;
    }
    group_of(region)->running--;
    list_remove(&task->sibling);
    release_task(task);
}

static void check_handle(caw_task *task, const char *misuse) {
    (void)this_loop();
    if (!(task->root.host_flags & TASK_JOINABLE) || *joiner_of(task))
        caw__fail(misuse);
}

static void reap(caw_task *task) {
    task->root.host_flags &= (uint8_t)~TASK_JOINABLE;
    list_remove(&task->sibling);
    release_task(task);
}

void caw__free_unjoined(struct caw__loop *loop) {
    while (!list_is_empty(&loop->unjoined))
        reap(caw_container_of(loop->unjoined.next, caw_task, sibling));
}

void caw_detach(caw_task *task) {
    if (!task)
        return;
    check_handle(task, "caw_detach of a task that has been joined or detached already");
    if (task->root.flags & CAW__FINISHED) {
        reap(task);
        return;
    }
    task->root.host_flags &= (uint8_t)~TASK_JOINABLE;
    if (task->root.type->traits & CAW__HAS_DEST)
        caw__dest_of(&task->root)->to = NULL;
}

static void cancel_target(struct caw__queued_cancel *queued_cancel) {
    caw__cancel_within(
        caw_container_of(queued_cancel, struct caw_join_co_wait, queued_cancel)->target, NULL);
}

static void abort_join(caw_wait *wait) {
    caw__queue_cancel(&caw_container_of(wait, struct caw_join_co_wait, wait)->queued_cancel,
                      cancel_target);
}

int caw_join_co_wait_start(struct caw_join_co_wait *self, caw_context *context, int *result,
                           caw_task *task) {
    static const caw_wait_type type = {NAMED("the end of"), abort_join,
                                       DESCRIBED_BY(caw__describe_join)};
    (void)context;
    if (!task)
        return caw_wait_ready(&self->wait, result, -ENOMEM);
    check_handle(task, "caw_join of a task that has been joined or detached already");
    caw_task *joiner = this_task();
    if (task == joiner)
        caw__fail("caw_join of the task that calls it");
    /* A cancelled task that joins thousands of others is cleaning up, not ignoring anything. */
    forgive_cancelled_waits(joiner);
    if (task->root.flags & CAW__FINISHED) {
        reap(task);
        return caw_wait_ready(&self->wait, result, task_is_cancelled(joiner) ? -ECANCELED : 0);
    }
    self->target = task;
    *joiner_of(task) = self;
    return caw_wait_park(&self->wait, &type);
}

caw_task *caw_current_task(void) {
    caw_coro *root = caw__here.root;
    if (!root || !caw__here.host)
        return NULL;
    if (root->host_flags & CAW__TASK)
        return task_of(root);
    return CAW__HOSTED ? caw__make_polled_task() : NULL;
}

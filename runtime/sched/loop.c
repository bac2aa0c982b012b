/* The start and the end of a loop, and running a call as its main task. */
#include "loop.h"

void caw__call_attention(struct caw__loop *loop) {
    atomic_store(&loop->needs_attention, true);
    if (!CAW__HAS_IO || !atomic_load(&loop->is_awake))
        caw_port_wake(loop->thread);
}

void caw__loop_begin(struct caw__loop *loop) {
    static const struct caw__host_calls calls = {
        .suspend = caw__task_suspend,
        .suspended = caw__task_suspended,
        .shield_enter = caw__task_shield_enter,
        .shield_leave = caw__task_shield_leave,
        .admit_polled_task = FOR_POLLED_TASKS(caw__admit_polled_task),
        .cancel_polled_task = FOR_POLLED_TASKS(caw__cancel_polled_task),
        .release_polled_task = FOR_POLLED_TASKS(caw__release_polled_task),
        .polled_task_waits_for = FOR_POLLED_TASKS(caw__polled_task_waits_for),
        .innermost_region = caw__innermost_region,
        .waker_of = CAW__HOSTED ? caw__waker_of : NULL};
    static const size_t none = 0;
    loop->host.calls = &calls;
    loop->host.ready.end = &loop->host.ready.first;
    if (CAW__HOSTED && !loop->pending_io)
        loop->pending_io = &none;
    loop->thread = &caw__thread;
    caw__group_init(&loop->top, loop);
    loop->orphan_owner.root.host_flags = CAW__POLLED;
    task_attach(&loop->orphan_owner, &loop->top);
    list_init(&loop->unjoined);
    if (CAW__HOSTED)
        list_init(&loop->triggers);
    caw__wheel_init(&loop->wheel, loop_now(loop));
    caw__here.host = &loop->host;
}

void caw__loop_end(struct caw__loop *loop) {
    caw__wheel_clear(&loop->wheel);
    caw__free_unjoined(loop);
    if (HAS_PART(caw__free_extras))
        PART(caw__free_extras)(loop);
    caw__here.host = NULL;
}

static bool all_have_ended(const struct caw__loop *loop) {
    return loop->started == loop->ended;
}

/* What the polled tasks have under way outside the loop must end before the loop's memory goes. */
static bool all_is_quiet(const struct caw__loop *loop) {
    return all_have_ended(loop) && !loop->remote_waits && !has_pending_io(loop);
}

void caw__end_tasks(struct caw__loop *loop) {
    if (loop->is_stepping)
        caw__fail("caw_loop_close inside a task of that loop");
    if (CAW__HAS_IO)
        caw__close_door(loop);
    caw_group_cancel(&loop->top);
    caw__run_until(loop, all_is_quiet);
}

/* The main call was made without room for a task, so it runs as the callee of this one. */
struct main_task {
#if CAW__HOSTED
    caw_waker waker;
#endif
    caw_task task;
    unsigned state;
    caw_coro *call;
};

static int resume_main(caw_coro *root, caw_context *context) {
    struct main_task *self = caw_container_of(root, struct main_task, task.root);
    bool is_over = self->state++ || self->call->flags & CAW__FINISHED;
    int status = is_over ? CAW_DONE : caw__enter(context, self->call);
    if (TAKES_SHORTCUTS && status == CAW_DONE)
        want_attention(this_loop());
    return status;
}

static bool main_has_ended(const struct caw__loop *loop) {
    return loop->main->root.flags & CAW__FINISHED;
}

void caw__run_to_end(struct caw__loop *loop, caw_coro *coro) {
    static const struct caw__type type = {.resume = resume_main,
                                          .frame_offset = offsetof(struct main_task, state) -
                                                          offsetof(caw_task, root),
                                          .traits = CAW__IS_ASYNC};
    if (coro->type->traits & CAW__IS_GENERATOR ||
        !(coro->flags & CAW__FINISHED || caw__unstarted(coro)))
        caw__fail("caw_run_coro of a generator, or of a coroutine that has been started");
    struct main_task runner = {.call = coro};
    caw__begin(&runner.task.root, &type, 0);
    runner.task.root.host_flags = coro->host_flags & CAW__CANCELLED;
    caw__group_start(loop, &loop->top, &runner.task.root);
    loop->main = &runner.task;

    /* The frame is kept to the end, since the tasks that are left may point into it. */
    uint16_t on_heap = coro->flags & CAW__ON_HEAP;
    coro->flags ^= on_heap;
    caw__run_until(loop, main_has_ended);
    caw__end_tasks(loop);
    loop->main = NULL;
    coro->flags |= on_heap;
    caw_coro_free(coro);
}

/* Opening and closing a loop, and running a call as its main task. */
#include <stdlib.h>

#include "backend/backend.h"
#include "core/nest.h"
#include "core/resident.h"
#include "loop.h"

static bool is_running_inline(void) {
    return caw__here.poll && caw__here.poll->is_inline;
}

void caw__lend_loop(void) {
    if (!is_running_inline())
        caw__fail("this thread has no loop: use async int main, caw_run or caw_loop_open");
    if (caw_loop_open() < 0)
        caw__fail("caw_run_inline needs a loop for this call, and cannot start one");
    caw__here.host->close_if_lent = caw_loop_close;
}

void caw__call_attention(struct caw__loop *loop, unsigned reason) {
    atomic_fetch_or(&loop->attention, reason);
    caw__backend_wake(loop->backend);
}

static void free_loop(struct caw__loop *loop) {
    caw__wheel_clear(&loop->wheel);
    caw__free_unjoined(loop);
    caw__free_extras(loop);
    caw__unregister_loop(loop);
    caw__backend_destroy(loop->backend);
    pthread_mutex_destroy(&loop->mail_lock);
    caw__here.host = NULL;
    free(loop);
}

static void abandon_loop(void) {
    caw__abandon_tasks(this_loop());
    free_loop(this_loop());
}

int caw_loop_open(void) {
    if (caw__here.host)
        caw__fail("caw_loop_open on a thread that has a loop already");
    struct caw__loop *loop = malloc(sizeof *loop);
    if (!loop)
        return -ENOMEM;
    /* The wheel's slots are most of the struct, and are not touched until they are used. */
    caw__memset(loop, 0, offsetof(struct caw__loop, wheel));
    int error = caw__apply_settings(loop);
    if (error) {
        free(loop);
        return error;
    }
    loop->host = (struct caw__host){.suspend = caw__task_suspend,
                                    .suspended = caw__task_suspended,
                                    .shield_enter = caw__task_shield_enter,
                                    .shield_leave = caw__task_shield_leave,
                                    .admit_guest = caw__admit_guest,
                                    .cancel_guest = caw__cancel_guest,
                                    .release_guest = caw__release_guest,
                                    .guest_waits_for = caw__guest_waits_for,
                                    .innermost_region = caw__innermost_region,
                                    .abandon_region = caw__abandon_region,
                                    .abandon_loop = abandon_loop};
    loop->host.ready.end = &loop->host.ready.first;
    caw__group_init(&loop->top, loop);
    loop->keeper.root.host_flags = CAW__GUEST;
    task_attach(&loop->keeper, &loop->top);
    list_init(&loop->unjoined);
    pthread_mutex_init(&loop->mail_lock, NULL);
    caw__wheel_init(&loop->wheel, loop_now(loop));
    caw__register_loop(loop);
    caw__here.host = &loop->host;
    return 0;
}

static bool all_have_ended(const struct caw__loop *loop) {
    return loop->started == loop->ended;
}

/* What the guests have under way outside the loop must end before the loop's memory goes. */
static bool all_is_quiet(const struct caw__loop *loop) {
    return all_have_ended(loop) && !loop->remote_waits && !caw__backend_pending(loop->backend);
}

static void end_tasks(struct caw__loop *loop) {
    if (loop->is_stepping)
        caw__fail("caw_loop_close inside a task of that loop");
    caw_group_cancel(&loop->top);
    caw__run_until(loop, all_is_quiet);
}

void caw_loop_close(void) {
    end_tasks(this_loop());
    free_loop(this_loop());
}

/* The main call was made without room for a task, so it runs as the callee of this one. */
struct main_task {
    caw_task task;
    unsigned state;
    caw_coro *call;
    struct caw_coro_await_co_wait wait;
};

static int resume_main(caw_coro *root, caw_context *context) {
    struct main_task *self = caw_container_of(root, struct main_task, task.root);
    int result = 0;
    int status = self->state++
                     ? caw_coro_await_co_wait_step(&self->wait, context, &result)
                     : caw_coro_await_co_wait_start(&self->wait, context, &result, self->call);
    if (status == CAW_DONE)
        atomic_fetch_or_explicit(&this_loop()->attention, ATTEND_MAIN_ENDED, memory_order_relaxed);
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
    struct main_task runner = {.call = coro};
    caw__begin(&runner.task.root, &type, 0);
    runner.task.root.host_flags = coro->host_flags & CAW__CANCELLED;
    caw__group_spawn(&loop->top, &runner.task.root);
    loop->main = &runner.task;

    /* The frame is kept to the end, since the tasks that are left may point into it. */
    uint16_t on_heap = coro->flags & CAW__ON_HEAP;
    coro->flags ^= on_heap;
    caw__run_until(loop, main_has_ended);
    end_tasks(loop);
    loop->main = NULL;
    coro->flags |= on_heap;
    caw_coro_free(coro);
}

struct run {
    caw_coro *coro;
    uint16_t on_heap;
    struct caw__here outer;
};

static void run_to_end(void *data) {
    caw__run_to_end(this_loop(), ((struct run *)data)->coro);
}

/* A longjmp is leaving caw_run, as a test's failed assertion does. */
static void abandon_run(void *data) {
    const struct run *run = data;
    abandon_loop();
    caw__condemn_below(run->coro, run->coro->link);
    run->coro->flags |= run->on_heap;
    caw__condemn_chain(run->coro, NULL);
    caw__here = run->outer;
}

int caw_run_coro(caw_coro *coro) {
    if (caw__here.host)
        caw__fail("caw_run inside a task or an open loop: use await or caw_spawn");
    if (!coro)
        return -ENOMEM;
    struct run run = {coro, coro->flags & CAW__ON_HEAP, caw__here};
    int error = caw_loop_open();
    if (error) {
        caw_coro_free(coro);
        return error;
    }
    caw__run_in_nest(run_to_end, abandon_run, &run, NULL);
    caw_loop_close();
    return 0;
}

int caw_loop_fd(void) {
    return caw__backend_descriptor(this_loop()->backend);
}

struct caw__backend *caw__loop_backend(void) {
    return caw__here.host || is_running_inline() ? this_loop()->backend : NULL;
}

const char *caw_backend_name(void) {
    return caw__here.host ? caw__backend_name(this_loop()->backend) : NULL;
}

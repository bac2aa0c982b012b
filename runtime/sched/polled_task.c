/* Polled tasks: tasks that stand in for coroutines which are polled by hand on a loop's thread.
 *
 * A polled task holds the coroutine's regions and its wait. It is never in the ready queue: when
 * the wait ends, the waker of the latest poll is woken instead. It inherits no scope, since the
 * poller decides when to cancel. */
#include "loop.h"

struct polled_task {
    caw_task task;
    caw_coro *coro;
    caw_waker *waker;
};

static struct polled_task *polled_task_of(const caw_task *task) {
    return caw_container_of(task, struct polled_task, task);
}

caw_task *caw__make_polled_task(void) {
    struct caw__loop *loop = this_loop();
    struct caw__poll *poll = caw__here.poll;
    if (!poll || !CAW__HOSTED)
        caw__fail("only a task can wait or open a scope or group");
    struct polled_task *polled_task =
        caw__need(caw__block_alloc(sizeof *polled_task, _Alignof(struct polled_task)));
    *polled_task = (struct polled_task){.coro = poll->coro, .waker = poll->waker};
    polled_task->task.root.host_flags = CAW__POLLED | (poll->coro->host_flags & CAW__CANCELLED);
    if (inherit_locals(loop, &polled_task->task) < 0)
        caw__need(NULL);
    task_attach(&polled_task->task, &loop->top);
    poll->coro->host = polled_task;
    caw__here.root = &polled_task->task.root;
    return &polled_task->task;
}

void caw__release_polled_task(caw_coro *coro) {
    struct polled_task *polled_task = coro->host;
    caw__task_leave_tree(this_loop(), &polled_task->task);
    caw__block_free(polled_task, sizeof *polled_task, _Alignof(struct polled_task));
    coro->host = NULL;
}

caw_coro *caw__polled_task_coro(const struct caw__loop *loop, const caw_task *task) {
    return task == &loop->orphan_owner ? NULL : polled_task_of(task)->coro;
}

const char *caw__polled_task_waits_for(const caw_coro *coro) {
    const caw_wait *wait = wait_of(&((struct polled_task *)coro->host)->task);
    return wait && wait->type->name ? wait->type->name : "its waker";
}

void caw__cancel_polled_task(caw_coro *coro) {
    caw__cancel_within(&((struct polled_task *)coro->host)->task, NULL);
}

void caw__wake_polled_task(caw_task *task) {
    caw_waker *waker = polled_task_of(task)->waker;
    task->root.host = NULL;
    if (waker)
        waker->wake(waker);
}

static void end_polled_task_suspension(caw_wait *wait, int result) {
    caw__deliver_remote(this_loop(), caw_container_of(wait, caw_remote_wait, wait), result);
}

static void abort_polled_task_suspension(caw_wait *wait) {
    end_polled_task_suspension(wait, -ECANCELED);
}

/* The waker is the poller's own, so the next poll is the only sign of a wake. */
static const caw_wait_type suspension = {"its waker", abort_polled_task_suspension, NULL};

int caw__polled_task_suspend(caw_task *task, caw_remote_wait *remote) {
    if (polled_task_of(task)->coro->host_flags & CAW__MAYBE_WOKEN) {
        remote->wait.result = 0;
        return CAW_WAITING;
    }
    caw_remote_wait_begin(remote, false);
    task_park(task, &remote->wait, &suspension); /* a cancel that came before does not end it */
    caw__here.budget = CAW__PARKED;
    return CAW_WAITING;
}

caw_coro *caw__admit_polled_task(caw_coro *coro, caw_waker *waker) {
    struct polled_task *polled_task = coro->host;
    caw_wait *wait = wait_of(&polled_task->task);
    if (wait && wait->type == &suspension) {
        polled_task->waker = NULL;
        end_polled_task_suspension(wait, 0);
    }
    polled_task->waker = waker;
    return wait_of(&polled_task->task) ? NULL : &polled_task->task.root;
}

/* Guests: tasks that stand in for coroutines which are polled by hand on a loop's thread.
 *
 * A guest holds the coroutine's regions and its wait. It is never in the ready queue: when the wait
 * ends, the waker of the latest poll is woken instead. It inherits no scope, since the poller
 * decides when to cancel. */
#include "loop.h"

struct guest {
    caw_task task;
    caw_coro *coro;
    caw_waker *waker;
};

static struct guest *guest_of(const caw_task *task) {
    return caw_container_of(task, struct guest, task);
}

caw_task *caw__make_guest(void) {
    struct caw__loop *loop = this_loop();
    struct caw__poll *poll = caw__here.poll;
    if (!poll || !CAW__HOSTED)
        caw__fail("only a task can wait or open a scope or group");
    struct guest *guest = caw__need(caw__block_alloc(sizeof *guest, _Alignof(struct guest)));
    *guest = (struct guest){.coro = poll->coro, .waker = poll->waker};
    guest->task.root.host_flags = CAW__GUEST | (poll->coro->host_flags & CAW__CANCELLED);
    if (inherit_locals(loop, &guest->task) < 0)
        caw__need(NULL);
    task_attach(&guest->task, &loop->top);
    poll->coro->host = guest;
    caw__here.root = &guest->task.root;
    return &guest->task;
}

void caw__release_guest(caw_coro *coro) {
    struct guest *guest = coro->host;
    caw__task_leave_tree(this_loop(), &guest->task);
    caw__block_free(guest, sizeof *guest, _Alignof(struct guest));
    coro->host = NULL;
}

caw_coro *caw__guest_coro(const struct caw__loop *loop, const caw_task *task) {
    return task == &loop->keeper ? NULL : guest_of(task)->coro;
}

const char *caw__guest_waits_for(const caw_coro *coro) {
    const caw_wait *wait = wait_of(&((struct guest *)coro->host)->task);
    return wait && wait->type->name ? wait->type->name : "its waker";
}

void caw__cancel_guest(caw_coro *coro) {
    caw__cancel_within(&((struct guest *)coro->host)->task, NULL);
}

void caw__wake_guest(caw_task *task) {
    caw_waker *waker = guest_of(task)->waker;
    task->root.host = NULL;
    if (waker)
        waker->wake(waker);
}

static void end_guest_suspension(caw_wait *wait, int result) {
    caw__deliver_remote(this_loop(), caw_container_of(wait, caw_remote_wait, wait), result);
}

static void abort_guest_suspension(caw_wait *wait) {
    end_guest_suspension(wait, -ECANCELED);
}

/* The waker is the poller's own, so the next poll is the only sign of a wake. */
static const caw_wait_type suspension = {"its waker", abort_guest_suspension, NULL};

int caw__guest_suspend(caw_task *task, caw_remote_wait *remote) {
    if (guest_of(task)->coro->host_flags & CAW__MAYBE_WOKEN) {
        remote->wait.result = 0;
        return CAW_WAITING;
    }
    caw_remote_wait_begin(remote, false);
    task_park(task, &remote->wait, &suspension); /* a cancel that came before does not end it */
    caw__here.budget = CAW__PARKED;
    return CAW_WAITING;
}

caw_coro *caw__admit_guest(caw_coro *coro, caw_waker *waker) {
    struct guest *guest = coro->host;
    caw_wait *wait = wait_of(&guest->task);
    if (wait && wait->type == &suspension) {
        guest->waker = NULL;
        end_guest_suspension(wait, 0);
    }
    guest->waker = waker;
    return wait_of(&guest->task) ? NULL : &guest->task.root;
}

/* Parking a task, and ending its wait. */
#include "loop.h"

LONG_WAY int park_with_care(caw_wait *wait, const caw_wait_type *type) {
    caw_task *task = this_task();
    task_park(task, wait, type);
    caw__here.budget = CAW__PARKED;
    if (task_is_cancelled(task) && type->abort)
        type->abort(wait);
    return CAW_WAITING;
}

int caw_wait_park(caw_wait *wait, const caw_wait_type *type) {
    const caw_coro *root = caw__here.root;
    if (CAW__LIKELY(TAKES_SHORTCUTS && root &&
                    !(root->host_flags & (CAW__CANCELLED | CAW__POLLED))))
        return caw__park_plain_task(wait, type);
    return park_with_care(wait, type);
}

static bool is_parked_here(const caw_wait *wait) {
    return caw__here.host && wait->task && wait->task->root.host == (const char *)wait + 1;
}

LONG_WAY void complete_with_care(caw_wait *wait, int result) {
    caw_task *task = wait->task;
    if (task && is_selecting(task) && caw__here.host && wait->type) {
        PART(caw__end_arm)(wait, result);
        return;
    }
    if (!is_parked_here(wait))
        caw__fail("caw_wait_complete of a wait that is not parked on this thread's loop");
    wait->result = result;
    if (result == -ECANCELED && task_is_cancelled(task))
        caw__note_interruption(task);
    if (is_polled_task(task))
        caw__wake_polled_task(task);
    else
        make_ready(this_loop(), &task->root);
}

void caw_wait_complete(caw_wait *wait, int result) {
    if (CAW__LIKELY(TAKES_SHORTCUTS && is_parked_here(wait) && caw__is_plain(&wait->task->root)))
        caw__complete_plain_wait(caw__here.host, wait, result);
    else
        complete_with_care(wait, result);
}

int caw__note_cancelled(void) {
    caw_coro *root = caw__here.root;
    if (root->host_flags & CAW__TASK && root->host_flags & CAW__CANCELLED)
        caw__note_interruption(task_of(root));
    return -ECANCELED;
}

int caw_wait_ready(caw_wait *wait, int *result, int value) {
    if (value == -ECANCELED)
        caw__note_cancelled();
    if (caw__here.budget <= 0) {
        wait->result = value;
        return CAW_WAITING;
    }
    caw__here.budget--;
    *result = value;
    return CAW_DONE;
}

caw_waiter *caw_queue_claim(caw_queue *queue) {
    return claim_waiter(queue);
}

void caw_queue_complete(caw_queue *queue, int result) {
    for (caw_waiter *waiter = NULL; (waiter = caw_queue_pop(queue));)
        caw_wait_complete(&waiter->wait, result);
}

void caw_queue_abort(caw_wait *wait) {
    caw_waiter *waiter = caw_container_of(wait, caw_waiter, wait);
    caw_queue_remove(waiter->queue, waiter);
    caw_wait_complete(wait, -ECANCELED);
}

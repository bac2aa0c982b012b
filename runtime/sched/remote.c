/* Waits that other threads end, and the wakers of tasks.
 *
 * All that is published goes through a critical section, which a program's thread sanitizer can
 * see even when this library was built without it. */
#include "loop.h"

void caw_remote_wait_begin(caw_remote_wait *remote, bool holds_clock) {
    struct caw__loop *loop = this_loop();
    remote->wait.task = this_task();
    remote->wait.holds_clock = holds_clock;
    remote->loop = loop;
    loop->remote_waits++;
    if (HAS_PART(caw__jump_clock))
        loop->clock_holds += holds_clock;
}

void caw__deliver_remote(struct caw__loop *loop, caw_remote_wait *remote, int result) {
    loop->remote_waits--;
    if (HAS_PART(caw__jump_clock))
        loop->clock_holds -= remote->wait.holds_clock;
    caw_wait_complete(&remote->wait, result);
}

static bool is_parked(const struct caw__loop *loop, const caw_wait *wait) {
    if (is_selecting(wait->task))
        return !loop->enlisting || loop->enlisting->wait.task != wait->task;
    return wait_of(wait->task) == wait;
}

void caw_remote_wait_complete(caw_remote_wait *remote, int result) {
    struct caw__loop *loop = remote->loop;
    /* On a bare target this may be an interrupt, which looks like the thread that it has stopped.
     */
    if (CAW__HOSTED && loop == loop_or_null() && is_parked(loop, &remote->wait)) {
        caw__deliver_remote(loop, remote, result);
        return;
    }
    remote->wait.result = result;
    remote->next = NULL;
    uintptr_t lock = caw_port_lock(loop);
    bool is_first = !loop->first_mail;
    *(is_first ? &loop->first_mail : &loop->last_mail->next) = remote;
    loop->last_mail = remote;
    /* Under the lock, since the loop may end as soon as it has read this mail. */
    if (is_first)
        caw__call_attention(loop);
    caw_port_unlock(lock);
}

void caw__read_mail(struct caw__loop *loop) {
    uintptr_t lock = caw_port_lock(loop);
    caw_remote_wait *remote = loop->first_mail;
    loop->first_mail = NULL;
    caw_port_unlock(lock);
    for (caw_remote_wait *next = NULL; remote; remote = next) {
        next = remote->next;
        caw__deliver_remote(loop, remote, remote->wait.result);
    }
}

/* host_wake. Whoever takes a task out of WAKER_AWAITED completes its wait. */
enum { WAKER_IDLE, WAKER_WOKEN, WAKER_AWAITED };

static void end_suspension(caw_task *task, int result) {
    uintptr_t lock = caw_port_lock(task);
    bool is_awaited = task->root.host_wake == WAKER_AWAITED;
    task->root.host_wake = is_awaited ? WAKER_IDLE : result ? task->root.host_wake : WAKER_WOKEN;
    caw_port_unlock(lock);
    if (is_awaited)
        caw_remote_wait_complete(caw_container_of(wait_of(task), caw_remote_wait, wait), result);
}

void caw__wake(caw_task *task) {
    end_suspension(task, 0);
}

void caw__wake_task(caw_waker *waker) {
#if CAW__HOSTED
    caw__wake((caw_task *)(void *)(waker + 1));
#else
    caw__wake(caw_container_of(waker, caw_task, waker));
#endif
}

static void abort_suspension(caw_wait *wait) {
    end_suspension(wait->task, -ECANCELED);
}

static caw_remote_wait *record_in(struct caw_suspend_co_wait *room) {
    _Static_assert(sizeof(caw_remote_wait) <= sizeof *room, "the record fits");
    return (caw_remote_wait *)(void *)room;
}

int caw__task_suspend(struct caw_suspend_co_wait *room, int *result) {
    static const caw_wait_type type = {NAMED("its waker"), abort_suspension, NULL};
    static const caw_wait_type past_cancel = {NAMED("its waker"), NULL, NULL};
    caw_remote_wait *remote = record_in(room);
    caw_task *task = this_task();
    if (result && task_is_cancelled(task))
        return caw_wait_ready(&remote->wait, result, -ECANCELED);
    if (is_polled_task(task))
        return caw__polled_task_suspend(task, remote);

    uintptr_t lock = caw_port_lock(task);
    bool was_woken = task->root.host_wake == WAKER_WOKEN;
    task->root.host_wake = was_woken ? WAKER_IDLE : WAKER_AWAITED;
    if (!was_woken) {
        caw_remote_wait_begin(remote, false);
        caw_wait_park(&remote->wait, task_is_cancelled(task) ? &past_cancel : &type);
    }
    caw_port_unlock(lock);
    return was_woken && result ? caw_wait_ready(&remote->wait, result, 0) : CAW_WAITING;
}

int caw__task_suspended(struct caw_suspend_co_wait *room) {
    return record_in(room)->wait.result;
}

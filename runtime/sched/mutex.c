/* Mutexes and conditions.
 *
 * Unlocking hands the mutex straight to the first waiter. A condition's waiter that is signalled or
 * cancelled moves to the mutex's queue without running, and cancellation leaves it there. */
#include "tenancy.h"

/* A mutex that was locked outside any loop, or by one that has ended, binds nobody. */
static void claim(caw_mutex *mutex) {
    if (CAW__LIKELY(mutex->host == caw__here.host))
        return;
    if (mutex->locked && caw__loop_is_open(mutex->host))
        caw__fail("a caw_mutex is used while a task of another thread's loop holds it");
    mutex->host = caw__here.host;
}

static void check_cond(const caw_cond *cond) {
    check_waiters(&cond->waiters, &cond->host, USED_ELSEWHERE("caw_cond"));
}

static struct caw__lock_waiter *waiter_of(const caw_wait *wait) {
    return caw_container_of(wait, struct caw__lock_waiter, waiter.wait);
}

static void hand_over(caw_mutex *mutex, caw_waiter *waiter) {
    mutex->locked = true;
    mutex->owner = waiter->wait.task;
    caw_wait_complete(&waiter->wait, waiter_of(&waiter->wait)->outcome);
}

int caw_mutex_try_lock(caw_mutex *mutex) {
    claim(mutex);
    if (mutex->locked)
        return -EAGAIN;
    mutex->locked = true;
    mutex->owner = caw_current_task();
    return 0;
}

int caw_mutex_lock_co_wait_start(struct caw_mutex_lock_co_wait *self, caw_context *context,
                                 int *result, caw_mutex *mutex) {
    static const caw_wait_type type = {NAMED("mutex"), caw_queue_abort,
                                       DESCRIBED_BY(caw__describe_mutex)};
    caw_wait *wait = &self->lock.waiter.wait;
    (void)context;
    if (caw_cancelled())
        return caw_wait_ready(wait, result, -ECANCELED);
    if (caw_mutex_try_lock(mutex) == 0)
        return caw_wait_ready(wait, result, 0);
    self->lock.mutex = mutex;
    self->lock.outcome = 0;
    caw_queue_push(&mutex->waiters, &self->lock.waiter);
    return caw_wait_park(wait, &type);
}

static bool is_held_here(const caw_mutex *mutex) {
    return mutex->locked && (!mutex->owner || mutex->owner == caw_current_task());
}

void caw_mutex_unlock(caw_mutex *mutex) {
    claim(mutex);
    if (!is_held_here(mutex))
        caw__fail(mutex->locked ? "caw_mutex_unlock of a mutex that another task holds"
                                : "caw_mutex_unlock of a mutex that is not locked");
    mutex->locked = false;
    mutex->owner = NULL;
    caw_waiter *next = claim_waiter(&mutex->waiters);
    if (next)
        hand_over(mutex, next);
}

static void relock(caw_waiter *waiter, int outcome) {
    static const caw_wait_type type = {NAMED("mutex"), NULL, DESCRIBED_BY(caw__describe_mutex)};
    struct caw__lock_waiter *self = waiter_of(&waiter->wait);
    self->outcome = outcome;
    waiter->wait.type = &type;
    claim(self->mutex);
    if (self->mutex->locked)
        caw_queue_push(&self->mutex->waiters, waiter);
    else
        hand_over(self->mutex, waiter);
}

static void abort_cond_wait(caw_wait *wait) {
    caw_waiter *waiter = &waiter_of(wait)->waiter;
    caw_queue_remove(waiter->queue, waiter);
    relock(waiter, -ECANCELED);
}

int caw_cond_wait_co_wait_start(struct caw_cond_wait_co_wait *self, caw_context *context,
                                int *result, caw_cond *cond, caw_mutex *mutex) {
    static const caw_wait_type type = {NAMED("condition"), abort_cond_wait,
                                       DESCRIBED_BY(caw_queue_describe)};
    (void)context;
    check_cond(cond);
    claim(mutex);
    if (!is_held_here(mutex))
        caw__fail("caw_cond_wait without holding the mutex");
    if (caw_cancelled())
        return caw_wait_ready(&self->lock.waiter.wait, result, -ECANCELED);
    caw_mutex_unlock(mutex);
    self->lock.mutex = mutex;
    join_queue(&cond->waiters, &cond->host, &self->lock.waiter);
    return caw_wait_park(&self->lock.waiter.wait, &type);
}

void caw_cond_signal(caw_cond *cond) {
    check_cond(cond);
    caw_waiter *waiter = caw_queue_pop(&cond->waiters);
    if (waiter)
        relock(waiter, 0);
}

void caw_cond_broadcast(caw_cond *cond) {
    while (cond->waiters.first)
        caw_cond_signal(cond);
}

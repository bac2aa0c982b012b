/* Semaphores. A release hands its permit straight to the first waiter. */
#include "tenancy.h"

static void check_semaphore(const caw_semaphore *semaphore) {
    check_waiters(&semaphore->waiters, &semaphore->host, USED_ELSEWHERE("caw_semaphore"));
}

void caw_semaphore_init(caw_semaphore *semaphore, size_t permits) {
    *semaphore = (caw_semaphore){.permits = permits};
}

int caw_semaphore_try_acquire(caw_semaphore *semaphore) {
    check_semaphore(semaphore);
    if (!semaphore->permits)
        return -EAGAIN;
    semaphore->permits--;
    return 0;
}

int caw_semaphore_acquire_co_wait_start(struct caw_semaphore_acquire_co_wait *self,
                                        caw_context *context, int *result,
                                        caw_semaphore *semaphore) {
    static const caw_wait_type type = {NAMED("semaphore"), caw_queue_abort,
                                       DESCRIBED_BY(caw_queue_describe)};
    (void)context;
    int outcome = caw_cancelled() ? -ECANCELED : caw_semaphore_try_acquire(semaphore);
    if (outcome != -EAGAIN)
        return caw_wait_ready(&self->waiter.wait, result, outcome);
    join_queue(&semaphore->waiters, &semaphore->host, &self->waiter);
    return caw_wait_park(&self->waiter.wait, &type);
}

void caw_semaphore_release(caw_semaphore *semaphore) {
    check_semaphore(semaphore);
    caw_waiter *next = claim_waiter(&semaphore->waiters);
    if (next)
        caw_wait_complete(&next->wait, 0);
    else
        semaphore->permits++;
}

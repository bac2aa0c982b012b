/* How a task, an arm of a select and a plain thread wait on a shared channel. */
#include "backend/system.h"

#include "shared.h"

#if CAW__HAS_IO
#include "backend/threads.h"

struct blocked_thread {
    struct waiter waiter;
    caw__lock lock;
    caw__condition has_result;
    int result; /* -EAGAIN until then */
};

void caw__shared_wake(struct waiter *waiter, int result) {
    if (waiter->remote.loop) {
        caw_remote_wait_complete(&waiter->remote, result);
        return;
    }
    struct blocked_thread *thread = caw_container_of(waiter, struct blocked_thread, waiter);
    caw__lock_acquire(&thread->lock);
    thread->result = result;
    caw__condition_signal(&thread->has_result);
    caw__lock_release(&thread->lock);
}

static void prepare_to_block(struct waiter *waiter) {
    struct blocked_thread *thread = caw_container_of(waiter, struct blocked_thread, waiter);
    thread->result = -EAGAIN;
    caw__lock_init(&thread->lock);
    caw__condition_init(&thread->has_result);
}

int caw__shared_block(struct caw__channel *channel, bool receives, const void *item) {
    if (!channel->is_shared)
        caw__fail("a blocking call on a channel that is not shared");
    if (caw__here.host && caw__here.root)
        caw__fail("a blocking call on a channel would stop this task's loop: await the other form");
    struct blocked_thread thread;
    int outcome = caw__shared_move(shared_of(channel), receives ? RECEIVING : SENDING, (void *)item,
                                   &thread.waiter, prepare_to_block);
    if (outcome != -EAGAIN)
        return outcome;
    caw__lock_acquire(&thread.lock);
    while (thread.result == -EAGAIN)
        caw__condition_wait(&thread.has_result, &thread.lock);
    caw__lock_release(&thread.lock);
    caw__condition_destroy(&thread.has_result);
    caw__lock_destroy(&thread.lock);
    return thread.result;
}

static struct waiter *waiter_of(const caw_wait *wait) {
    _Static_assert(sizeof(struct waiter) <= sizeof(struct caw__channel_send_co_wait), "it fits");
    return caw_container_of(wait, struct waiter, remote.wait);
}

static void leave_line(caw_wait *wait) {
    if (caw__shared_leave(waiter_of(wait)))
        caw_remote_wait_complete(&waiter_of(wait)->remote, -ECANCELED);
}

static void describe(const caw_wait *wait, FILE *out) {
    (void)fprintf(out, " %p", (void *)waiter_of(wait)->channel);
}

static void prepare_to_park(struct waiter *waiter) {
    caw_remote_wait_begin(&waiter->remote, false);
    waiter->select = this_loop()->enlisting;
    if (waiter->select && !waiter->select->is_shared)
        waiter->select->is_shared = true;
}

int caw__shared_start(caw_wait *wait, int *result, struct caw__channel *channel, bool receives,
                      const void *item) {
    static const caw_wait_type types[] = {{"room in shared channel", leave_line, describe},
                                          {"an item from shared channel", leave_line, describe}};
    if (caw_cancelled())
        return caw_wait_ready(wait, result, -ECANCELED);
    if (CAW__UNLIKELY(!caw__here.root || !(caw__here.root->host_flags & CAW__TASK)))
        (void)this_task(); /* a loop or a polled task is made now, and not under the locks */
    int outcome = caw__shared_move(shared_of(channel), receives ? RECEIVING : SENDING, (void *)item,
                                   waiter_of(wait), prepare_to_park);
    return outcome == -EAGAIN ? caw_wait_park(wait, &types[receives])
                              : caw_wait_ready(wait, result, outcome);
}

int caw__shared_try(struct caw__channel *channel, bool receives, const void *item) {
    return caw__shared_move(shared_of(channel), receives ? RECEIVING : SENDING, (void *)item, NULL,
                            NULL);
}
#endif

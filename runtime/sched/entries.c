/* The scheduler's hand-written awaitables as ordinary async functions, for deferred calls and
 * pointers. None of these recurses: an await of the name runs its `struct f_co_wait`. */
#include <cawait.h>

async int caw_block(caw_wait *wait, const caw_wait_type *type) {
    return await caw_block(wait, type);
}

async int caw_pace(void) {
    return await caw_pace();
}

async int caw_checkpoint(void) {
    return await caw_checkpoint();
}

async int caw_sleep(caw_ns delay) {
    return await caw_sleep(delay);
}

async int caw_tick(caw_ticker *ticker) {
    return await caw_tick(ticker);
}

/* These arms are the functions of this file, on the heap. Each only starts and steps its wait. */
async int caw__select(caw_coro *arms) {
    if (!arms)
        return -ENOMEM;
    uint16_t count = 0;
    for (const caw_coro *arm = arms; arm; arm = arm->host)
        count++;
    for (caw_coro *arm = arms; arm; arm = arm->host)
        arm->host_count = --count;
    int outcome = await caw__select(arms);
    for (caw_coro *arm = arms; arm; arm = arm->host) {
        arm->link = NULL;
        arm->flags |= CAW__FINISHED;
    }
    caw_coro_free(arms);
    return outcome;
}

async int caw_join(caw_task *task) {
    return await caw_join(task);
}

async int caw_group_wait(caw_group *group) {
    return await caw_group_wait(group);
}

async int caw_group_join(caw_group *group) {
    return await caw_group_join(group);
}

async int caw_group_close(caw_group *group) {
    return await caw_group_close(group);
}

async int caw__channel_send(struct caw__channel *channel, const void *item, size_t size) {
    return await caw__channel_send(channel, item, size);
}

async int caw__channel_recv(struct caw__channel *channel, void *item) {
    return await caw__channel_recv(channel, item);
}

async int caw_event_wait(caw_event *event) {
    return await caw_event_wait(event);
}

/* These two do as caw_mutex_lock_co_deferred_start and its kin do. */

async int caw_mutex_lock(caw_mutex *mutex) {
    int error = await caw_mutex_lock(mutex);
    if (!error)
        mutex->owner = NULL;
    return error;
}

async int caw_cond_wait(caw_cond *cond, caw_mutex *mutex) {
    mutex->owner = NULL;
    int error = await caw_cond_wait(cond, mutex);
    mutex->owner = NULL;
    return error;
}

async int caw_semaphore_acquire(caw_semaphore *semaphore) {
    return await caw_semaphore_acquire(semaphore);
}

async int caw_future_wait(caw_future *future, intptr_t *value) {
    return await caw_future_wait(future, value);
}

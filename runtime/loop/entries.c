/* The loop's hand-written awaitables as ordinary async functions, for deferred calls and pointers.
 */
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

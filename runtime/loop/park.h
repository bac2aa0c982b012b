/* The common cases of caw_wait_park and caw_wait_complete, for code in the library that cannot
 * afford a call. They are not in the public header, so that a task's layout stays free to change.
 */
#ifndef CAWAIT_LOOP_PARK_H
#define CAWAIT_LOOP_PARK_H

#include "loop.h"

/* For async code: whether it runs in a task that is neither cancelled nor a guest. */
static inline bool is_plain_task_running(void) {
    return (caw__here.root->host_flags & (CAW__TASK | CAW__CANCELLED | TASK_GUEST)) == CAW__TASK;
}

static inline int park_plain_task(caw_wait *wait, const caw_wait_type *type) {
    task_park(task_of(caw__here.root), wait, type);
    caw__here.budget = CAW__PARKED;
    return CAW_WAITING;
}

static inline bool is_plain_wait(const caw_wait *wait) {
    return !(wait->task->root.host_flags & (CAW__CANCELLED | TASK_GUEST));
}

static inline void complete_plain_wait(caw_wait *wait, int result) {
    wait->result = result;
    make_ready(loop_or_null(), &wait->task->root);
}

#endif

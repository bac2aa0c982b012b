/* The common cases of caw_wait_park and caw_wait_complete, for inline code that cannot afford a
 * call. Private, but part of the ABI. Part of <cawait/runtime.h>. */
#ifndef CAWAIT_RUNTIME_PARK_H
#define CAWAIT_RUNTIME_PARK_H

/* In the host_flags of a root: its waits are the arms of a caw_select. */
#define CAW__SELECTING 128

/* A task lies just below the root of its frames. */
CAW__INLINE caw_coro *caw__root_of(caw_task *task) {
    return (caw_coro *)(void *)((char *)task + CAW__CHILD_PREFIX);
}

/* Whether it is a task whose waits need no more than the ready queue. */
CAW__INLINE bool caw__is_plain(const caw_coro *root) {
    return !(root->host_flags & (CAW__CANCELLED | CAW__POLLED | CAW__SELECTING));
}

CAW__INLINE void caw__park_root(caw_coro *root, caw_wait *wait, const caw_wait_type *type) {
    wait->task = (caw_task *)(void *)((char *)root - CAW__CHILD_PREFIX);
    wait->type = type;
    root->host = (char *)wait + 1;
}

CAW__INLINE int caw__park_plain_task(caw_wait *wait, const caw_wait_type *type) {
    caw__park_root(caw__here.root, wait, type);
    caw__here.budget = CAW__PARKED;
    return CAW_WAITING;
}

CAW__INLINE void caw__make_ready(struct caw__ready *ready, caw_coro *root) {
    root->host = NULL;
    *ready->end = root;
    ready->end = &root->host;
}

CAW__INLINE void caw__complete_plain_wait(struct caw__host *host, caw_wait *wait, int result) {
    wait->result = result;
    caw__make_ready((struct caw__ready *)(void *)host, caw__root_of(wait->task));
}

#endif

/* Running a chain of frames. */
#ifndef CAWAIT_CORE_CHAIN_H
#define CAWAIT_CORE_CHAIN_H

#include <cawait/core.h>

static inline int caw__unstarted(const caw_coro *coro) {
    const void *state = (const char *)coro + coro->type->frame_offset;
    return coro->link == coro && *(const unsigned *)state == 0;
}

/* Goes on from a step that gave CAW_DONE or CAW__CALLED, and leaves the root's link alone. */
int caw__run_chain(caw_coro *root, caw_context *context, int status);
/* The same, and links the root to the frame that has suspended. */
int caw__keep_driving(caw_coro *root, caw_context *context, int status);

/* Runs the chain of `root`, whose link must be set, until it suspends or finishes. The caller fills
 * in `context` but for its leaf. Never returns CAW__CALLED. */
static inline int caw__drive(caw_coro *root, caw_context *context) {
    caw_coro *leaf = root->link;
    int status;
    root->link = NULL;
    context->leaf = leaf;
    status = leaf->type->resume(leaf, context);
    if (CAW__LIKELY(status >= CAW_WAITING))
        root->link = context->leaf;
    else if (status == CAW_DONE && context->leaf == root)
        root->flags |= CAW__FINISHED;
    else
        return caw__keep_driving(root, context, status);
    return status;
}

#endif

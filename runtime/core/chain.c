/* Chains of frames: entering a callee, the trampoline that leaves it, and freeing. */
#include "nest.h"

static void release(caw_coro *coro) {
    if (coro->flags & CAW__ON_HEAP)
        coro->type->release(coro);
}

static void finish(caw_coro *coro) {
    coro->link = NULL;
    coro->flags |= CAW__FINISHED;
    release(coro);
}

void caw__pop(caw_context *context) {
    caw_coro *callee = context->leaf;
    context->leaf = callee->link;
    finish(callee);
}

int caw__run_chain(caw_coro *root, caw_context *context, int status) {
    do {
        caw_coro *leaf = context->leaf;
        if (status == CAW_DONE) {
            if (leaf == root) {
                root->flags |= CAW__FINISHED;
                return CAW_DONE;
            }
            caw_coro *callee = leaf;
            context->leaf = leaf = callee->link;
            finish(callee);
        }
        status = leaf->type->resume(leaf, context);
    } while (status < CAW_WAITING);
    return status;
}

int caw__keep_driving(caw_coro *root, caw_context *context, int status) {
    status = caw__run_chain(root, context, status);
    if (status != CAW_DONE)
        root->link = context->leaf;
    return status;
}

int caw__enter(caw_context *context, caw_coro *callee) {
    if ((uintptr_t)callee <= (uintptr_t)CAW__STATUS(CAW__RECEIVING))
        return (int)(uintptr_t)caw__need(callee) - 1;
    caw__push(context, callee);
    if (context->depth >= CAW__MAX_DEPTH)
        return CAW__CALLED;
    context->depth++;
    int status = callee->type->resume(callee, context);
    context->depth--;
    if (status == CAW_DONE) {
        context->leaf = callee->link;
        finish(callee);
    }
    return status;
}

caw_coro *caw__list(size_t count, caw_coro *const *calls) {
    caw_coro *first = NULL;
    int complete = 1;
    while (count--) {
        caw_coro *call = calls[count];
        if (!call) {
            complete = 0;
            continue;
        }
        call->host = first;
        call->flags |= CAW__LISTED;
        first = call;
    }
    if (complete)
        return first;
    caw_coro_free(first);
    return NULL;
}

void caw_coro_free(caw_coro *coro) {
    while (coro) {
        if (!(coro->flags & CAW__FINISHED)) {
            if (!caw__unstarted(coro))
                caw__fail("freeing a coroutine that has started and not finished");
            if (coro->owned)
                coro->type->discard(coro);
        }
        caw__drop_note(coro);
        caw_coro *rest = caw_coro_unlist(coro);
        finish(coro);
        coro = rest;
    }
}

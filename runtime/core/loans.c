/* The owner of the generators that are lent to a call. Its functions wrap those of the call's type.
 */
#include "nest.h"

static struct caw__owner *owner_of(const caw_coro *call) {
    return (struct caw__owner *)(uintptr_t)call->type;
}

static void end_first_loan(struct caw__owner *owner) {
    caw_coro *gen = owner->lent;
    owner->lent = *caw__host_of(gen);
    if (caw__unstarted(gen))
        caw_coro_free(gen);
    else
        caw__end_loan(gen);
}

static void let_go(caw_coro *call) {
    struct caw__owner *owner = owner_of(call);
    call->type = owner->own_type;
    call->owned = owner->owned;
    if (owner->release)
        owner->release(owner);
}

/* No loan that is left may have to wait. */
static void disown(caw_coro *call) {
    struct caw__owner *owner = owner_of(call);
    while (owner->lent)
        end_first_loan(owner);
    let_go(call);
}

static void discard(caw_coro *call) {
    disown(call);
    if (call->owned)
        call->type->discard(call);
}

caw_coro *caw__abandon_owner(caw_coro *call) {
    if (call->type->discard != discard)
        return NULL;
    caw_coro *lent = owner_of(call)->release ? owner_of(call)->lent : NULL;
    let_go(call);
    return lent;
}

static int next(caw_coro *call, void *out) {
    if (CAW__LIKELY(owner_of(call)->own_type->next(call, out)))
        return 1;
    /* One that drives a chain has been through `resume`. */
    if (call->type->next == next)
        disown(call);
    return 0;
}

static int resume_closing(caw_coro *call, caw_context *context);

/* An async generator is closed under a shield, as by a `defer`. */
static int take_back(caw_coro *call, caw_context *context) {
    struct caw__owner *owner = owner_of(call);
    for (; owner->lent; end_first_loan(owner)) {
        caw_coro *gen = caw__unclosed(owner->lent);
        if (!gen || !(gen->type->traits & CAW__IS_ASYNC))
            continue;
        caw__shield_enter(&owner->shield);
        if (caw__agen_close_co_wait_start(&owner->closing, context, gen)) {
            /* The result has overwritten the state, so a word that is never 0 stands in for it. */
            owner->type.frame_offset = offsetof(caw_coro, flags);
            owner->type.traces = NULL;
            owner->type.resume = resume_closing;
            return CAW_WAITING;
        }
        caw__shield_leave(&owner->shield);
    }
    context->signal = owner->signal;
    disown(call);
    return CAW_DONE;
}

static int resume_closing(caw_coro *call, caw_context *context) {
    struct caw__owner *owner = owner_of(call);
    if (caw__agen_close_co_wait_step(&owner->closing, context))
        return CAW_WAITING;
    caw__shield_leave(&owner->shield);
    return take_back(call, context);
}

static int resume(caw_coro *call, caw_context *context) {
    struct caw__owner *owner = owner_of(call);
    int status = owner->own_type->resume(call, context);
    if (status != CAW_DONE)
        return status;
    owner->signal = context->signal;
    return take_back(call, context);
}

caw_coro *caw__own(struct caw__owner *owner, void (*release)(struct caw__owner *), caw_coro *call,
                   size_t count, caw_coro *const *lent) {
    int is_complete = owner && call;
    for (size_t i = 0; i < count; i++)
        is_complete &= lent[i] != NULL;
    if (!is_complete) {
        caw_coro_free(call);
        while (count--)
            caw_coro_free(lent[count]);
        if (owner && release)
            release(owner);
        return NULL;
    }
    owner->lent = NULL;
    for (size_t i = 0; i < count; i++) {
        *caw__host_of(caw__lend(lent[i])) = owner->lent;
        owner->lent = lent[i];
    }
    caw__copy(&owner->type, sizeof owner->type, call->type);
    owner->type.resume = resume;
    owner->type.next = next;
    owner->type.discard = discard;
    owner->own_type = call->type;
    owner->release = release;
    owner->owned = call->owned;
    call->type = &owner->type;
    call->owned = 1;
    return call;
}

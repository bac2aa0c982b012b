/* What generated code calls where a call of a generator stands for a handle. Part of
 * <cawait/core.h>.
 *
 * In `take(count(1), 3)`, count is lent to take. The callee may close it, which then releases
 * nothing, so whoever lent it can always tell whether it is still open. */
#ifndef CAWAIT_CORE_LOANS_H
#define CAWAIT_CORE_LOANS_H

/* In the flags of a generator. Under a caw__owner, its `host` is the next that is lent. */
#define CAW__LENT 0x8000u

CAW__INLINE caw_coro *caw__lend(caw_coro *gen) {
    gen->flags |= CAW__LENT;
    return gen;
}

CAW__INLINE caw_coro *caw__unclosed(caw_coro *gen) {
    return gen->flags & CAW__CLOSED ? NULL : gen;
}

/* An async generator must have been closed by now. */
CAW__INLINE void caw__end_loan(caw_coro *gen) {
    caw__gen_close(caw__unclosed(gen));
    caw_coro_free(gen);
}

/* A caller that sees a call end takes back what it lent. Any other call gets an owner, which stands
 * in for its type until it finishes or is discarded, and takes back its loans then. */
struct caw__owner {
    struct caw__type type;
    const struct caw__type *own_type;
    void (*release)(struct caw__owner *); /* NULL unless it is on the heap */
    caw_coro *lent;
    struct caw__agen_close_co_wait closing;
    struct caw__shield shield;
    int signal;    /* with which the call ended */
    uint8_t owned; /* as the call had it */
};

/* Gives the unstarted `call`. If any pointer is NULL, frees the others and gives NULL. */
CAW__API caw_coro *caw__own(struct caw__owner *owner, void (*release)(struct caw__owner *),
                            caw_coro *call, size_t count, caw_coro *const *lent);

CAW__INLINE void caw__owner_free(struct caw__owner *owner) {
    caw__block_free(owner, sizeof *owner, CAW__ALIGNOF(struct caw__owner));
}

CAW__INLINE caw_coro *caw__own_on_heap(caw_coro *call, size_t count, caw_coro *const *lent) {
    void *owner = caw__block_alloc(sizeof(struct caw__owner), CAW__ALIGNOF(struct caw__owner));
    return caw__own((struct caw__owner *)owner, caw__owner_free, call, count, lent);
}

#endif

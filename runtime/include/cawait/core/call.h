/* What generated code calls to make and enter frames with headers. Part of <cawait/core.h>. */
#ifndef CAWAIT_CORE_CALL_H
#define CAWAIT_CORE_CALL_H

CAW__INLINE size_t caw__below(size_t prefix, size_t align) {
    return (prefix + align - 1) & ~(align - 1);
}

/* The mask of CAW__OWNS. */
CAW__INLINE caw__how caw__owned(caw__how how) {
    return how & CAW__AT_ONCE ? 0 : how >> 16;
}

CAW__INLINE void caw__aim(caw_coro *coro, void *dest) {
    caw__dest_of(coro)->to = dest;
    caw__dest_of(coro)->convert = NULL;
}

/* A coroutine of this type on the heap, above the prefix that `how` asks for, or NULL. Only its
 * state and arguments remain to be stored. */
CAW__INLINE caw_coro *caw__make(caw__how how, void *dest, const struct caw__type *type) {
    size_t below;
    char *block;
    caw_coro *coro;
    how = how & CAW__AT_ONCE ? 0 : how;
    below = caw__below(how & CAW__HOW_PREFIX, type->align);
    block = (char *)caw__block_alloc(below + type->size, type->align);
    if (CAW__UNLIKELY(!block))
        return NULL;
    coro = (caw_coro *)(void *)(block + below);
    caw__begin(coro, type, how | CAW__HOW_HEAP);
    if (type->traits & CAW__HAS_DEST)
        caw__aim(coro, dest);
    return coro;
}

/* For the coroutines that a file only offers to others, or through pointers. */
CAW__OUT_OF_LINE caw_coro *caw__make_shared(caw__how how, void *dest,
                                            const struct caw__type *type) {
    return caw__make(how, dest, type);
}

CAW__INLINE void caw__free(caw_coro *coro, size_t align) {
    size_t below = caw__below((size_t)coro->prefix * 8, align);
    caw__block_free((char *)coro - below, below + coro->type->size, align);
}

/* The `release` of a type that is aligned to at most 8 bytes, and that of any other. */
CAW__INLINE void caw__release(caw_coro *coro) {
    caw__free(coro, 8);
}

CAW__INLINE void caw__release_aligned(caw_coro *coro) {
    caw__free(coro, coro->type->align);
}

CAW__INLINE void *caw__need(void *frame) {
    if (CAW__UNLIKELY(!frame))
        caw__fail("out of memory for a coroutine's frame");
    return frame;
}

CAW__INLINE caw_coro *caw__converting(caw_coro *coro, void (*convert)(void *, const void *)) {
    if (coro)
        caw__dest_of(coro)->convert = convert;
    return coro;
}

CAW__INLINE void caw__deliver(const struct caw__dest *dest, const void *result, size_t size) {
    if (dest->to && dest->convert)
        dest->convert(dest->to, result);
    else if (dest->to)
        caw__memcpy(dest->to, result, size);
}

/* The result of a caw_run_inline of a plain function, which a statement may then leave unused. */
CAW__INLINE int caw__ran(int zero) {
    return zero;
}

CAW__INLINE void caw__push(caw_context *context, caw_coro *callee) {
    callee->link = context->leaf;
    context->leaf = callee;
}

/* Makes a coroutine on the heap the next frame of the chain, for its caller to start. */
CAW__INLINE caw_coro *caw__begin_call(caw_context *context, void *dest,
                                      const struct caw__type *type) {
    caw_coro *callee = (caw_coro *)caw__need(caw__make(CAW__HOW_CALLEE, dest, type));
    caw__push(context, callee);
    return callee;
}

/* Follows its start, for which the depth has been raised. */
CAW__INLINE int caw__end_call(caw_context *context, caw_coro *callee, const struct caw__type *type,
                              int status) {
    context->depth--;
    if (status == CAW_DONE) {
        context->leaf = callee->link;
        caw__block_put_back(callee, type->size, type->align);
    }
    return status;
}

/* The context in which an f_co_make may start its call, or NULL. */
CAW__INLINE caw_context *caw__awaiting(caw__how how) {
#if defined(__OPTIMIZE_SIZE__)
    (void)how;
    return NULL;
#else
    caw_context *context = (caw_context *)(caw__uintptr)(how - CAW__AT_ONCE);
    return CAW__LIKELY(how & CAW__AT_ONCE) && CAW__LIKELY(context) &&
                   CAW__LIKELY(context->depth < CAW__MAX_DEPTH)
               ? context
               : NULL;
#endif
}

/* Runs an unstarted `callee` as the next frame of the chain. Unless that gives CAW_DONE, the driver
 * resumes the caller once the callee has finished. Either way the callee is released. It may also
 * be whatever else an awaited f_co_make gives: a CAW__STATUS, or NULL, which is a panic. */
CAW__API int caw__enter(caw_context *context, caw_coro *callee);

CAW__INLINE int caw__await(caw_context *context, caw_coro *callee) {
    return CAW__LIKELY(callee == CAW__RAN) ? CAW_DONE : caw__enter(context, callee);
}

/* As caw__enter, for a callee that takes a va_list, which cannot be left for the driver to start.
 */
CAW__INLINE int caw__enter_at_once(caw_context *context, caw_coro *callee) {
    unsigned depth = context->depth;
    int status;
    if (depth >= CAW__MAX_DEPTH)
        context->depth = CAW__MAX_DEPTH - 1;
    status = caw__enter(context, callee);
    context->depth = depth;
    return status;
}

CAW__API caw_coro *caw__list(size_t count, caw_coro *const *calls);

/* Takes the first of a caw_new_list off it and returns the rest, or NULL. Do this before starting
 * it. Until then, freeing it frees the rest too. */
CAW__INLINE caw_coro *caw_coro_unlist(caw_coro *first) {
    caw_coro *rest = first->flags & CAW__LISTED ? (caw_coro *)first->host : NULL;
    first->flags &= (uint16_t)~CAW__LISTED;
    first->host = NULL;
    return rest;
}

/* Frees an unstarted or finished coroutine, and panics on any other. NULL is ignored. */
CAW__API void caw_coro_free(caw_coro *coro);

/* Runs an unstarted coroutine in this task and frees it: 0, or CAW_NOMEM for NULL. One that has
 * been cancelled runs cancelled, which does not cancel the caller. */
caw_async int caw_coro_await(caw_coro *coro);

/* An awaitable written by hand. When `struct f_co_wait`, `f_co_wait_start` and `f_co_wait_step` are
 * visible, `await f(args)` embeds that struct in the caller's frame and calls them. Each returns
 * CAW_DONE, having stored the result, or CAW_WAITING; `result` is absent for void, and is valid
 * during the call only. Deferred calls and pointers still need an async definition of f, which can
 * be just `return await f(args);`. */
struct caw_coro_await_co_wait {
    void *polled; /* NULL unless the coroutine had been cancelled */
};

CAW__API extern const int caw__no_memory; /* CAW_NOMEM, which core/adopted.h cannot know */
CAW__API int caw__adopt(struct caw_coro_await_co_wait *, caw_context *, caw_coro *);
CAW__API int caw__poll_cancelled(struct caw_coro_await_co_wait *, caw_context *);

CAW__INLINE int caw_coro_await_co_wait_start(struct caw_coro_await_co_wait *self,
                                             caw_context *context, int *result, caw_coro *coro) {
    self->polled = NULL;
    *result = coro ? 0 : caw__no_memory;
    return coro ? caw__adopt(self, context, coro) : CAW_DONE;
}

CAW__INLINE int caw_coro_await_co_wait_step(struct caw_coro_await_co_wait *self,
                                            caw_context *context, int *result) {
    *result = 0;
    return CAW__UNLIKELY(self->polled) ? caw__poll_cancelled(self, context) : CAW_DONE;
}

#endif

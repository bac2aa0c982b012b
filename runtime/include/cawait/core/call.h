/* What generated code calls to make and enter frames with headers. Part of <cawait/core.h>. */
#ifndef CAWAIT_CORE_CALL_H
#define CAWAIT_CORE_CALL_H

CAW__INLINE size_t caw__below(size_t prefix, size_t align) {
    return (prefix + align - 1) & ~(align - 1);
}

/* Room for a struct f_co, above the prefix that `how` asks for. */
CAW__INLINE void *caw__alloc(size_t size, size_t align, caw__how how) {
    size_t below = caw__below(how & CAW__HOW_PREFIX, align);
    char *block = (char *)caw__block_alloc(below + size, align);
    return block ? block + below : NULL;
}

CAW__INLINE void caw__free(caw_coro *coro, size_t size, size_t align) {
    size_t below = caw__below((size_t)coro->prefix * 8, align);
    caw__block_free((char *)coro - below, below + size, align);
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

/* Runs an unstarted `callee` as the next frame of the chain. Unless that gives CAW_DONE, the driver
 * resumes the caller once the callee has finished. Either way the callee is released. */
CAW__API int caw__enter(caw_context *context, caw_coro *callee);

/* The same for a callee that takes a va_list, which cannot be left for the driver to start. */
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

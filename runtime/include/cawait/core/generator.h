/* Typed handles, and generators driven by hand. Part of <cawait/core.h>.
 *
 * A handle points at a caw_coro. Its type is a phantom, never called, through which the macros
 * check `out` and convert what is sent. */
#ifndef CAWAIT_CORE_GENERATOR_H
#define CAWAIT_CORE_GENERATOR_H

struct caw__sync;
struct caw__async;

#define caw_gen(...) CAW__HANDLE(caw__sync, __VA_ARGS__, void, ~)
#define caw_agen(...) CAW__HANDLE(caw__async, __VA_ARGS__, void, ~)
#define CAW__HANDLE(kind, Y, S, ...) __typeof__(__typeof__(S) *(**)(struct kind *, __typeof__(Y) *))

#define CAW__CORO(kind, g, out)                                                                    \
    ((void)sizeof((**(g))((struct kind *)0, out)), (caw_coro *)(void *)(g))
#ifdef __cplusplus
extern "C++" {
template <class S> struct caw__sent {
    S value;
    const void *address() const {
        return &value;
    }
};
template <class S, class K, class Y, class V> caw__sent<S> caw__send(S *(**)(K *, Y *), V value) {
    return caw__sent<S>{static_cast<S>(value)};
}
}
#define CAW__SENT(g, v) caw__send(g, v).address()
#else
#define CAW__SENT(g, v) ((__typeof__(*(**(g))(0, 0))[1]){v})
#endif

/* 1 if it yielded, 0 if it has finished (and 0 ever after). `out` may be NULL. */
#define caw_gen_next(g, out) caw__gen_next(CAW__CORO(caw__sync, g, out), out)
#define caw_gen_send(g, v, out) caw__gen_send(CAW__CORO(caw__sync, g, out), CAW__SENT(g, v), out)
/* `code` is negative. As next if it was caught; else the defers run and the code comes back. */
#define caw_gen_throw(g, code, out) caw__gen_throw(CAW__CORO(caw__sync, g, out), code, out)
/* Runs pending defers and releases the handle, which is closed once. A NULL handle is ignored. */
#define caw_gen_close(g) caw__gen_close((caw_coro *)(void *)(1 ? (g) : CAW__NO_HANDLE))
#define CAW__NO_HANDLE 0

/* The same for async generators. Each is awaited. */
#define caw_agen_next(g, out) caw__agen_run(CAW__CORO(caw__async, g, out), NULL, out, 0)
#define caw_agen_send(g, v, out)                                                                   \
    caw__agen_run(CAW__CORO(caw__async, g, out), CAW__SENT(g, v), out, 0)
#define caw_agen_close(g) caw__agen_close((caw_coro *)(void *)(1 ? (g) : CAW__NO_HANDLE))

/* For a generator with no innermost frame: 0 if it has finished, else it is running and we panic.
 */
CAW__API int caw__gen_stopped(unsigned flags);

/* The `next` of a generator that may add frames to its chain. */
CAW__API int caw__chain_next(caw_coro *gen, void *out);

CAW__INLINE void caw__expect_generator(const caw_coro *gen) {
    if (CAW__UNLIKELY(!gen))
        caw__fail("resuming a NULL generator");
}

CAW__INLINE int caw__gen_next(caw_coro *gen, void *out) {
    caw__expect_generator(gen);
    return gen->type->next(gen, out);
}

/* Panics if the root of the running chain is sent a type other than this CAW__IS_SENT. */
CAW__API void caw__expect_sent(const caw_context *context, uint32_t expected);

CAW__API int caw__gen_send(caw_coro *gen, const void *sent, void *out);
CAW__API int caw__gen_throw(caw_coro *gen, int code, void *out);
CAW__API void caw__gen_close(caw_coro *gen);

caw_async int caw__agen_run(caw_coro *gen, const void *sent, void *out, int signal);
caw_async void caw__agen_close(caw_coro *gen);

struct caw__agen_run_co_wait {
    caw_coro *gen;
    void *out;
    const void *held; /* what is to be sent once a sink has reached its first yield_recv */
};
CAW__API int caw__agen_run_co_wait_start(struct caw__agen_run_co_wait *, caw_context *, int *result,
                                         caw_coro *gen, const void *sent, void *out, int signal);
CAW__API int caw__agen_run_co_wait_step(struct caw__agen_run_co_wait *, caw_context *, int *result);

struct caw__agen_close_co_wait {
    struct caw__agen_run_co_wait run;
};
CAW__API int caw__agen_close_co_wait_start(struct caw__agen_close_co_wait *, caw_context *,
                                           caw_coro *gen);
CAW__API int caw__agen_close_co_wait_step(struct caw__agen_close_co_wait *, caw_context *);

/* `yield_from` of a handle of either kind. It yields what that does, and passes a signal on. */
caw_async void caw__agen_relay(caw_coro *gen);

struct caw__agen_relay_co_wait {
    struct caw__agen_run_co_wait run;
    int is_waiting;
};
CAW__API int caw__agen_relay_co_wait_start(struct caw__agen_relay_co_wait *, caw_context *,
                                           caw_coro *gen);
CAW__API int caw__agen_relay_co_wait_step(struct caw__agen_relay_co_wait *, caw_context *);

#endif

/* Promises, for WebAssembly in a JavaScript host. The other half is share/cawait/js/cawait.mjs,
 * which opens the loop and drives it. */
#ifndef CAWAIT_JS_H
#define CAWAIT_JS_H

#include "runtime.h"

#if !CAW__JS
#error "<cawait/js.h> is not available: it needs --target=wasm32 and -ffreestanding"
#else

#ifndef EIO
#define EIO 5
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* What an import gives if JavaScript has wrapped it in awaitable(). The work is under way, and the
 * handle must get one wait or read. If that is cancelled, the work's AbortSignal is aborted. */
typedef struct caw__promise *caw_promise;

/* 0, with the promise's number in *value unless that is NULL; -EIO if it was rejected, or
 * -ECANCELED. A boolean or a BigInt is converted, and anything else is NaN. */
caw_async int caw_promise_wait(caw_promise promise, double *value);

/* For a promise of a string, an ArrayBuffer or a view of one. Copies up to `n` bytes and gives the
 * whole length. Any other value counts as a rejection. After an error `buf` is untouched. */
caw_async int caw_promise_read(caw_promise promise, void *buf, size_t n);

/* In an exported function: spawns the call, and has the export return a promise of its result,
 * which must be a number. */
#define caw_promise_return(...) caw__promise_return(caw_new(caw__call_result = __VA_ARGS__))
CAW__API void caw__promise_return(caw_coro *call);
/* All calls share it: a task passes its result on before anything else can run. */
CAW__API extern double caw__call_result;

struct caw__promise_wait {
    caw_wait wait;
    caw_promise promise;
    double *value;
};

struct caw_promise_wait_co_wait {
    struct caw__promise_wait record;
};
CAW__API int caw_promise_wait_co_wait_start(struct caw_promise_wait_co_wait *, caw_context *,
                                            int *caw_result, caw_promise promise, double *value);
CAW_WAIT_STEP(caw_promise_wait, record.wait)

struct caw_promise_read_co_wait {
    struct caw__promise_wait record;
};
CAW__API int caw_promise_read_co_wait_start(struct caw_promise_read_co_wait *, caw_context *,
                                            int *caw_result, caw_promise promise, void *buf,
                                            size_t n);
CAW_WAIT_STEP(caw_promise_read, record.wait)

#ifdef __cplusplus
}
#endif

#endif
#endif

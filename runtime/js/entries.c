/* The waits for promises as ordinary async functions, and the tasks that JavaScript awaits. */
#include "imports.h"

#include <cawait.h>

#if CAW__JS
async int caw_promise_wait(caw_promise promise, double *value) {
    return await caw_promise_wait(promise, value);
}

async int caw_promise_read(caw_promise promise, void *buf, size_t n) {
    return await caw_promise_read(promise, buf, n);
}

double caw__call_result;

/* caw_coro_await for a call that is new, without the code that polls one which is cancelled. */
async void enter_call(caw_coro *call);

struct enter_call_co_wait {
    char unused;
};

static int enter_call_co_wait_start(struct enter_call_co_wait *self, caw_context *context,
                                    caw_coro *call) {
    (void)self;
    return caw__enter(context, call);
}

static int enter_call_co_wait_step(struct enter_call_co_wait *self, caw_context *context) {
    (void)self;
    (void)context;
    return CAW_DONE;
}

static async void run_call(caw_coro *call) {
    await enter_call(call);
    caw__host_end(caw_current_task(), caw__call_result);
}

void caw__promise_return(caw_coro *call) {
    caw_task *task = call ? caw_spawn(run_call(call)) : NULL;
    if (!task)
        caw_coro_free(call);
    caw_detach(task);
    caw__host_begin(task);
}
#endif

/* The C side of cawait.mjs: the port, the waits for promises, and all that JavaScript calls.
 *
 * This is one file so that a link takes all of it, exports included, or none. It takes none if the
 * program has a port of its own. */
#include <cawait/port.h>

#include "core/message.h"
#include "imports.h"
#include "memory.h"

#if CAW__JS
#define EXPORT(name) __attribute__((export_name("caw__" #name)))

/* Unless something calls this, the linker makes every export run the constructors again. */
void __wasm_call_ctors(void);

caw_ns caw_port_now(void) {
    return (caw_ns)(caw__host_milliseconds() * CAW_MS);
}

void caw_port_idle(caw_thread_state *self, caw_ns deadline) {
    (void)self;
    if (deadline)
        caw__fail("a JavaScript host cannot block");
}

/* All code runs under an export, and after each the host looks at the loop. */
void caw_port_wake(caw_thread_state *thread) {
    (void)thread;
}

uintptr_t caw_port_lock(const void *object) {
    (void)object;
    return 0;
}

void caw_port_unlock(uintptr_t saved) {
    (void)saved;
}

void caw__tell_host(const char *message) {
    caw__host_panic(message);
}

EXPORT(start) void caw__js_start(void) {
    caw_set_allocator(&caw__js_allocator);
    caw_loop_open();
    __wasm_call_ctors();
}

/* Gives the milliseconds until the next turn is due. */
EXPORT(turn) double caw__js_turn(void) {
    caw_loop_step();
    caw_ns timeout = caw_loop_timeout();
    return timeout == CAW_FOREVER ? __builtin_inf() : (double)timeout / CAW_MS;
}

static void abort_promise(caw_wait *wait) {
    caw__host_abort(caw_container_of(wait, struct caw__promise_wait, wait)->promise);
    caw_wait_complete(wait, -ECANCELED);
}

static int park(struct caw__promise_wait *self, caw_promise promise, double *value) {
    static const caw_wait_type type = {"a promise", abort_promise, NULL};
    self->promise = promise;
    self->value = value;
    return caw_wait_park(&self->wait, &type);
}

int caw_promise_wait_co_wait_start(struct caw_promise_wait_co_wait *self, caw_context *context,
                                   int *result, caw_promise promise, double *value) {
    (void)context;
    (void)result;
    caw__host_watch(promise, &self->record, false, NULL, 0);
    return park(&self->record, promise, value);
}

int caw_promise_read_co_wait_start(struct caw_promise_read_co_wait *self, caw_context *context,
                                   int *result, caw_promise promise, void *buf, size_t n) {
    (void)context;
    (void)result;
    caw__host_watch(promise, &self->record, true, buf, n);
    return park(&self->record, promise, NULL);
}

EXPORT(fulfil) void caw__js_fulfil(struct caw__promise_wait *self, int length, double value) {
    if (self->value)
        *self->value = value;
    caw_wait_complete(&self->wait, length);
}

EXPORT(reject) void caw__js_reject(struct caw__promise_wait *self) {
    caw_wait_complete(&self->wait, -EIO);
}

EXPORT(cancel) void caw__js_cancel(caw_task *task) {
    caw_cancel(task);
}
#endif

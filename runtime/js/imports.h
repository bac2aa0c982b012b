/* What cawait.mjs gives the module. */
#ifndef CAWAIT_JS_IMPORTS_H
#define CAWAIT_JS_IMPORTS_H

#include <cawait/runtime.h>

#if CAW__JS
#include <cawait/js.h>

#define IMPORT(name) __attribute__((import_module("cawait"), import_name(#name)))

IMPORT(now) double caw__host_milliseconds(void);
IMPORT(panic) void caw__host_panic(const char *message);

/* Later the host fulfils or rejects the wait, unless the promise is aborted first. */
IMPORT(watch) void caw__host_watch(caw_promise, void *wait, bool wants_bytes, void *buf, size_t n);
IMPORT(abort) void caw__host_abort(caw_promise promise);

/* The running export is to return a promise for this task. NULL says that memory ran out. */
IMPORT(begin) void caw__host_begin(caw_task *task);
IMPORT(end) void caw__host_end(caw_task *task, double result);
#endif

#endif

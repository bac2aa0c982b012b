// Misuse panics with a message that names it, and so does a bad setting.
// RUN: %build -Wno-blocking-call %s -o %t
// RUN: for n in $(seq 0 12); do not --crash %t $n || exit 1; done 2>%t.log
// RUN: FileCheck %s --check-prefixes=CHECK,THREADS,PIPES <%t.log
// RUN: not env CAW_CLOCK=sundial %t 2>&1 | FileCheck %s --check-prefix=SETTING
// RUN: not env CAW_BACKEND=abacus %t 2>&1 | FileCheck %s --check-prefix=SETTING
// RUN: not env CAW_SLOW_TASK_MS=soon %t 2>&1 | FileCheck %s --check-prefix=SETTING
// RUN: not env CAW_DUMP_SIGNAL=9 %t 2>&1 | FileCheck %s --check-prefix=SETTING
// SETTING: cawait: CAW_{{[A-Z_]+}} must be
// SETTING: cawait: cannot start the loop: Invalid argument
#include <stdlib.h>
#include <unistd.h>

#include <cawait/runtime.h>

#if CAW__HAS_IO
#include <pthread.h>
#endif

#include <cawait.h>

static caw_mutex mutex;

#if CAW__HAS_IO
static void *spawn_without_loop(void *unused) {
    caw_detach(caw_spawn(caw_sleep(1)));
    return unused;
}
#endif

async int main(int argc, char **argv) {
    caw_task *task = caw_spawn(caw_sleep(1));
    caw_cond cond = {0};
    caw_scope outer, inner;
    caw_group group;
    switch (argc > 1 ? strtol(argv[1], NULL, 10) : -1) {
    case 0: // CHECK: panic: caw_join of a task that has been joined or detached already
        await caw_join(task);
        return await caw_join(task);
    case 1: // CHECK: panic: caw_join of a task that has been joined or detached already
        return await caw_all(caw_join(task), caw_join(task));
    case 2: // CHECK: panic: caw_detach of a task that has been joined or detached already
        caw_detach(task);
        caw_detach(task);
        break;
    case 3: // CHECK: panic: caw_mutex_unlock of a mutex that another task holds
        await caw_mutex_lock(&mutex);
        return await caw_all(caw_mutex_unlock(&mutex));
    case 4: // CHECK: panic: caw_mutex_unlock of a mutex that is not locked
        caw_mutex_unlock(&mutex);
        break;
    case 5: // CHECK: panic: caw_cond_wait without holding the mutex
        return await caw_cond_wait(&cond, &mutex);
    case 6: // CHECK: panic: caw_run inside a task
        return caw_run(caw_sleep(1));
    case 7: // CHECK: panic: caw_loop_step inside a task
        return caw_loop_step();
    case 8: // CHECK: panic: a scope, shield or group is left twice or out of order
        caw_scope_enter(&outer, CAW_FOREVER);
        caw_scope_enter(&inner, CAW_FOREVER);
        caw_scope_leave(&outer);
        break;
    case 9: // CHECK: panic: a caw_group is used that is not open
        caw_group_open(&group);
        await caw_group_close(&group);
        return caw_group_spawn(&group, caw_sleep(1));
#if CAW__HAS_IO
    case 10: { // THREADS: panic: this thread has no loop
        pthread_t thread;
        pthread_create(&thread, NULL, spawn_without_loop, NULL);
        return pthread_join(thread, NULL);
    }
    case 11: { // THREADS: panic: caw_pool_free of a pool that a caw_offload is still using
        caw_pool *pool = caw_pool_new(1);
        return await caw_all(caw_offload(pool, sleep(3600)), caw_pool_free(pool));
    }
    case 12: { // PIPES: panic: caw_stream_free of a stream that a task is reading or writing
        int ends[2];
        caw_stream *stream = caw_pipe(ends) == 0 ? caw_stream_new(ends[0]) : NULL;
        return await caw_all(caw_stream_read(stream, &argc, 1), caw_stream_free(stream));
    }
#endif
    default:
        break;
    }
    return 0;
}

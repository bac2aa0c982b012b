/* A loop on a system that has a C library: the scheduler's, with a back end and with reports. A
 * debugger can reach every task from caw__loops. */
#ifndef CAWAIT_HOSTED_HOSTED_H
#define CAWAIT_HOSTED_HOSTED_H

#include "sched/loop.h"

#if CAW__HOSTED
#include "backend/backend.h"

struct caw__hosted {
    struct caw__backend *backend;
    atomic_bool wants_dump, is_told_to_stop; /* set before a call for attention */
    bool reported_deadlock;
    caw_ns slow_task_limit; /* or 0 */
    unsigned empty_polls;
    caw_ns last_poll;
    caw_ns trim_time;                   /* or 0 */
    _Atomic(struct caw__hosted *) next; /* in caw__loops */
    struct caw__loop loop;
};

static inline struct caw__hosted *hosted_of(const struct caw__loop *loop) {
    return caw_container_of(loop, struct caw__hosted, loop);
}

/* abandon.c */
/* Condemns every task, without running any. */
void caw__abandon_tasks(struct caw__loop *loop);

/* dump.c */
void caw__report_tasks(const char *reason);
void caw__report_suspect(caw_task *task);
/* The loop's `drive`, which reports a task that holds the loop for too long. */
int caw__drive_timed(struct caw__loop *loop, caw_coro *root, caw_context *context);

/* registry.c */
extern _Atomic(struct caw__hosted *) caw__loops;
void caw__register_loop(struct caw__hosted *hosted);
void caw__unregister_loop(struct caw__hosted *hosted);

/* settings.c */
int caw__apply_settings(struct caw__hosted *hosted);
/* The value of an environment variable, or NULL if it is unset or empty. */
const char *caw__setting(const char *variable);
/* Says on stderr what is expected, and returns -EINVAL. */
int caw__refuse_setting(const char *variable, const char *expected);

/* The room of each system has these, with caw_port_now, the critical section and caw__run_main. */
/* Called as each loop opens: 0 or a negative errno. */
int caw__prepare_system(void);
/* Returns once no signal handler can still be looking at a loop that has left caw__loops. */
void caw__await_handlers(void);
#endif

#endif

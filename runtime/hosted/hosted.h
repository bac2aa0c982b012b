/* A loop on a system that has a C library: the scheduler's, with a back end and with reports. A
 * debugger can reach every task from caw__loops. */
#ifndef CAWAIT_HOSTED_HOSTED_H
#define CAWAIT_HOSTED_HOSTED_H

#include "sched/loop.h"

#if CAW__HOSTED
#include "backend/backend.h"

enum caw__door_change { DOOR_STAYS, DOOR_CLOSES, DOOR_GOES };

struct caw__hosted {
    struct caw__backend *backend;
    /* Each of these is set before a call for attention. */
    atomic_bool wants_dump, is_told_to_stop, has_callers, is_dismissed;
    struct caw__door *door; /* or NULL: see threads/door.h */
    void (*answer_door)(struct caw__loop *, enum caw__door_change);
    void (*on_stop_request)(struct caw__loop *); /* only the loop of async main has one */
    uint64_t seed;                               /* and then the dice of caw_sim_random */
    caw_coro **bag;                              /* see seed.c */
    size_t bagged, bag_size;
    bool is_started; /* by caw_loop_start */
    bool has_had_mail;
    unsigned skips, skips_left; /* see linger.c */
    unsigned number;            /* by which dumps name it */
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

static inline uint64_t mix(uint64_t digest, uint64_t value) {
    digest = (digest ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return digest ^ digest >> 32;
}

/* abandon.c */
/* Condemns every task, without running any. */
void caw__abandon_tasks(struct caw__loop *loop);

/* describe.c */
void caw__describe_wait(const caw_wait *wait, FILE *out);

/* outline.c */
void caw__print_outline(struct caw__loop *loop, FILE *out);
/* The same with nothing folded, which needs no memory. */
void caw__print_tree(struct caw__loop *loop, FILE *out);

/* The simulator's. */
void caw__sim_join(struct caw__hosted *hosted);
void caw__sim_leave(struct caw__hosted *hosted);
/* This thread's simulation, or NULL. */
struct world *caw__sim_world(void);
/* The first and the last that the thread of a started loop does in one. */
void caw__sim_wait_for_turn(void);
void caw__sim_depart(void);
caw_queue *caw__sim_settlers(void);

/* dump.c */
/* The innermost place of a suspended task that is not inside the runtime, if there is one. */
struct caw__place {
    const char *function, *file;
    unsigned line;
} caw__place_of(const caw_coro *root);
/* The same for tasks that are at the same place, and wait for the same kind of thing. */
uint64_t caw__digest_task(const caw_task *task);
/* `count` is how many alike tasks it stands for. */
void caw__print_task(caw_task *task, size_t depth, size_t count, FILE *out);
void caw__print_group(caw_group *group, size_t depth, void *out);
void caw__report_tasks(const char *reason);
void caw__report_suspect(caw_task *task);
/* The loop's `drive`, which reports a task that holds the loop for too long. */
int caw__drive_timed(struct caw__loop *loop, caw_coro *root, caw_context *context);

/* registry.c */
extern _Atomic(struct caw__hosted *) caw__loops;
bool caw__dumps_are_due(void);
void caw__register_loop(struct caw__hosted *hosted);
void caw__unregister_loop(struct caw__hosted *hosted);

/* shutdown.c */
/* How long the process may last after a request to stop, or CAW_FOREVER. For any thread or handler.
 */
caw_ns caw__shutdown_limit(void);
void caw__begin_shutdown(struct caw__loop *loop);
/* Whether main ended within the grace of caw_on_shutdown, so that its own status stands. */
bool caw__main_has_drained(void);
/* How long a forced exit waits for the loops to print their tasks. */
#define LAST_DUMP_TIME (250 * CAW_MS)
#define SECOND_REQUEST "cawait: forced exit: a second request to stop has come\n"
#define OUT_OF_TIME "cawait: forced exit: the shutdown timeout has passed\n"

/* settings.c */
/* What this thread has chosen for the loops that it starts; NULL leaves it to the environment. */
extern CAW__PER_THREAD struct caw__choices {
    const char *backend, *clock;
    uint64_t salt;       /* so that each has dice of its own */
    struct world *world; /* a simulation that they join, or NULL */
} caw__choices;
int caw__apply_settings(struct caw__hosted *hosted);
/* The value of an environment variable, or NULL if it is unset or empty. */
const char *caw__setting(const char *variable);
/* Says on stderr what is expected, and returns -EINVAL. */
int caw__refuse_setting(const char *variable, const char *expected);

/* The room of each system has these, with caw_port_now, the critical section and caw__run_main. */
/* Called as each loop opens: 0 or a negative errno. */
int caw__prepare_system(void);
/* Has each loop print its tasks at its next turn. On POSIX, a signal handler may call it. */
void caw__request_dumps(void);
/* Returns once no signal handler can still be looking at a loop that has left caw__loops. */
void caw__await_handlers(void);
#endif

#endif

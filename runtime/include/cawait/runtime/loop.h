/* Running a loop, by itself or inside another. Part of <cawait/runtime.h>. */
#ifndef CAWAIT_RUNTIME_LOOP_H
#define CAWAIT_RUNTIME_LOOP_H

/* From a plain function: runs a loop until the call returns, then cancels and waits for what is
 * left. Gives 0, or why the loop could not start; the call has then not run. The handle is freed
 * either way. Both panic if this thread has a loop already. */
#define caw_run(...) caw_run_coro(caw_new(__VA_ARGS__))
CAW__API int caw_run_coro(caw_coro *coro);

/* These two choose for the loops that this thread starts from now on, and win over CAW_BACKEND and
 * CAW_CLOCK. NULL leaves the choice to the environment again. An unknown name gives -EINVAL. */
CAW__API int caw_set_backend(const char *name); /* "io_uring", "epoll", "poll" or "sim" */
CAW__API int caw_set_clock(const char *name);   /* "real" or "virtual" */

/* The back end of this thread's loop, or NULL if it has none. */
CAW__API const char *caw_backend_name(void);

/* From now on SIGINT or SIGTERM only sets the event, and cancels `async int main` once `grace` has
 * passed. Call it on main's loop. The event must last as long as main, or until a call with NULL.
 */
struct caw_event;
CAW__API void caw_on_shutdown(struct caw_event *event, caw_ns grace);

/* How long main may take to finish once such a signal has cancelled it: ten seconds unless this is
 * called. CAW_FOREVER sets no limit. */
CAW__API void caw_set_shutdown_timeout(caw_ns timeout);

/* Gives this thread a loop that another one drives: 0, or why it could not start. Until it is
 * closed, plain code on this thread may spawn, cancel, resolve and so on. */
CAW__API int caw_loop_open(void);

/* A descriptor that is readable when a step is due, or a negative errno. It stays the loop's. */
CAW__API int caw_loop_fd(void);

/* The longest that the host may sleep before the next step: 0, a delay, or CAW_FOREVER. Call it
 * last before each sleep. */
CAW__API caw_ns caw_loop_timeout(void);

/* Runs what is ready, once, and never blocks. Returns whether any task is left. */
CAW__API bool caw_loop_step(void);

/* Cancels the tasks that are left, blocks until they have ended, and frees the loop. */
CAW__API void caw_loop_close(void);

/* Prints the tree of this loop's tasks and groups: each task's name, what it waits for, and its
 * async backtrace. */
CAW__API void caw_dump_tasks(CAW__FILE *out);

typedef struct caw_loop_counters {
    size_t tasks;   /* that have not ended */
    uint64_t turns; /* how often the loop has looked up from them, for I/O, timers and calls */
    caw_ns busy;    /* the real time in which it was not waiting for any of those */
} caw_loop_counters;

/* Reads the counters of this thread's loop. */
CAW__API void caw_loop_count(caw_loop_counters *counters);

/* For the I/O calls: this thread's back end, or NULL. */
struct caw__backend *caw__loop_backend(void);

/* For them too: the struct caw__network of this thread's simulation, or NULL. */
CAW__API const void *caw__simulated_network(void);

/* A descriptor that is made between these two is above 2, even if standard streams are closed. They
 * work on any thread and nest, and the second keeps errno. */
CAW__API void caw__reserve_stdio(void);
CAW__API void caw__release_stdio(void);

#endif

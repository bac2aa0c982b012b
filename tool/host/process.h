/* Running other programs. */
#ifndef HOST_PROCESS_H
#define HOST_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

/* Files for a child's standard streams; NULL leaves it ours. */
struct streams {
    const char *in, *out, *err;
};

/* Returns the program's exit status; STATUS_ERROR, with a message, if it had none. */
int process_run(const char *const *argv, struct streams streams);

/* The same for a program that reads response files: if the command is too long for the kernel,
 * all but its first `fixed` arguments go into one. */
int process_run_long(const char *const *argv, unsigned fixed, struct streams streams);

/* The same, however short the command is. */
int process_run_from_file(const char *const *argv, unsigned fixed, struct streams streams);

struct process {
    const char *const *argv;
    struct streams streams;
};

/* Runs as many at a time as there are processors, and starts none once one has failed. False if not
 * all succeeded. `failed` is then the first that failed, or NULL if the cause lay elsewhere. */
bool process_run_all(const struct process *processes, size_t count, const struct process **failed);

/* Becomes the program. Returns STATUS_ERROR if that fails. */
int process_replace(const char *const *argv);

/* Between these two, a signal that would end us is passed on to the running child and no other
 * child starts. That leaves time to remove temporary files. */
void process_postpone_signals(void);
void process_deliver_signals(void);

#endif

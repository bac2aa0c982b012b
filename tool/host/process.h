/* Running other programs. */
#ifndef HOST_PROCESS_H
#define HOST_PROCESS_H

/* Files for a child's standard streams; NULL leaves it ours. */
struct streams {
    const char *in, *out, *err;
};

/* Returns the program's exit status; STATUS_ERROR, with a message, if it had none. */
int process_run(const char *const *argv, struct streams streams);

/* The same for a program that reads response files: if the command is too long for the kernel,
 * all but its first `fixed` words go into one. */
int process_run_long(const char *const *argv, unsigned fixed, struct streams streams);

/* The same, however short the command is. */
int process_run_from_file(const char *const *argv, unsigned fixed, struct streams streams);

/* Becomes the program. Returns STATUS_ERROR if that fails. */
int process_replace(const char *const *argv);

/* Between these two, a signal that would end us is passed on to the running child and no other
 * child starts. That leaves time to remove temporary files. */
void process_postpone_signals(void);
void process_deliver_signals(void);

#endif

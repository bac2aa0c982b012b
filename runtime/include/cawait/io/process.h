/* Subprocesses. Part of <cawait/runtime.h>. */
#ifndef CAWAIT_IO_PROCESS_H
#define CAWAIT_IO_PROCESS_H

/* What becomes of a standard descriptor of the child. */
enum {
    CAW_INHERIT = 0,
    CAW_PIPE = -1, /* a new pipe, whose other end is put in the caw_process */
    CAW_DEV_NULL = -2,
    CAW_TO_STDOUT = -3 /* for `err` only: wherever the child's output goes */
};
/* One of our descriptors, which stays ours. */
#define CAW_USE_FD(fd) ((fd) >= 0 ? (fd) + 1 : CAW__NO_FD)
#define CAW__NO_FD (-4)

/* Zero is the default of every field, and NULL stands for all zeros. */
typedef struct caw_process_options {
    int in, out, err;
    const char *directory;
    const char *const *environment; /* "NAME=value", ending with NULL; by default, ours */
    bool own_group;                 /* it leads a new process group, all of which a kill reaches */
} caw_process_options;

typedef struct caw_process {
    int pid;
    int in, out, err; /* our ends of the pipes, or -1. If you close one, set it to -1. */
    int caw__pidfd, caw__status;
    bool caw__own_group;
} caw_process;

/* Added to the signal's number in the status of a process that a signal ended. */
#define CAW_SIGNALED 256

/* Runs argv[0], searched for in our PATH, with `argv`, which ends with NULL. No shell is involved.
 * The child starts with no signal blocked or ignored. Returns 0, after which caw_process_close is
 * due, or a negative errno such as -ENOENT. */
CAW__API int caw_process_start(caw_process *process, const char *const *argv,
                               const caw_process_options *options);

/* The exit code, or CAW_SIGNALED plus a signal; the same ever after. Cancelled, it gives -ECANCELED
 * and the child runs on. -ECHILD if something else reaped it, or SIGCHLD is ignored. */
caw_async int caw_process_wait(caw_process *process);

/* Sends a signal: 0, or -ESRCH once a wait has given the status. */
CAW__API int caw_process_kill(caw_process *process, int signo);

/* Closes the pipes, sends SIGKILL unless the child has been waited for, and reaps it. Returns as a
 * wait does, but is never cancelled. Harmless after a failed start or an earlier close. */
caw_async int caw_process_close(caw_process *process);

#endif

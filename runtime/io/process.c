/* Subprocesses: their pipes, and waiting until they can be reaped. */
#include "backend/network.h"

#if CAW__POSIX
#include <sys/wait.h>

#include "fd.h"
#include "launch.h"

#include <cawait/keywords.h>

struct plumbing {
    int ours[STANDARD_FDS], theirs[STANDARD_FDS]; /* or -1 */
};

static void close_once(int *fd) {
    if (*fd >= 0)
        caw_close(*fd);
    *fd = -1;
}

/* The child's ends lie above 2, so that putting one in place cannot overwrite another. */
static int copy_for_child(int fd, int *theirs) {
    *theirs = fcntl(fd, F_DUPFD_CLOEXEC, STANDARD_FDS);
    return *theirs < 0 ? -errno : 0;
}

static int plumb_pipe(int target, struct plumbing *plumbing) {
    int ends[2], their_end = target == STDIN_FILENO ? 0 : 1;
    caw__reserve_stdio();
    int error = caw_pipe(ends);
    caw__release_stdio();
    if (error)
        return error;
    plumbing->ours[target] = ends[1 - their_end];
    fcntl(plumbing->ours[target], F_SETFL, O_NONBLOCK);
    error = copy_for_child(ends[their_end], &plumbing->theirs[target]);
    close(ends[their_end]);
    return error;
}

static int plumb(int target, int how, struct plumbing *plumbing, int *source) {
    if (how == CAW_INHERIT || how == CAW_DEV_NULL) {
        *source = how == CAW_INHERIT ? SOURCE_INHERITED : SOURCE_DEV_NULL;
        return 0;
    }
    if (how == CAW_TO_STDOUT) {
        *source = STDOUT_FILENO;
        return target == STDERR_FILENO ? 0 : -EINVAL;
    }
    int error = how == CAW_PIPE ? plumb_pipe(target, plumbing)
                : how > 0       ? copy_for_child(how - 1, &plumbing->theirs[target])
                                : -EBADF;
    *source = plumbing->theirs[target];
    return error;
}

static pid_t plumb_and_launch(const char *const *argv, const caw_process_options *options,
                              struct plumbing *plumbing) {
    const int how[STANDARD_FDS] = {options->in, options->out, options->err};
    int sources[STANDARD_FDS], error = 0;
    for (int target = 0; !error && target < STANDARD_FDS; target++)
        error = plumb(target, how[target], plumbing, &sources[target]);
    pid_t pid = error ? error : caw__launch(argv, options, sources);
    for (int target = 0; target < STANDARD_FDS; target++)
        close_once(&plumbing->theirs[target]);
    return pid;
}

/* True once the status is known. */
static bool reap(caw_process *process, int flags) {
    if (process->caw__status != -EINPROGRESS)
        return true;
    int status;
    pid_t reaped;
    do
        reaped = waitpid(process->pid, &status, flags);
    while (reaped < 0 && errno == EINTR);
    if (reaped < 0)
        process->caw__status = -errno;
    else if (reaped > 0)
        process->caw__status =
            WIFEXITED(status) ? WEXITSTATUS(status) : CAW_SIGNALED + WTERMSIG(status);
    return reaped != 0;
}

int caw_process_start(caw_process *process, const char *const *argv,
                      const caw_process_options *options) {
    static const caw_process_options defaults;
    options = options ? options : &defaults;
    *process = (caw_process){-1, -1, -1, -1, -1, -ECHILD, options->own_group};
    if (!argv || !argv[0])
        return -EINVAL;
    if (caw__network())
        return caw__network()->refuse("a subprocess");
    struct plumbing plumbing = {{-1, -1, -1}, {-1, -1, -1}};
    pid_t pid = plumb_and_launch(argv, options, &plumbing);
    if (pid < 0) {
        for (int target = 0; target < STANDARD_FDS; target++)
            close_once(&plumbing.ours[target]);
        return pid;
    }
    process->pid = pid;
    process->in = plumbing.ours[STDIN_FILENO];
    process->out = plumbing.ours[STDOUT_FILENO];
    process->err = plumbing.ours[STDERR_FILENO];
    process->caw__status = -EINPROGRESS;
    caw__reserve_stdio();
    process->caw__pidfd = caw__open_child(pid);
    caw__release_stdio();
    caw__fd_forget(process->caw__pidfd);
    return 0;
}

async int caw_process_wait(caw_process *process) {
    int error = await caw_pace();
    while (!error && !reap(process, WNOHANG)) {
        if (process->caw__pidfd < 0)
            error = await caw_sleep(10 * CAW_MS);
        else
            error = await caw_readable(process->caw__pidfd);
    }
    bool closed_meanwhile = error == -EBADF && process->caw__status != -EINPROGRESS;
    return error && !closed_meanwhile ? error : process->caw__status;
}

/* Until the child is reaped, its number cannot be another's. */
int caw_process_kill(caw_process *process, int signo) {
    if (process->caw__status != -EINPROGRESS || process->pid <= 0)
        return -ESRCH;
    return kill(process->caw__own_group ? -process->pid : process->pid, signo) < 0 ? -errno : 0;
}

async int caw_process_close(caw_process *process) {
    caw_with_shield();
    caw_process_kill(process, SIGKILL);
    close_once(&process->in);
    close_once(&process->out);
    close_once(&process->err);
    await caw_process_wait(process);
    reap(process, 0); /* in case the loop had no memory to wait with */
    close_once(&process->caw__pidfd);
    return process->caw__status;
}
#endif

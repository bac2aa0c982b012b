/* Subprocesses: posix_spawn to start one, and a pidfd to learn that it can be reaped. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fd.h"

#include <cawait/keywords.h>

enum { STANDARD_FDS = 3 };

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

static int plumb(int target, int how, struct plumbing *plumbing,
                 posix_spawn_file_actions_t *actions) {
    if (how == CAW_INHERIT)
        return 0;
    if (how == CAW_DEV_NULL)
        return -posix_spawn_file_actions_addopen(actions, target, "/dev/null", O_RDWR, 0);
    if (how == CAW_TO_STDOUT)
        return target == STDERR_FILENO
                   ? -posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, target)
                   : -EINVAL;
    int error = how == CAW_PIPE ? plumb_pipe(target, plumbing)
                : how > 0       ? copy_for_child(how - 1, &plumbing->theirs[target])
                                : -EBADF;
    return error ? error
                 : -posix_spawn_file_actions_adddup2(actions, plumbing->theirs[target], target);
}

/* Ignored signals and the mask would survive exec. */
static int launch(pid_t *pid, const char *const *argv, const caw_process_options *options,
                  const posix_spawn_file_actions_t *actions) {
    posix_spawnattr_t attributes;
    sigset_t none, all;
    int error = posix_spawnattr_init(&attributes);
    if (error)
        return -error;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                     (options->own_group ? POSIX_SPAWN_SETPGROUP : 0)));
    error = posix_spawnp(pid, argv[0], actions, &attributes, (char *const *)argv,
                         options->environment ? (char *const *)options->environment : environ);
    posix_spawnattr_destroy(&attributes);
    return -error;
}

static int plumb_and_launch(pid_t *pid, const char *const *argv, const caw_process_options *options,
                            struct plumbing *plumbing) {
    posix_spawn_file_actions_t actions;
    int error = -posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    const int how[STANDARD_FDS] = {options->in, options->out, options->err};
    for (int target = 0; !error && target < STANDARD_FDS; target++)
        error = plumb(target, how[target], plumbing, &actions);
    if (!error && options->directory)
        error = -posix_spawn_file_actions_addchdir_np(&actions, options->directory);
    if (!error)
        error = launch(pid, argv, options, &actions);
    posix_spawn_file_actions_destroy(&actions);
    for (int target = 0; target < STANDARD_FDS; target++)
        close_once(&plumbing->theirs[target]);
    return error;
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
    struct plumbing plumbing = {{-1, -1, -1}, {-1, -1, -1}};
    pid_t pid;
    int error = plumb_and_launch(&pid, argv, options, &plumbing);
    if (error) {
        for (int target = 0; target < STANDARD_FDS; target++)
            close_once(&plumbing.ours[target]);
        return error;
    }
    process->pid = pid;
    process->in = plumbing.ours[STDIN_FILENO];
    process->out = plumbing.ours[STDOUT_FILENO];
    process->err = plumbing.ours[STDERR_FILENO];
    process->caw__status = -EINPROGRESS;
    caw__reserve_stdio();
    process->caw__pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
    caw__release_stdio();
    caw__fd_forget(process->caw__pidfd);
    return 0;
}

async int caw_process_wait(caw_process *process) {
    int error = await caw_pace();
    while (!error && !reap(process, WNOHANG)) {
        /* The child is running by the time we may find that there is no pidfd to be had. */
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

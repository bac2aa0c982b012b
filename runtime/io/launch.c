/* Starting a child: by posix_spawn, or by fork where that cannot change the directory. Either way
 * the signal mask and ignored signals, which would survive exec, are reset. */
#include "backend/system.h"

#if CAW__POSIX
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "launch.h"

#if CAW__LINUX && !(defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 29)
#define SPAWN_CAN_CHDIR 1
#else
#define SPAWN_CAN_CHDIR 0
#endif

extern char **environ;

static char *const *environment_of(const caw_process_options *options) {
    return options->environment ? (char *const *)options->environment : environ;
}

static pid_t spawn_with(const char *const *argv, const caw_process_options *options,
                        const posix_spawn_file_actions_t *actions) {
    posix_spawnattr_t attributes;
    sigset_t none, all;
    pid_t pid;
    int error = posix_spawnattr_init(&attributes);
    if (error)
        return -error;
    sigemptyset(&none);
    sigfillset(&all);
    sigdelset(&all, SIGKILL); /* some systems fail on these two */
    sigdelset(&all, SIGSTOP);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                     (options->own_group ? POSIX_SPAWN_SETPGROUP : 0)));
    error = posix_spawnp(&pid, argv[0], actions, &attributes, (char *const *)argv,
                         environment_of(options));
    posix_spawnattr_destroy(&attributes);
    return error ? -error : pid;
}

static pid_t spawn(const char *const *argv, const caw_process_options *options,
                   const int sources[STANDARD_FDS]) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return -error;
    for (int target = 0; !error && target < STANDARD_FDS; target++) {
        if (sources[target] == SOURCE_DEV_NULL)
            error = posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
        else if (sources[target] != SOURCE_INHERITED)
            error = posix_spawn_file_actions_adddup2(&actions, sources[target], target);
    }
#if SPAWN_CAN_CHDIR
    if (!error && options->directory)
        error = posix_spawn_file_actions_addchdir_np(&actions, options->directory);
#endif
    pid_t pid = error ? -error : spawn_with(argv, options, &actions);
    posix_spawn_file_actions_destroy(&actions);
    return pid;
}

/* The next three run in the child of a fork, and so make only calls that are safe in a signal
 * handler. They leave their error in errno. */

static bool redirect(int target, int source) {
    if (source != SOURCE_DEV_NULL)
        return source == SOURCE_INHERITED || dup2(source, target) >= 0;
    int null = open("/dev/null", O_RDWR);
    return null == target || (null >= 0 && dup2(null, target) >= 0 && close(null) == 0);
}

static bool prepare_child(const caw_process_options *options, const int sources[STANDARD_FDS]) {
    for (int target = 0; target < STANDARD_FDS; target++)
        if (!redirect(target, sources[target]))
            return false;
    if (chdir(options->directory) < 0 || (options->own_group && setpgid(0, 0) < 0))
        return false;
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigset_t none;
    sigemptyset(&none);
    return sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

/* execvp would search the child's PATH, and hand a file of no known format to a shell. */
static void search_and_exec(char *const *argv, char *const *environment, const char *path) {
    size_t name_size = strlen(argv[0]) + 1;
    if (name_size == 1 || strchr(argv[0], '/')) {
        execve(argv[0], argv, environment);
        return;
    }
    int error = ENOENT;
    for (bool is_last = false; !is_last;) {
        char file[PATH_MAX];
        size_t length = strcspn(path, ":"), start = length ? length + 1 : 0;
        if (start + name_size <= sizeof file) {
            memcpy(file, path, length);
            file[length] = '/';
            memcpy(file + start, argv[0], name_size);
            execve(file, argv, environment);
            if (errno == EACCES)
                error = EACCES;
            else if (errno != ENOENT && errno != ENOTDIR)
                return;
        }
        is_last = !path[length];
        path += length + 1;
    }
    errno = error;
}

/* The pipe ends at the exec, unless the child sends an errno first. */
static pid_t await_exec(pid_t pid, int report) {
    int error = 0;
    while (read(report, &error, sizeof error) < 0 && errno == EINTR)
        continue;
    while (error && waitpid(pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    return error ? -error : pid;
}

static pid_t fork_and_exec(const char *const *argv, const caw_process_options *options,
                           const int sources[STANDARD_FDS]) {
    const char *path = getenv("PATH");
    int report[2];
    caw__reserve_stdio();
    int error = caw__open_pipe(report);
    caw__release_stdio();
    if (error)
        return error;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before); /* none of our handlers may run in the child */
    pid_t pid = (pid_t)caw__or_errno(fork());
    if (pid == 0) {
        if (prepare_child(options, sources))
            search_and_exec((char *const *)argv, environment_of(options),
                            path ? path : "/bin:/usr/bin");
        (void)!write(report[1], &errno, sizeof(int));
        _exit(127);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(report[1]);
    if (pid > 0)
        pid = await_exec(pid, report[0]);
    close(report[0]);
    return pid;
}

pid_t caw__launch(const char *const *argv, const caw_process_options *options,
                  const int sources[STANDARD_FDS]) {
    return options->directory && !SPAWN_CAN_CHDIR ? fork_and_exec(argv, options, sources)
                                                  : spawn(argv, options, sources);
}
#endif

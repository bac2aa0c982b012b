#include "host/process.h"

#include "host/output.h"
#include "host/report.h"
#include "host/response.h"
#include "host/scratch.h"
#include "host/string_list.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONG_COMMAND = 100 * 1000 };

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
static volatile sig_atomic_t postponed, running_child;

static void postpone(int number) {
    int saved = errno;
    postponed = number;
    if (running_child)
        kill(running_child, number);
    errno = saved;
}

/* A signal that we were started to ignore stays ignored. */
static void swap_handlers(void (*from)(int), void (*to)(int)) {
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
        struct sigaction old, new = {.sa_handler = to, .sa_flags = SA_RESTART};
        if (sigaction(fatal_signals[i], NULL, &old) == 0 && old.sa_handler == from)
            sigaction(fatal_signals[i], &new, NULL);
    }
}

void process_postpone_signals(void) {
    swap_handlers(SIG_DFL, postpone);
}

void process_deliver_signals(void) {
    swap_handlers(postpone, SIG_DFL);
    if (postponed)
        raise(postponed);
}

static int cannot_run(const char *program, int error) {
    report_error("cannot run '%s': %s", program, g_strerror(error));
    return STATUS_ERROR;
}

static bool start(const char *const *argv, struct streams streams, pid_t *child) {
    if (postponed)
        return false;
    signal(SIGCHLD, SIG_DFL); /* were it ignored, there would be no status to wait for */
    const int writing = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (streams.in)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, streams.in, O_RDONLY, 0);
    if (streams.out)
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams.out, writing, 0666);
    if (streams.err)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams.err, writing, 0666);
    int error = posix_spawnp(child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        cannot_run(argv[0], error);
    return !error;
}

static int finish(const char *program, pid_t child) {
    running_child = child;
    if (postponed)
        kill(child, postponed);
    int status;
    pid_t ended = waitpid(child, &status, 0);
    running_child = 0;
    if (ended < 0)
        return cannot_run(program, errno);
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    if (!postponed)
        report_error("'%s' ended by a signal: %s", program, g_strsignal(WTERMSIG(status)));
    return STATUS_ERROR;
}

int process_run(const char *const *argv, struct streams streams) {
    pid_t child;
    return start(argv, streams, &child) ? finish(argv[0], child) : STATUS_ERROR;
}

bool process_run_all(const struct process *processes, size_t count, const struct process **failed) {
    g_autofree pid_t *children = g_new(pid_t, count);
    size_t started = 0, width = g_get_num_processors();
    bool is_well = true;
    *failed = NULL;
    for (size_t ended = 0;; ended++) {
        while (is_well && started < MIN(count, ended + width)) {
            is_well =
                start(processes[started].argv, processes[started].streams, &children[started]);
            started += is_well;
        }
        if (ended == started)
            return is_well;
        if (finish(processes[ended].argv[0], children[ended]) != STATUS_OK && is_well) {
            is_well = false;
            *failed = postponed ? NULL : &processes[ended];
        }
    }
}

int process_run_from_file(const char *const *argv, unsigned fixed, struct streams streams) {
    g_autofree char *joined = response_join(argv + fixed);
    g_autoptr(GString) text = g_string_new(joined);
    const char *path = scratch_path("arguments");
    g_autoptr(GPtrArray) command = strings_new();
    for (unsigned i = 0; i < fixed; i++)
        strings_add(command, argv[i]);
    strings_add_format(command, "@%s", path);
    return output_write(path, text) ? process_run(strings_argv(command), streams) : STATUS_ERROR;
}

int process_run_long(const char *const *argv, unsigned fixed, struct streams streams) {
    g_autofree char *joined = response_join(argv + fixed);
    return strlen(joined) < LONG_COMMAND ? process_run(argv, streams)
                                         : process_run_from_file(argv, fixed, streams);
}

int process_replace(const char *const *argv) {
    execvp(argv[0], (char *const *)argv);
    return cannot_run(argv[0], errno);
}

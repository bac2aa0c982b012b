#include "wrapper/seeds.h"

#include "host/report.h"
#include "host/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

struct worker {
    pid_t pid; /* 0 while it is idle */
    guint64 seed;
    const char *log;
};

struct failure {
    guint64 seed;
    int status;
    char *output;
    gsize size;
};

bool seeds_parse(const char *text, struct seeds *seeds) {
    g_auto(GStrv) ends = g_strsplit(text ? text : "", ":", 2);
    return ends[0] && g_ascii_string_to_unsigned(ends[0], 10, 0, G_MAXINT64, &seeds->first, NULL) &&
           g_ascii_string_to_unsigned(ends[ends[1] != NULL], 10, seeds->first, G_MAXINT64,
                                      &seeds->last, NULL);
}

static bool start_seed(struct worker *worker, const char *program, const char *const *arguments) {
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, worker->seed);
    g_setenv("CAW_SEED", seed, true);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, worker->log,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    int error =
        posix_spawn(&worker->pid, program, &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        report_error("cannot run the program built from '%s': %s", *arguments, g_strerror(error));
    return !error;
}

static void append_arg(GString *line, const char *arg) {
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,/:@";
    g_autofree char *quoted = g_shell_quote(arg);
    g_string_append(line, *arg && !arg[strspn(arg, plain)] ? arg : quoted);
}

static void report_failure(const struct failure *failure, const char *const *command) {
    (void)fwrite(failure->output, 1, failure->size, stderr);
    g_autoptr(GString) line = g_string_new("CAW_BACKEND=");
    append_arg(line, g_getenv("CAW_BACKEND"));
    g_string_append_printf(line, " CAW_SEED=%" G_GUINT64_FORMAT " cawait run", failure->seed);
    for (; *command; command++)
        append_arg(g_string_append_c(line, ' '), *command);
    bool is_signal = WIFSIGNALED(failure->status);
    (void)fprintf(stderr, "cawait: seed %" G_GUINT64_FORMAT " %s %d. To replay it:\n%s\n",
                  failure->seed, is_signal ? "ended by signal" : "exited with",
                  is_signal ? WTERMSIG(failure->status) : WEXITSTATUS(failure->status), line->str);
}

/* Keeps the lowest seed that fails, so that the report does not depend on the number of cores. */
static void note_end(struct worker *worker, int status, struct failure *failure) {
    worker->pid = 0;
    if (!status || (failure->status && failure->seed < worker->seed))
        return;
    g_free(failure->output);
    *failure = (struct failure){.seed = worker->seed, .status = status};
    if (!g_file_get_contents(worker->log, &failure->output, &failure->size, NULL))
        failure->output = g_strdup("");
}

int seeds_run(struct seeds seeds, const char *program, const char *const *arguments,
              const char *const *command) {
    const char *backend = g_getenv("CAW_BACKEND");
    g_setenv("CAW_BACKEND", "sim", !backend || !*backend);
    unsigned count = g_get_num_processors(), running = 0;
    g_autofree struct worker *workers = g_new0(struct worker, count);
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("seed-%u.log", i);
        workers[i].log = scratch_path(name);
    }
    struct failure failure = {0};
    guint64 next = seeds.first, done = 0, total = seeds.last - seeds.first + 1;
    bool can_start = true, shows_progress = isatty(STDERR_FILENO);
    do {
        for (unsigned i = 0; i < count && can_start && !failure.status && next <= seeds.last; i++) {
            if (workers[i].pid)
                continue;
            workers[i].seed = next++;
            running += can_start = start_seed(&workers[i], program, arguments);
        }
        int status = 0;
        pid_t pid = running ? wait(&status) : 0;
        for (unsigned i = 0; pid > 0 && i < count; i++)
            if (workers[i].pid == pid) {
                note_end(&workers[i], status, &failure);
                running--;
                done++;
            }
        if (shows_progress)
            (void)fprintf(stderr, "\r%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " seeds", done,
                          total);
    } while (running || (can_start && !failure.status && next <= seeds.last));
    if (shows_progress)
        (void)fputs("\r\033[K", stderr);
    if (failure.status)
        report_failure(&failure, command);
    else if (can_start && total == 1)
        (void)printf("seed %" G_GUINT64_FORMAT " passed; for a range, write FIRST:LAST\n",
                     seeds.first);
    else if (can_start)
        (void)printf("%" G_GUINT64_FORMAT " seeds passed\n", total);
    g_free(failure.output);
    return can_start && !failure.status ? STATUS_OK : STATUS_ERROR;
}

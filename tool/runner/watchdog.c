#include "runner/watchdog.h"

#include "base/source.h"

#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

/* Clang recurses once for each `else if` and each operator of a chain. */
enum { STACK_BYTES = 512 << 20, SMALL_STACK_BYTES = 64 << 20, SIGNAL_STACK_BYTES = 1 << 16 };
enum { MOST_KIB = 2 << 20, BASE_SECONDS = 10, SECONDS_PER_MIB = 30, CHECK_MICROSECONDS = 20000 };

struct watched {
    void (*job)(void *);
    void *argument;
    GAsyncQueue *finished;
};

static const char *watched_path;
static const char *stack_top;
static size_t stack_size;

static void give_up(const char *reason) {
    const char *parts[] = {watched_path, ":1:1: error: ", reason, "\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0)
            break;
    _exit(1);
}

static void on_fault(int signal_number, siginfo_t *info, void *context) {
    (void)context;
    size_t depth = (size_t)stack_top - (size_t)info->si_addr;
    if (depth > stack_size / 2 && depth < stack_size * 2)
        give_up("statements or expressions are nested too deeply to translate");
    (void)signal(signal_number, SIG_DFL);
}

static void *run_job(void *data) {
    static char signal_stack[SIGNAL_STACK_BYTES];
    struct watched *watched = data;
    stack_t ours = {.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, previous;
    stack_top = __builtin_frame_address(0);
    sigaltstack(&ours, &previous);
    watched->job(watched->argument);
    sigaltstack(&previous, NULL);
    g_async_queue_push(watched->finished, watched);
    return NULL;
}

static int start(pthread_t *thread, size_t size, struct watched *watched) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size = size);
    int failure = pthread_create(thread, &attributes, run_job, watched);
    pthread_attr_destroy(&attributes);
    return failure;
}

static long long seconds_in(const struct rusage *usage) {
    return usage->ru_utime.tv_sec + usage->ru_stime.tv_sec;
}

void watchdog_run(const char *path, void (*job)(void *), void *argument) {
    /* One process may read many files, and each has a limit of its own. */
    struct rusage before;
    getrusage(RUSAGE_SELF, &before);
    size_t bytes_before = source_bytes_loaded();
    watched_path = path;
    /* Otherwise libclang parses on a thread of its own, with a small stack. */
    g_setenv("LIBCLANG_NOTHREADS", "1", TRUE);
    g_setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", TRUE);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, NULL);
    struct watched watched = {job, argument, g_async_queue_new()};
    pthread_t thread;
    if (start(&thread, STACK_BYTES, &watched) && start(&thread, SMALL_STACK_BYTES, &watched))
        give_up("there is not enough memory to start translating");
    while (!g_async_queue_timeout_pop(watched.finished, CHECK_MICROSECONDS)) {
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        if (usage.ru_maxrss > MOST_KIB)
            give_up("translating this file takes more than the limit of 2 GiB of memory");
        long long seconds =
            BASE_SECONDS +
            ((long long)(source_bytes_loaded() - bytes_before) * SECONDS_PER_MIB >> 20);
        if (seconds_in(&usage) - seconds_in(&before) >= seconds)
            give_up("translating this file takes more than the limit of 10 seconds, and 30 for "
                    "each MiB");
    }
    pthread_join(thread, NULL);
    g_async_queue_unref(watched.finished);
}

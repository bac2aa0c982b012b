/* The signal that CAW_DUMP_SIGNAL names. Each loop prints its own tasks between two turns. */
#define _DEFAULT_SOURCE
#include "hosted/hosted.h"

#if CAW__POSIX
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static atomic_int running_handlers;
static int watch_error;

void caw__await_handlers(void) {
    while (running_handlers) /* on another thread */
        sched_yield();
}

void caw__request_dumps(void) {
    running_handlers++;
    for (struct caw__hosted *hosted = caw__loops; hosted; hosted = hosted->next) {
        hosted->wants_dump = true;
        caw__call_attention(&hosted->loop);
    }
    running_handlers--;
}

static void request_dump(int signal) {
    (void)signal;
    caw__request_dumps();
}

/* 0 for a name that is not known. */
static int signal_named(const char *name) {
    static const struct {
        const char *name;
        int number;
    } known[] = {{"USR1", SIGUSR1}, {"USR2", SIGUSR2}, {"QUIT", SIGQUIT}, {"HUP", SIGHUP}};
    char *end = NULL;
    long number = strtol(name, &end, 10);
    if (!*end)
        return number > 0 && number < NSIG ? (int)number : 0;
    if (strncmp(name, "SIG", 3) == 0)
        name += 3;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(name, known[i].name) == 0)
            return known[i].number;
    return 0;
}

static void forget_other_threads(void) {
    struct caw__hosted *own = caw__here.host ? hosted_of(loop_or_null()) : NULL;
    running_handlers = 0;
    caw__loops = own;
    if (own)
        own->next = NULL;
}

static void start_watching(void) {
    pthread_atfork(NULL, NULL, forget_other_threads);
    const char *name = caw__setting("CAW_DUMP_SIGNAL");
    if (!name)
        return;
    struct sigaction action = {.sa_handler = request_dump, .sa_flags = SA_RESTART};
    int signal = signal_named(name);
    if (!signal || sigaction(signal, &action, NULL) < 0)
        watch_error = caw__refuse_setting(
            "CAW_DUMP_SIGNAL",
            "USR1, USR2, QUIT, HUP or the number of a signal that can be caught");
}

int caw__prepare_system(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_watching);
    return watch_error;
}
#endif

/* The list of all loops, for debuggers and for the signal that CAW_DUMP_SIGNAL names.
 *
 * A handler cannot take the list's lock. So each change is one atomic store, and a loop that leaves
 * waits for the handlers that may have seen it. Each loop prints its own tasks between two turns.
 */
#define _DEFAULT_SOURCE

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "loop.h"

_Atomic(struct caw__loop *) caw__loops;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int running_handlers;
static int watch_error;

/* The link that points at the loop, or else the null one that ends the list. */
static _Atomic(struct caw__loop *) *link_to(const struct caw__loop *loop) {
    _Atomic(struct caw__loop *) *link = &caw__loops;
    for (struct caw__loop *next = *link; next && next != loop; next = *link)
        link = &next->next;
    return link;
}

void caw__register_loop(struct caw__loop *loop) {
    pthread_mutex_lock(&lock);
    loop->next = caw__loops;
    caw__loops = loop;
    pthread_mutex_unlock(&lock);
}

void caw__unregister_loop(struct caw__loop *loop) {
    pthread_mutex_lock(&lock);
    *link_to(loop) = loop->next;
    pthread_mutex_unlock(&lock);
    while (running_handlers) /* on another thread */
        sched_yield();
}

bool caw__loop_is_open(const struct caw__host *host) {
    pthread_mutex_lock(&lock);
    bool is_open = *link_to((const struct caw__loop *)host) != NULL;
    pthread_mutex_unlock(&lock);
    return is_open;
}

static void request_dump(int signal) {
    (void)signal;
    running_handlers++;
    for (struct caw__loop *loop = caw__loops; loop; loop = loop->next)
        caw__call_attention(loop, ATTEND_DUMP);
    running_handlers--;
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
    struct caw__loop *own = loop_or_null();
    pthread_mutex_init(&lock, NULL);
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

int caw__watch_dump_signal(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_watching);
    return watch_error;
}

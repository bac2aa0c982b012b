/* The list of all loops, for debuggers and for the signal that CAW_DUMP_SIGNAL names.
 *
 * A handler cannot take the list's lock, so it leaves that to a thread, which exists only when the
 * variable is set. Each loop then prints its own tasks between two turns. */
#define _DEFAULT_SOURCE

#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "loop.h"
#include "thread.h"

struct caw__loop *caw__loops;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t dump_requests;
static int watch_error;

void caw__register_loop(struct caw__loop *loop) {
    pthread_mutex_lock(&lock);
    loop->next = caw__loops;
    caw__loops = loop;
    pthread_mutex_unlock(&lock);
}

void caw__unregister_loop(struct caw__loop *loop) {
    pthread_mutex_lock(&lock);
    struct caw__loop **link = &caw__loops;
    while (*link != loop)
        link = &(*link)->next;
    *link = loop->next;
    pthread_mutex_unlock(&lock);
}

static void request_dump(int signal) {
    int saved = errno;
    (void)signal;
    sem_post(&dump_requests);
    errno = saved;
}

static void *pass_requests_on(void *unused) {
    while (sem_wait(&dump_requests) == 0 || errno == EINTR) {
        pthread_mutex_lock(&lock);
        for (struct caw__loop *loop = caw__loops; loop; loop = loop->next)
            caw__call_attention(loop, ATTEND_DUMP);
        pthread_mutex_unlock(&lock);
    }
    return unused;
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

static void lock_for_fork(void) {
    pthread_mutex_lock(&lock);
}

static void unlock_after_fork(void) {
    pthread_mutex_unlock(&lock);
}

static void start_watching(void) {
    pthread_atfork(lock_for_fork, unlock_after_fork, unlock_after_fork);
    const char *name = caw__setting("CAW_DUMP_SIGNAL");
    if (!name)
        return;
    sem_init(&dump_requests, 0, 0);
    struct sigaction action = {.sa_handler = request_dump, .sa_flags = SA_RESTART};
    int signal = signal_named(name);
    if (!signal || sigaction(signal, &action, NULL) < 0) {
        watch_error = caw__refuse_setting(
            "CAW_DUMP_SIGNAL",
            "USR1, USR2, QUIT, HUP or the number of a signal that can be caught");
        return;
    }
    pthread_t thread;
    watch_error = caw__start_thread(&thread, pass_requests_on, NULL);
    if (!watch_error)
        pthread_detach(thread);
}

int caw__watch_dump_signal(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_watching);
    return watch_error;
}

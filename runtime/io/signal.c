/* Signals.
 *
 * The handler rings the signal's bell, which every waiter reads. The one whose read succeeds
 * tells the others, which may be on other threads, through their futures. */
#include "backend/network.h"

#if CAW__POSIX
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "core/resident.h"
#include "fd.h"

#include <cawait/keywords.h>

struct waiter {
    struct waiter *next, **link;
    caw_future arrived;
};

static struct watch {
    atomic_bool active;
    atomic_int handlers; /* running now, so that a release closes no descriptor under one */
    struct caw__bell bell;
    struct sigaction before;
    struct waiter *waiters;
} watches[NSIG];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sigset_t mask_before_fork; /* under the lock */

static void note_signal(int signo) {
    struct watch *watch = &watches[signo];
    int saved = errno;
    atomic_fetch_add(&watch->handlers, 1);
    if (atomic_load(&watch->active))
        caw__bell_ring(watch->bell);
    atomic_fetch_sub(&watch->handlers, 1);
    errno = saved;
}

static void end_watch(int signo) {
    struct watch *watch = &watches[signo];
    if (!atomic_load(&watch->active))
        return;
    sigaction(signo, &watch->before, NULL);
    atomic_store(&watch->active, false);
    while (atomic_load(&watch->handlers) > 0)
        sched_yield();
    caw__bell_close(watch->bell);
}

/* A child shares the bells, so its signals would arrive in the parent. They are held back until
 * its watches have ended, since the parent may send one before the child has run at all. */
static void begin_fork(void) {
    sigset_t watched;
    sigemptyset(&watched);
    pthread_mutex_lock(&lock);
    for (int signo = 1; signo < NSIG; signo++)
        if (atomic_load(&watches[signo].active))
            sigaddset(&watched, signo);
    pthread_sigmask(SIG_BLOCK, &watched, &mask_before_fork);
}

static void end_fork(void) {
    sigset_t mask = mask_before_fork;
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static void end_watches_in_child(void) {
    for (int signo = 1; signo < NSIG; signo++) {
        atomic_store(&watches[signo].handlers, 0);
        watches[signo].waiters = NULL;
        end_watch(signo);
    }
    end_fork();
}

static void prepare_for_forks(void) {
    pthread_atfork(begin_fork, end_fork, end_watches_in_child);
}

static int begin_watch(int signo) {
    struct watch *watch = &watches[signo];
    if (atomic_load(&watch->active))
        return 0;
    caw__reserve_stdio();
    int error = caw__bell_open(&watch->bell);
    caw__release_stdio();
    if (error)
        return error;
    caw__fd_forget(watch->bell.fd);
    atomic_store(&watch->active, true);
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    if (sigaction(signo, &action, &watch->before) == 0)
        return 0;
    atomic_store(&watch->active, false);
    caw__bell_close(watch->bell);
    return -EINVAL;
}

/* Returning from the handler of a fault would only repeat the fault. */
static bool can_watch(int signo) {
    return signo > 0 && signo < NSIG && signo != SIGSEGV && signo != SIGBUS && signo != SIGFPE &&
           signo != SIGILL;
}

/* Returns the bell's descriptor, or a negative errno. `waiter` may be NULL. */
static int join_watch(int signo, struct waiter *waiter) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!can_watch(signo))
        return -EINVAL;
    pthread_once(&once, prepare_for_forks);
    struct watch *watch = &watches[signo];
    pthread_mutex_lock(&lock);
    int error = begin_watch(signo), fd = watch->bell.fd;
    if (!error && waiter) {
        waiter->next = watch->waiters;
        waiter->link = &watch->waiters;
        if (waiter->next)
            waiter->next->link = &waiter->next;
        watch->waiters = waiter;
    }
    pthread_mutex_unlock(&lock);
    return error ? error : fd;
}

static void leave_watch(int signo, struct waiter *waiter, bool took_signal) {
    pthread_mutex_lock(&lock);
    *waiter->link = waiter->next;
    if (waiter->next)
        waiter->next->link = waiter->link;
    for (struct waiter *other = watches[signo].waiters; took_signal && other; other = other->next)
        caw_future_resolve(&other->arrived, 0);
    pthread_mutex_unlock(&lock);
}

int caw_signal_watch(int signo) {
    int fd = join_watch(signo, NULL);
    return fd < 0 ? fd : 0;
}

int caw_signal_release(int signo) {
    if (!can_watch(signo))
        return -EINVAL;
    pthread_mutex_lock(&lock);
    int error = watches[signo].waiters ? -EBUSY : 0;
    if (!error)
        end_watch(signo);
    pthread_mutex_unlock(&lock);
    return error;
}

async int caw_signal_wait(int signo) {
    if (caw__network()) /* no signal comes into a simulation */
        return await caw_sleep(CAW_FOREVER);
    struct waiter waiter = {0};
    int fd = join_watch(signo, &waiter);
    if (fd < 0)
        return fd;
    char rings[CAW__BELL_READ];
    ssize_t taken = -ENOMEM;
    int told = -ENOMEM;
    await caw_race(taken = caw_read(fd, rings, sizeof rings),
                   told = caw_future_wait(&waiter.arrived, NULL));
    if (taken == CAW__BELL_READ)
        caw__bell_clear(watches[signo].bell);
    leave_watch(signo, &waiter, taken > 0);
    return taken > 0 || told == 0 ? 0 : (int)taken;
}
#endif

/* Starting the runtime's own threads. */
#ifndef CAWAIT_POSIX_THREAD_H
#define CAWAIT_POSIX_THREAD_H

#include <pthread.h>
#include <signal.h>

/* The thread blocks signals, so that handlers run on the program's own threads. It leaves open
 * those of its own faults: were they blocked, the kernel would end the process without running a
 * handler. Returns 0 or a negative errno. */
static inline int caw__start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return -error;
}

#endif

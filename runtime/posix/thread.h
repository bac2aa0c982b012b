/* Starting the runtime's own threads. */
#ifndef CAWAIT_POSIX_THREAD_H
#define CAWAIT_POSIX_THREAD_H

#include <pthread.h>
#include <signal.h>

/* musl gives a thread 128 KiB of stack and macOS 512, which blocking calls do not expect. */
static inline int caw__create_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    enum { SMALLEST_STACK = 2 << 20 };
    pthread_attr_t attributes;
    size_t size = 0;
    int error = pthread_attr_init(&attributes);
    if (error)
        return error;
    pthread_attr_getstacksize(&attributes, &size);
    if (size < SMALLEST_STACK)
        pthread_attr_setstacksize(&attributes, SMALLEST_STACK);
    error = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return error;
}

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
    int error = caw__create_thread(thread, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return -error;
}

#endif

/* Starting the runtime's own threads. */
#ifndef CAWAIT_LOOP_THREAD_H
#define CAWAIT_LOOP_THREAD_H

#include <pthread.h>
#include <signal.h>

/* The thread blocks every signal, so that handlers run on the program's own. 0 or a negative errno.
 */
static inline int caw__start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return -error;
}

#endif

/* Locks, conditions and the runtime's own threads. windows/thread.h has the same for Windows. */
#ifndef CAWAIT_BACKEND_THREADS_H
#define CAWAIT_BACKEND_THREADS_H

#include <cawait/port.h>

#if CAW__WINDOWS
#include "windows/thread.h"
#else
#include <time.h>

#include "posix/thread.h"

typedef pthread_mutex_t caw__lock;
typedef pthread_cond_t caw__condition;
typedef pthread_once_t caw__once;
typedef pthread_t caw__worker;
#define CAW__LOCK_INIT PTHREAD_MUTEX_INITIALIZER
#define CAW__ONCE_INIT PTHREAD_ONCE_INIT

#define caw__lock_init(lock) pthread_mutex_init(lock, NULL)
#define caw__lock_acquire pthread_mutex_lock
#define caw__lock_release pthread_mutex_unlock
#define caw__lock_destroy pthread_mutex_destroy

#define caw__condition_init(condition) pthread_cond_init(condition, NULL)
#define caw__condition_wait pthread_cond_wait
#define caw__condition_signal pthread_cond_signal
#define caw__condition_broadcast pthread_cond_broadcast
#define caw__condition_destroy pthread_cond_destroy

#define caw__call_once pthread_once
#define caw__at_fork pthread_atfork

#define caw__join_thread(worker) pthread_join(worker, NULL)
#define caw__detach_thread pthread_detach
#define caw__is_this_thread(worker) pthread_equal(worker, pthread_self())

/* Not every system can wait by the monotonic clock, so this lasts longer if the time of day is set
 * back. */
static inline void caw__condition_wait_for(caw__condition *condition, caw__lock *lock,
                                           caw_ns time) {
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    time += limit.tv_nsec;
    limit.tv_sec += (time_t)(time / CAW_SEC);
    limit.tv_nsec = (long)(time % CAW_SEC);
    pthread_cond_timedwait(condition, lock, &limit);
}

/* Without a stack of its own, a handler could not run when a call overflows the thread's. A
 * sanitizer has set one already. */
static inline void caw__run_with_signal_stack(void (*run)(void *), void *argument) {
    char signal_stack[64 * 1024];
    stack_t before;
    sigaltstack(NULL, &before);
    if (before.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    run(argument);
    sigaltstack(&before, NULL);
}
#endif

#endif

/* The clock, and a table of locks that is shared out by address. */
#define _DEFAULT_SOURCE
#include <cawait/port.h>

#if CAW__POSIX
#include <pthread.h>
#include <time.h>

enum { LOCK_COUNT = 61 };

static pthread_mutex_t locks[] = {[0 ... LOCK_COUNT - 1] = PTHREAD_MUTEX_INITIALIZER};

caw_ns caw_port_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * CAW_SEC + now.tv_nsec;
}

uintptr_t caw_port_lock(const void *object) {
    uintptr_t index = (uintptr_t)object % LOCK_COUNT;
    pthread_mutex_lock(&locks[index]);
    return index;
}

void caw_port_unlock(uintptr_t saved) {
    pthread_mutex_unlock(&locks[saved]);
}

/* The child of a fork lacks the threads that held them. */
static void reset_locks(void) {
    for (size_t i = 0; i < LOCK_COUNT; i++)
        pthread_mutex_init(&locks[i], NULL);
}

static __attribute__((constructor)) void watch_forks(void) {
    pthread_atfork(NULL, NULL, reset_locks);
}
#endif

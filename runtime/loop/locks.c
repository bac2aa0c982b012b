/* A table of locks, shared out by address. */
#include <stdint.h>

#include "locks.h"

enum { LOCK_COUNT = 61 };

static pthread_mutex_t locks[] = {[0 ... LOCK_COUNT - 1] = PTHREAD_MUTEX_INITIALIZER};

pthread_mutex_t *caw__lock_address(const void *address) {
    pthread_mutex_t *lock = &locks[(uintptr_t)address % LOCK_COUNT];
    pthread_mutex_lock(lock);
    return lock;
}

/* The child of a fork lacks the threads that held them. */
static void reset_locks(void) {
    for (size_t i = 0; i < LOCK_COUNT; i++)
        pthread_mutex_init(&locks[i], NULL);
}

static __attribute__((constructor)) void watch_forks(void) {
    pthread_atfork(NULL, NULL, reset_locks);
}

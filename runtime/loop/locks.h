/* Locks for objects that have no room for one, or that may be freed while theirs is held. */
#ifndef CAWAIT_LOOP_LOCKS_H
#define CAWAIT_LOOP_LOCKS_H

#include <pthread.h>

/* Takes the lock of an address, and returns it. Addresses share locks, so hold one at a time. */
pthread_mutex_t *caw__lock_address(const void *address);

#endif

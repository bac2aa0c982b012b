/* Locks, conditions and the runtime's own threads: see backend/threads.h. Each struct has the
 * layout of the system's, whose header would bring its macros into async C. */
#ifndef CAWAIT_WINDOWS_THREAD_H
#define CAWAIT_WINDOWS_THREAD_H

#include <cawait/runtime.h>

typedef struct {
    void *state;
} caw__lock, caw__condition, caw__once;
#define CAW__LOCK_INIT {NULL}
#define CAW__ONCE_INIT {NULL}

typedef struct {
    void *handle;
    unsigned id;
} caw__worker;

void caw__lock_acquire(caw__lock *lock);
void caw__lock_release(caw__lock *lock);

void caw__condition_wait(caw__condition *condition, caw__lock *lock);
void caw__condition_wait_for(caw__condition *condition, caw__lock *lock, caw_ns time);
void caw__condition_signal(caw__condition *condition);
void caw__condition_broadcast(caw__condition *condition);

void caw__call_once(caw__once *once, void (*run)(void));

int caw__start_thread(caw__worker *worker, void *(*run)(void *), void *argument);
void caw__join_thread(caw__worker worker);
void caw__detach_thread(caw__worker worker);
bool caw__is_this_thread(caw__worker worker);

static inline void caw__lock_init(caw__lock *lock) {
    lock->state = NULL;
}

static inline void caw__lock_destroy(caw__lock *lock) {
    (void)lock;
}

static inline void caw__condition_init(caw__condition *condition) {
    condition->state = NULL;
}

static inline void caw__condition_destroy(caw__condition *condition) {
    (void)condition;
}

static inline void caw__at_fork(void (*before)(void), void (*in_parent)(void),
                                void (*in_child)(void)) {
    (void)before;
    (void)in_parent;
    (void)in_child;
}

static inline void caw__run_with_signal_stack(void (*run)(void *), void *argument) {
    run(argument);
}

#endif

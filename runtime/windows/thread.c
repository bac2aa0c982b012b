/* Threads, by the system's own calls, so that a program needs no library of POSIX threads. */
#include "backend/system.h"

#if CAW__WINDOWS
#include <process.h>
#include <stdlib.h>

#include "thread.h"

_Static_assert(sizeof(caw__lock) == sizeof(SRWLOCK) &&
                   sizeof(caw__condition) == sizeof(CONDITION_VARIABLE) &&
                   sizeof(caw__once) == sizeof(INIT_ONCE),
               "each is one pointer");

void caw__lock_acquire(caw__lock *lock) {
    AcquireSRWLockExclusive((SRWLOCK *)lock);
}

void caw__lock_release(caw__lock *lock) {
    ReleaseSRWLockExclusive((SRWLOCK *)lock);
}

void caw__condition_wait(caw__condition *condition, caw__lock *lock) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)lock, INFINITE, 0);
}

void caw__condition_wait_for(caw__condition *condition, caw__lock *lock, caw_ns time) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)lock,
                              (DWORD)caw__milliseconds(time), 0);
}

void caw__condition_signal(caw__condition *condition) {
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void caw__condition_broadcast(caw__condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void caw__call_once(caw__once *once, void (*run)(void)) {
    BOOL is_first = FALSE;
    InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first, NULL);
    if (!is_first)
        return;
    run();
    InitOnceComplete((INIT_ONCE *)once, 0, NULL);
}

struct start {
    void *(*run)(void *);
    void *argument;
};

static unsigned __stdcall begin(void *data) {
    struct start start = *(struct start *)data;
    free(data);
    start.run(start.argument);
    return 0;
}

/* Our threads outlive a FreeLibrary of the DLL that the runtime may be part of. */
static void stay_resident(void) {
    static const wchar_t ours;
    HMODULE module;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       &ours, &module);
}

int caw__start_thread(caw__worker *worker, void *(*run)(void *), void *argument) {
    static caw__once once = CAW__ONCE_INIT;
    caw__call_once(&once, stay_resident);
    struct start *start = malloc(sizeof *start);
    if (!start)
        return -ENOMEM;
    *start = (struct start){run, argument};
    worker->handle = (HANDLE)_beginthreadex(NULL, 0, begin, start, 0, &worker->id);
    if (worker->handle)
        return 0;
    free(start);
    return -EAGAIN;
}

void caw__join_thread(caw__worker worker) {
    WaitForSingleObject(worker.handle, INFINITE);
    CloseHandle(worker.handle);
}

void caw__detach_thread(caw__worker worker) {
    CloseHandle(worker.handle);
}

bool caw__is_this_thread(caw__worker worker) {
    return worker.id == GetCurrentThreadId();
}
#endif

/* The clock, and a table of locks that is shared out by address. */
#include "backend/system.h"

#if CAW__WINDOWS
#include <cawait/port.h>

enum { LOCK_COUNT = 61 };

static SRWLOCK locks[LOCK_COUNT];

caw_ns caw_port_now(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * CAW_SEC +
           ticks.QuadPart % rate.QuadPart * CAW_SEC / rate.QuadPart;
}

uintptr_t caw_port_lock(const void *object) {
    uintptr_t index = (uintptr_t)object % LOCK_COUNT;
    AcquireSRWLockExclusive(&locks[index]);
    return index;
}

void caw_port_unlock(uintptr_t saved) {
    ReleaseSRWLockExclusive(&locks[saved]);
}
#endif

/* Waiting for another thread without the kernel, for as long as that is likely to be quicker. */
#ifndef CAWAIT_BACKEND_SPIN_H
#define CAWAIT_BACKEND_SPIN_H

#include "system.h"

#if CAW__POSIX
#include <sched.h>
#endif

#if CAW__HAS_IO
static inline void caw__relax(void) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* In the end it sleeps, since a yield would never let a thread of lower priority run. */
static inline void caw__back_off(unsigned tries) {
    enum { SPINS = 64, YIELDS = 1024 };
    if (tries < SPINS) {
        caw__relax();
        return;
    }
#if CAW__WINDOWS
    Sleep(tries >= YIELDS);
#else
    if (tries < YIELDS)
        sched_yield();
    else
        poll(NULL, 0, 1);
#endif
}

static inline size_t caw__count_cores(void) {
#if CAW__WINDOWS
    long count = (long)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
#else
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#endif
#if CAW__LINUX
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        count = CPU_COUNT(&allowed);
#endif
    return count > 0 ? (size_t)count : 1;
}
#endif

#endif

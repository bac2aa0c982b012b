/* A file includes this if it leaves the process pointing at the runtime's code: through a thread, a
 * signal handler or a hook for a thread's exit. */
#ifndef CAWAIT_CORE_RESIDENT_H
#define CAWAIT_CORE_RESIDENT_H

#include <cawait/core.h>

/* Runs at load time, and keeps dlclose from unmapping the shared object that holds the runtime. */
void caw__stay_resident(void);

#if CAW__POSIX
/* A static link takes only the files that something refers to. */
static void (*const needs_residence)(void) __attribute__((used)) = caw__stay_resident;
#endif

#endif

/* Two ways in which the scheduler keeps a small program small. */
#ifndef CAWAIT_SCHED_SIZE_H
#define CAWAIT_SCHED_SIZE_H

#include <cawait/runtime.h>

/* A shortcut is a second copy of some code, for a common case. -Os leaves it out. */
#ifdef __OPTIMIZE_SIZE__
#define TAKES_SHORTCUTS 0
#define COPIED static
#define LONG_WAY static
#else
#define TAKES_SHORTCUTS 1
#define COPIED static inline __attribute__((always_inline))
#define LONG_WAY static __attribute__((noinline))
#endif

/* A part is a function that the loop calls only in a program which has used some feature. A bare
 * target reaches it through a pointer that the feature sets, so that other programs do not link it.
 * Link-time optimisation then drops whatever HAS_PART guards, too. */
#define PART_POINTER(function) __typeof__(function) *function##_if_needed
#define NEED_PART(function) (CAW__HOSTED ? (void)0 : (void)(function##_if_needed = (function)))
#define HAS_PART(function) (CAW__HOSTED || function##_if_needed)
/* For a function that holds a HAS_PART, whose callers would otherwise keep what it guards. */
#define PART_TEST static inline __attribute__((always_inline))
#define PART(function) (CAW__HOSTED ? (function) : function##_if_needed)

#endif

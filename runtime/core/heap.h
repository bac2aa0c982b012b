/* The built-in pool, for the allocator's front in pool.c and for a loop. */
#ifndef CAWAIT_CORE_HEAP_H
#define CAWAIT_CORE_HEAP_H

#include <stdbool.h>

#include <cawait/core.h>

/* For a size that caw__pooled accepts. NULL when there is no memory. */
void *caw__heap_alloc(size_t size_class);
void caw__heap_free(void *block);

/* Whether this thread holds enough unused memory to be worth a trim. */
bool caw__heap_has_surplus(void);
/* Marks the pages that are free now. One that is needed again loses its mark. */
void caw__heap_mark_surplus(void);
/* Does a bounded part of the work of releasing the marked pages. False once none is left to do. */
bool caw__heap_trim_step(void);

/* Whether the name of a back end, which may be NULL, is the simulator's. */
static inline bool caw__names_simulator(const char *backend) {
    return backend && __builtin_strcmp(backend, CAW__SIMULATOR) == 0;
}

/* For the simulator, in pool.c: from now on `refuses`, unless NULL, may fail each allocation. False
 * if the pool is in use already, since most of its blocks are taken inline. */
bool caw__screen_allocations(bool (*refuses)(void));

#endif

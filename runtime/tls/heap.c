/* Gives the memory of closed connections back to the system.
 *
 * OpenSSL makes a connection of many small blocks, and glibc returns freed ones only from the top
 * of its heap unless it is asked. Asking walks the heap, so we do it only when the number of
 * connections has fallen well below its last peak, and never while it is steady. */
#include <cawait/core.h>

#if CAW__POSIX
#include "tls.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { LEAST_FALL = 64 };

/* Threads may race for the peak, which only moves a trim. */
static atomic_size_t open_count, peak;
static atomic_bool has_trimmed; /* since there was last no connection */

void caw__tls_count_opened(void) {
    size_t count = ++open_count;
    if (count > peak)
        peak = count;
}

void caw__tls_count_closed(void) {
    size_t count = --open_count, most = peak;
    if (count + LEAST_FALL + most / 16 > most && !(count == 0 && has_trimmed))
        return;
    peak = count;
    has_trimmed = count > 0;
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
#endif

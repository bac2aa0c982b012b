/* GNU ld finds a weak definition in a PE object only for that object's own calls. This one serves a
 * program that calls caw_panic, and stays in the archive if the program defines it. */
#include <cawait/core.h>

#if CAW__WINDOWS && !defined(CAW__OWN_COPY)
#include <stdio.h>
#include <stdlib.h>

void caw_panic(const char *message) {
    (void)fprintf(stderr, "cawait: panic: %s\n", message);
    abort();
}
#endif

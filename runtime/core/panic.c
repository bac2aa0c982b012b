/* Fatal errors. */
#include <cawait/core.h>

#if __STDC_HOSTED__
#include <stdio.h>
#include <stdlib.h>
#define stop() abort()
#else
#define stop() __builtin_trap()
#endif

__attribute__((weak)) void caw_panic(const char *message) {
#if __STDC_HOSTED__
    (void)fprintf(stderr, "cawait: panic: %s\n", message);
#else
    (void)message;
#endif
    stop();
}

void caw__fail(const char *message) {
    caw_panic(message);
    stop();
}

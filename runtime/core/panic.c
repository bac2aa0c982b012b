/* Fatal errors. */
#include "message.h"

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
#elif CAW__JS
    if (caw__tell_host)
        caw__tell_host(message);
#else
    (void)message;
#endif
    stop();
}

void caw__fail(const char *message) {
    caw_panic(message);
    stop();
}

void caw__fail_with(const char *const *parts, size_t count) {
    enum { LONGEST = 255 };
    char message[LONGEST + 1];
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        for (const char *at = parts[i]; at && *at && length < LONGEST; at++)
            message[length++] = *at;
    message[length] = '\0';
    caw__fail(message);
}

#if CAW__POSIX && defined(__ELF__)
/* GNU ld prints such a section when a link refers to its symbol. Only older objects do so, by these
 * names without a version (see <cawait/core/abi.h>). */
#define ADVISE(symbol)                                                                             \
    __asm__(".pushsection .gnu.warning." #symbol "\n.asciz \"this was built for an older version " \
            "of cawait: translate and compile its sources again\"\n.popsection")
ADVISE(caw__enter);
ADVISE(caw__gen_close);
ADVISE(caw__here);
ADVISE(caw__pool_alloc);
ADVISE(caw__run_main);
#endif

/* Whether a source may include one of our headers, found without running a preprocessor, which
 * would add up to half to the time of compiling it. Conditions and comments are not looked at, so
 * the answer errs on the side of yes. */
#ifndef WRAPPER_INCLUDES_H
#define WRAPPER_INCLUDES_H

#include "host/options.h"

enum uses {
    USES_RUNTIME = 1,
    USES_TLS = 2,
    USES_HTTP = 4,
    USES_UNKNOWN = 8 /* a macro names the header */
};

/* `directory` is where the source's own quoted includes are looked for first. */
unsigned includes_guess(const struct options *options, const char *path, const char *directory);

/* The exact answer, from what a compiler's -M printed. */
unsigned includes_listed(const char *rule);

#endif

/* Makes clang's parser see what the compiler will see.
 *
 * The compiler and our clang are both probed, clang with those flags that it accepts. Wherever
 * their predefined macros differ, the parser is given the compiler's. */
#ifndef HOST_TARGET_H
#define HOST_TARGET_H

#include "host/options.h"

struct target {
    const char *compiler; /* a command */
    bool is_guess; /* nobody named it, so clang stands in if it is missing or refuses the flags */
    const char *clang, *resources;

    /* The results, which are appended to. */
    GPtrArray *flags; /* for the parser */
    /* What only the user's files are to see (base/identity.h): on each line, a definition as -D
     * takes it, or the bare name of a macro that the compiler lacks. */
    GString *identity;
    bool has_openmp, has_openacc;
};

/* Reports a failure. */
bool target_find(struct target *target, const struct options *options);

#endif

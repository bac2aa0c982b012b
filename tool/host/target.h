/* Asks the compiler that will build the output what it builds for, so that clang's parser reads
 * the same system headers and lays types out alike. */
#ifndef HOST_TARGET_H
#define HOST_TARGET_H

#include "host/options.h"

/* Appends flags for the parser, which the user's own may override. Reports a failure. */
bool target_add_flags(const char *compiler, const struct options *options, GPtrArray *flags);

#endif

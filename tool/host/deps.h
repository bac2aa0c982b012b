/* Dependency files, in the syntax of Make that Ninja reads too. */
#ifndef HOST_DEPS_H
#define HOST_DEPS_H

#include "host/options.h"

char *deps_quote(const char *path);

/* Where the command line wants the dependencies of `source`, or NULL if nowhere. */
char *deps_path(const struct options *options, const char *source);

/* The rule for the output of a transform. NULL, with a message, if a name cannot be written. */
GString *deps_rule(const struct options *options, const char *source, const GPtrArray *includes);

/* The last part of `path` with another suffix: "src/a.c" and ".o" give "a.o". */
char *deps_sibling_name(const char *path, const char *suffix);

#endif

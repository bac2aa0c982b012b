/* Dependency files, in the syntax of Make that Ninja reads too. */
#ifndef HOST_DEPS_H
#define HOST_DEPS_H

#include "host/options.h"

/* Where the command line wants the dependencies of `source`, or NULL if nowhere. */
char *deps_path(const struct options *options, const char *source);

/* The rule for the output; `source` may be NULL. NULL, with a message, if a name cannot be written.
 */
GString *deps_rule(const struct options *options, const char *source, const GPtrArray *includes);

/* True for -MD, false for -MMD or neither. */
bool deps_lists_system_headers(const struct options *options);

/* The paths on which the first rule of a dependency file depends. */
GPtrArray *deps_prerequisites(const char *rules);

/* Puts `source` wherever the rules name its temporary translation. */
void deps_rename(GString *rules, const char *translation, const char *source);

/* Adds those of the paths that the first rule lacks. False, with a message, as for deps_rule. */
bool deps_extend(GString *rules, const struct options *options, const GPtrArray *paths);

/* The last part of `path` with another suffix: "src/a.c" and ".o" give "a.o". */
char *deps_sibling_name(const char *path, const char *suffix);

#endif

/* Which arguments of `cawait cc` start the real compiler. */
#ifndef WRAPPER_COMPILER_H
#define WRAPPER_COMPILER_H

#include <glib.h>
#include <stdbool.h>

/* Splits `[OURS...] -- [LAUNCHER...] COMPILER ARGUMENTS...`, the form in which a build system hands
 * a launcher its command, or else takes the compiler from the environment. False on bad usage. */
bool compiler_split(const char *const *argv, GPtrArray *compiler, GPtrArray *rest);

/* Whether it can be run. Returns an exit status. */
int compiler_check(const GPtrArray *compiler);

#endif

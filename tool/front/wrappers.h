/* Expands the library's macros that only pass their arguments on to a word, such as caw_spawn.
 * Most files need no other expansion, and so are spared a run of the preprocessor. */
#ifndef FRONT_WRAPPERS_H
#define FRONT_WRAPPERS_H

#include "front/reader.h"

/* One level of expansion, on one line, with the arguments as `written_site` has them. NULL unless
 * the site is just one call of such a macro. */
const char *wrapper_expansion(struct reader *reader, const struct invocation *site,
                              const char *written_site);

#endif

/* Finds what `#pragma GCC diagnostic` makes of our warnings at each place in the file. */
#ifndef FRONT_SEVERITIES_H
#define FRONT_SEVERITIES_H

#include "front/reader.h"

/* False if no pragma can be about one of our warnings. */
bool severities_are_named(const struct reader *reader, const char *const *flags);
/* Fills in the settings of the unit's diagnostics, once the unit's source is final. */
void severities_read(struct reader *reader, const char *clang, const char *const *flags);

#endif

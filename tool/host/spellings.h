/* The long spellings of a compiler's flags, such as --define-macro=X for -D X. */
#ifndef HOST_SPELLINGS_H
#define HOST_SPELLINGS_H

#include <glib.h>

/* Appends the short spelling of the flag that starts `args`, and returns how many arguments that
 * was. 0 if it is no long spelling, or -1 if its value is missing. */
int spellings_shorten(const char *const *args, GPtrArray *shortened);

#endif

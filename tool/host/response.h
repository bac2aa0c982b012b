/* Response files: `@file` stands for the arguments in that file, quoted as gcc reads them. */
#ifndef HOST_RESPONSE_H
#define HOST_RESPONSE_H

#include <glib.h>
#include <stdbool.h>

void response_split(const char *text, GPtrArray *args);
char *response_join(const char *const *args);

/* Appends `argv` to `args`, expanded. As in gcc, an `@file` that cannot be read stays as it is.
 * False if files name each other without end. */
bool response_expand(const char *const *argv, GPtrArray *args);

#endif

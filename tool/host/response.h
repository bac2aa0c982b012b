/* Response files: `@file` stands for the words in that file, quoted as gcc reads them. */
#ifndef HOST_RESPONSE_H
#define HOST_RESPONSE_H

#include <glib.h>
#include <stdbool.h>

void response_split(const char *text, GPtrArray *words);
char *response_join(const char *const *words);

/* Appends `argv` to `words`, expanded. As in gcc, an `@file` that cannot be read stays as it is.
 * False if files name each other without end. */
bool response_expand(const char *const *argv, GPtrArray *words);

#endif

/* Remembers what a command printed, in the user's cache directory.
 *
 * An entry is found by the command, the files that it names, the environment and the working
 * directory. It also lists other files that the output depends on, and holds while they are as they
 * were. A cache that cannot be read or written only costs time. */
#ifndef HOST_CACHE_H
#define HOST_CACHE_H

#include <glib.h>

/* NULL if the command runs a script, which may do something else each time. */
char *cache_key(const char *const *command);

/* The texts that were stored, or NULL. */
GStrv cache_load(const char *key);
/* A path in `watched` that ends in a slash is watched only for being a directory. */
void cache_store(const char *key, const char *const *texts, const char *const *watched);

#endif

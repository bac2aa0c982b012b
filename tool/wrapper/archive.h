/* Writes static libraries. A target's own `ar` may not be installed, or may not read its LTO
 * objects, while every linker reads GNU's format. */
#ifndef WRAPPER_ARCHIVE_H
#define WRAPPER_ARCHIVE_H

#include <glib.h>

/* The archive of those objects that define a symbol, with its index. NULL if none does, as when
 * symbols.h cannot read their kind. */
GString *archive_of(const char *const *objects);

#endif

/* Lets the user's own files see the final compiler's version, so that `#if __GNUC__ >= 7` and
 * `#ifdef __clang__` go the way that they will go later.
 *
 * System headers must still see clang's, or they would use what it cannot parse. So in the user's
 * files these macros (base/identity.h) get other names of the same length, which keeps every
 * offset: `__GNUC__` becomes `__GnUC__`. */
#ifndef FRONT_IMPERSONATION_H
#define FRONT_IMPERSONATION_H

#include "front/parse.h"

struct overlay {
    const char *path, *text;
};
typedef LIST(struct overlay) overlay_list;

struct impersonation {
    GHashTable *names; /* the macros in which the compiler differs */
    overlay_list headers;
    LIST(const char) flags; /* define the other names */
};

/* NULL if no file of the user's tests for the compiler. `identity` is as host/target.h gives it, or
 * NULL. With no `parse`, only the main file is looked at. */
struct impersonation *impersonation_find(struct arena *arena, const struct parse *parse,
                                         const struct source *source, const char *identity,
                                         const char *our_directory);

/* Both change `text` in place. True if it had such a name. */
bool impersonation_rename(const struct impersonation *impersonation, char *text);
void impersonation_restore(char *text);

#endif

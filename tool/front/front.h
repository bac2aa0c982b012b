/* The front end: from a file to a unit whose text can be edited wherever the passes need to. */
#ifndef FRONT_FRONT_H
#define FRONT_FRONT_H

#include "adopt/adoption.h"
#include "ir/unit.h"

struct front_options {
    const char *const *flags;
    const char *clang;
    const char *identity;      /* the macros by which the final compiler is known */
    GPtrArray *includes;       /* gets the path of each included file */
    bool omits_system_headers; /* from `includes` */
    bool no_heap;
    const struct adoption *adoption;           /* or NULL */
    bool uses_cawait;                          /* set on return */
    const struct impersonation *impersonation; /* likewise */
    struct assumptions *assumptions;           /* likewise */
};

/* NULL after an error that leaves nothing to check. */
struct unit *front_read(struct diagnostics *diagnostics, struct source *source,
                        struct front_options *options);

/* Parses the generated code, and copies the size of every frame and field from it. */
bool front_measure(struct unit *unit, const char *code, const char *const *flags);

#endif

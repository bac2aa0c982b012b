/* One file's part in an adoption. The list says which functions and pointers are async. The file's
 * own graph is solved from there, which settles each call and each cast, and shows a stale list. */
#ifndef ADOPT_ADOPTION_H
#define ADOPT_ADOPTION_H

#include "adopt/graph.h"
#include "adopt/list.h"
#include "ir/unit.h"

struct adoption {
    const struct adoption_list *list;
    const char *file;     /* as the list names it */
    struct graph *survey; /* if set, the file is only read into this graph of the whole program */
    struct patch *patch;  /* if set, the survey also notes what a patch would have to edit */
};

bool adoption_takes(const struct adoption *adoption, const char *function, bool is_static);

/* Gives the trees their awaits, barriers and async pointers, as if the source had them. It must
 * come before any pass that looks for those. */
void adoption_apply(const struct adoption *adoption, struct unit *unit);

#endif

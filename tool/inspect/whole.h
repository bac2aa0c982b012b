/* Joins the coroutines of a program's files into one model, in which each call leads to the
 * coroutine that it runs. A lone file is a program too. */
#ifndef INSPECT_WHOLE_H
#define INSPECT_WHOLE_H

#include "inspect/model.h"

struct adoption;
struct adoption_list;
struct whole;

/* `list` is NULL unless the program is adopted. */
struct whole *whole_new(struct arena *arena, bool is_program, const struct adoption_list *list);

/* Takes a measured unit, in the directory where it was read. Returns whether the unit has something
 * to show, and so has to last as long as the model. */
bool whole_add(struct whole *whole, const struct unit *unit, const struct adoption *adoption);

/* With a `name`, which may be an id, the model lists only the coroutines that have it. Their calls
 * and callers still lead to the others. */
const struct model *whole_join(struct whole *whole, const char *name);

#endif

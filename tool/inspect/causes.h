/* Why an adopted function is async, from the reasons in the list. */
#ifndef INSPECT_CAUSES_H
#define INSPECT_CAUSES_H

#include "adopt/list.h"
#include "inspect/model.h"

/* Follows the reasons from the function that the list calls `name`, down to what is declared async.
 * `listed` has the coroutines of the model, by their names in the list, and NULL for a name that
 * several have. */
void causes_add(struct arena *arena, struct model_coroutine *coroutine,
                const struct adoption_list *list, const char *name, GHashTable *listed);

#endif

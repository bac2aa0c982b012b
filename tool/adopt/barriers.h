/* The calls in a function that cannot be allowed to suspend. */
#ifndef ADOPT_BARRIERS_H
#define ADOPT_BARRIERS_H

#include "ir/unit.h"

/* Why the function cannot be a coroutine at all, in words that can follow "since"; or NULL. */
const char *barriers_obstacle(const struct unit *unit, const struct function *function);

/* The set of calls after which it may use a va_list, for the caller to free. */
GHashTable *barriers_of_lists(const struct function *function);

#endif

/* Makes hidden steps explicit. Afterwards every suspension is a statement of its own, `foreach` is
 * a loop, and every exit of a block jumps through the `defer` bodies that it owes. */
#ifndef LOWER_LOWER_H
#define LOWER_LOWER_H

#include "ir/unit.h"

/* Needs the checks to have passed, and the coroutines defined earlier to have been laid out. Gives
 * a coroutine its machine, with the states filled in. */
void lower_item(struct unit *unit, struct item *item);
/* Lets pragmas reach the variables that are in the frame. Needs a coroutine's liveness. */
void lower_regions(struct unit *unit, struct function *function);

#endif

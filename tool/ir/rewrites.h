/* The one place that says what may be rewritten.
 *
 * The front end expands the macros that hide any of it. Lowering touches no node that is not marked
 * here, liveness moves a variable to the frame only for the reason that is given here, and the
 * verifier holds the plan to both. */
#ifndef IR_REWRITES_H
#define IR_REWRITES_H

#include "ir/unit.h"

/* Sets `is_rewritten` on the item and its nodes, and `is_opened` on its loops. Needs the scopes and
 * the variables' usage. */
void rewrites_mark(struct arena *arena, struct item *item);

/* Why the variable cannot stay a C local if it is needed after a suspension, or RESIDES_NOT. */
enum residence rewrites_residence(const struct symbol *variable);
/* Whether a goto may keep it alive at a suspension above its declaration, where it has no name. */
bool rewrites_may_be_unnamed(const struct function *function, const struct symbol *variable);
/* Whether its mentions may get other text: a variable's in the frame, or a type's at file scope. */
bool rewrites_may_rename(const struct function *function, const struct symbol *symbol);

#endif

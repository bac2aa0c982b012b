/* Works out what is in existence, and what is left to clean up, at each node of a function. */
#ifndef IR_SCOPES_H
#define IR_SCOPES_H

#include "ir/unit.h"

/* Sets every node's scope, pending cleanup and subtree flags, and every symbol's scope. */
void scopes_find(struct unit *unit, struct function *function);

/* Whether the node itself is a state of the machine. */
bool scopes_is_suspension(const struct node *node);

/* For a variable that lowering makes. */
void scopes_add(struct scope *scope, const struct symbol *temporary);

/* Numbers the scopes, once lowering has added its own, so that scope_holds can be used. */
void scopes_number(struct scope *root);
bool scope_holds(const struct scope *outer, const struct scope *inner);

#endif

/* Finds what the code does with each variable: whether it takes the address, or modifies it. */
#ifndef IR_USAGE_H
#define IR_USAGE_H

#include "ir/unit.h"

/* Fills in each variable's `usage`. Needs the scopes and the mentions. Run again after lowering, it
 * adds what the new statements do. */
void usage_find(const struct unit *unit, const struct function *function);

/* The operand that `place` is a member or an element of, however deeply; else `place`. */
struct node *place_outermost(const struct node *place);
/* The variable or compound literal that an lvalue is part of, or NULL. */
struct symbol *place_symbol(const struct node *place);
/* Whether it may be less aligned than a pointer to it would promise. */
bool place_is_packed(const struct node *place);

#endif

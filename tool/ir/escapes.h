/* Finds the variables whose address is taken, and those that are modified. */
#ifndef IR_ESCAPES_H
#define IR_ESCAPES_H

#include "ir/unit.h"

void escapes_find(const struct node *tree);

/* The operand that `place` is a member or an element of, however deeply; else `place`. */
struct node *place_outermost(const struct node *place);
/* The variable or compound literal that an lvalue is part of, or NULL. */
struct symbol *place_symbol(const struct node *place);

#endif

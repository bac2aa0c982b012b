/* The lowering of a setjmp that a suspension may follow. */
#ifndef LOWER_SETJMP_H
#define LOWER_SETJMP_H

#include "lower/lowering.h"

/* For a landing whose operands are in order. Gives the variable with its value. */
struct symbol *setjmp_lower(struct lowering *lowering, const struct node *call, node_list *out);

/* Wraps the making of a generator on the heap, so that a longjmp out of the function frees it. */
struct node *setjmp_hold_generator(struct lowering *lowering, struct node *making);

#endif

/* The order in which an expression's operands are evaluated, and what has to be kept of one when a
 * later one suspends. */
#ifndef IR_OPERANDS_H
#define IR_OPERANDS_H

#include "ir/tree.h"

struct operand {
    struct node *node;
    bool is_place;     /* what counts is the object that it designates, and not its value */
    bool is_overtaken; /* a later operand has to become statements, which run before the rest */
    bool others_assign;
};
typedef LIST(struct operand) operand_list;

/* Of an expression that has no sequence point of its own, in order. */
operand_list operands_of(struct arena *arena, const struct node *expression);

/* A part of an overtaken operand, which has to be evaluated into a temporary. */
struct spill {
    struct node *node;
    struct node *parent; /* NULL if it is the whole operand */
    bool keeps_address;
};
typedef LIST(struct spill) spill_list;

spill_list operand_spills(struct arena *arena, const struct operand *operand);

#endif

/* Has an operand evaluated now, before a later one suspends. ir/operands.c says which parts. */
#include "lower/lowering.h"

static void keep_value(struct lowering *lowering, struct node *part, node_list *out) {
    struct node *value = node_clone(lowering->arena, part);
    if (part->type->kind == TYPE_VOID) {
        ADD(*out, build_statement(lowering, value));
        build_replace(part, build_text(lowering, part, "((void)0)", NULL));
        return;
    }
    const struct type *type = expectations_own_type(lowering, part);
    struct symbol *kept = build_temporary(lowering, part, "operand", type, value, out);
    expectations_add(lowering, type, value, out);
    build_replace(part, build_value(lowering, part, kept));
}

static void keep_address(struct lowering *lowering, struct node *place, node_list *out) {
    struct node *address =
        build(lowering, N_ADDRESS, place, node_clone(lowering->arena, place), NULL);
    address->type = type_pointer(lowering->arena, place->type);
    struct symbol *kept = build_temporary(lowering, place, "operand", address->type, address, out);
    build_replace(
        place, build_text(lowering, place, "(*$0)", build_variable(lowering, place, kept), NULL));
}

void spill_operand(struct lowering *lowering, const struct operand *operand, node_list *out) {
    spill_list spills = operand_spills(lowering->arena, operand);
    each (spill, spills)
        (spill->keeps_address ? keep_address : keep_value)(lowering, spill->node, out);
}

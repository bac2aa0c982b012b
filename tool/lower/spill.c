/* In `g() + await f()`, g is called first and its value kept. C leaves the order open, so we follow
 * clang: left to right, but the right side of a scalar assignment first. */
#include "lower/lowering.h"

static bool names_object(const struct node *node) {
    node = node_bare(node);
    return node->kind == N_VARIABLE || node->kind == N_STATIC || node->kind == N_CONSTANT ||
           node->kind == N_FUNCTION;
}

/* Whether it has no effect, and the same value after a suspension as before. */
static bool is_stable(const struct node *node, bool later_ones_assign) {
    if (node_is_unevaluated(node) || node->kind == N_DECLARATOR)
        return true;
    if (node_is_decay(node) || node->kind == N_ADDRESS)
        return names_object(KID(node, 0));
    switch (node->kind) {
    case N_VARIABLE:
        return node->symbol->is_temporary ||
               (!node->symbol->escapes && !later_ones_assign && node->type->kind != TYPE_ATOMIC &&
                !(node->type->qualifiers & QUALIFIER_VOLATILE));
    case N_STATIC:
        return node->type->qualifiers == QUALIFIER_CONST;
    case N_BUILTIN:
        return node->kids.count == 0;
    case N_MEMBER:
        return !node->is_arrow && is_stable(KID(node, 0), later_ones_assign);
    case N_CONSTANT:
    case N_FUNCTION:
    case N_LABEL_ADDRESS:
    case N_SIZEOF:
    case N_IMPLICIT:
    case N_PAREN:
    case N_CAST:
    case N_OPERATOR:
    case N_AND:
    case N_OR:
    case N_CONDITIONAL:
    case N_SELECTION:
    case N_TEXT:
        each_kid (kid, node)
            if (!is_stable(kid, later_ones_assign))
                return false;
        return true;
    default:
        return false;
    }
}

static void spill_kids(struct lowering *lowering, struct node *node, bool assign, node_list *out) {
    each_kid (kid, node)
        spill_operand(lowering, kid, assign, out);
}

static void keep_value(struct lowering *lowering, struct node *operand, node_list *out) {
    struct node *value = node_clone(lowering->arena, operand);
    if (operand->type->kind == TYPE_VOID) {
        ADD(*out, build_statement(lowering, value));
        build_replace(operand, build_text(lowering, operand, "((void)0)", NULL));
        return;
    }
    const struct type *type = type_decayed(lowering->arena, operand->type);
    struct symbol *kept = build_temporary(lowering, operand, "operand", type, value, out);
    kept->holds_deferred = node_bare(value)->kind == N_DEFERRED;
    build_replace(operand, build_variable(lowering, operand, kept));
}

void spill_place(struct lowering *lowering, struct node *place, bool later_ones_assign,
                 node_list *out) {
    if (names_object(place) || node_is_unevaluated(place))
        return;
    if (place->kind == N_PAREN || place->kind == N_COMPONENT || place->kind == N_SELECTION ||
        (place->kind == N_MEMBER && !place->is_arrow)) {
        each_kid (kid, place)
            spill_place(lowering, kid, later_ones_assign, out);
    } else if (place->kind == N_MEMBER || place->kind == N_DEREFERENCE ||
               place->kind == N_SUBSCRIPT || place->kind == N_LITERAL) {
        spill_kids(lowering, place, later_ones_assign, out);
    } else {
        keep_value(lowering, place, out);
    }
}

void spill_operand(struct lowering *lowering, struct node *operand, bool later_ones_assign,
                   node_list *out) {
    if (operand->kind == N_DESIGNATOR || is_stable(operand, later_ones_assign))
        return;
    if (operand->kind == N_INITIALIZERS || operand->kind == N_DESIGNATED ||
        operand->kind == N_LATER || operand->kind == N_TYPE_PART)
        spill_kids(lowering, operand, later_ones_assign, out);
    else if (node_is_decay(operand) || operand->kind == N_ADDRESS)
        spill_place(lowering, KID(operand, 0), later_ones_assign, out);
    else if (operand->type->kind == TYPE_ARRAY)
        spill_place(lowering, operand, later_ones_assign, out);
    else
        keep_value(lowering, operand, out);
}

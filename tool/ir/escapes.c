#include "ir/escapes.h"

/* The operand that holds the object which `place` designates, or NULL. */
static const struct node *container(const struct node *place) {
    if (place->kind == N_PAREN || place->kind == N_COMPONENT ||
        (place->kind == N_MEMBER && !place->is_arrow))
        return KID(place, 0);
    if (place->kind == N_SUBSCRIPT)
        each_kid (kid, place) {
            if (node_is_decay(kid))
                return KID(kid, 0);
            if (kid->type->kind == TYPE_OTHER)
                return kid;
        }
    return NULL;
}

struct node *place_outermost(const struct node *place) {
    for (const struct node *outer; (outer = container(place));)
        place = outer;
    return (struct node *)place;
}

struct symbol *place_symbol(const struct node *place) {
    place = place_outermost(place);
    return place->kind == N_VARIABLE || place->kind == N_LITERAL ? place->symbol : NULL;
}

static void take_address(const struct node *place, unsigned at) {
    struct symbol *symbol = place_symbol(place);
    if (symbol && !symbol->escapes) {
        symbol->escapes = true;
        symbol->escapes_at = at;
    }
    if (place_outermost(place)->kind == N_SELECTION)
        each_kid (arm, place_outermost(place))
            take_address(arm, at);
}

static void modify(const struct node *place) {
    struct symbol *symbol = place_symbol(place);
    if (symbol)
        symbol->is_modified = true;
    if (place_outermost(place)->kind == N_SELECTION)
        each_kid (arm, place_outermost(place))
            modify(arm);
}

static void observe_types(const struct node *node) {
    if (node->kind == N_VARIABLE)
        node->symbol->type_is_observed = true;
    each_kid (kid, node)
        observe_types(kid);
}

void escapes_find(const struct node *tree) {
    if (node_is_unevaluated(tree)) {
        observe_types(tree);
        return;
    }
    if (tree->kind == N_DECLARATOR && tree->symbol->cleanup_function) {
        tree->symbol->escapes = true;
        tree->symbol->escapes_at = tree->symbol->at;
    }
    /* An operand that is read has an implicit conversion above it, so it is no place. */
    bool takes_places = tree->kind == N_ADDRESS || tree->kind == N_BUILTIN || tree->kind == N_ASM ||
                        (tree->kind == N_CALL && !tree->is_synthetic);
    each_kid (kid, tree) {
        bool is_target =
            tree->kind == N_ASM ||
            (kid == KID(tree, 0) && (tree->kind == N_ASSIGN || tree->kind == N_UPDATE));
        if (is_target)
            modify(kid);
        bool is_temporary_value = kid->is_synthetic && tree->kind != N_ADDRESS;
        bool is_register_operand = tree->kind == N_ASM && !tree->takes_addresses &&
                                   kid->kind == N_VARIABLE && type_is_scalar(kid->type);
        if (takes_places && !is_temporary_value && !is_register_operand)
            take_address(kid, tree->begin);
        if (node_is_decay(kid) && tree->kind != N_SUBSCRIPT)
            take_address(KID(kid, 0), kid->begin);
        escapes_find(kid);
    }
}

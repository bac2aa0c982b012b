/* In `g() + await f()`, g is called first and its value kept. C leaves the order open, and ours is
 * left to right, but with the right side of an assignment first. */
#include "ir/operands.h"

/* A conversion above a place shows that it is read, but a selection with a place in one arm may
 * have chosen a value, and clang leaves out some conversions in a list of initialisers. */
static bool stands_as_place(const struct node *parent, const struct node *kid) {
    if (!node_is_place(kid))
        return false;
    switch (parent->kind) {
    case N_ASSIGN:
    case N_UPDATE:
        return kid == KID(parent, 0);
    case N_MEMBER:
        return !parent->is_arrow;
    case N_SUBSCRIPT:
        return kid->type->kind == TYPE_OTHER;
    case N_CALL:
    case N_BUILTIN:
        return node_bare(kid)->kind != N_SELECTION;
    case N_IMPLICIT:
        return node_is_decay(parent);
    case N_ASM:
    case N_ADDRESS:
    case N_PAREN:
    case N_COMPONENT:
    case N_SELECTION:
        return true;
    default:
        return false;
    }
}

static void add(struct arena *arena, operand_list *list, struct node *node, bool is_place) {
    list_add(arena, *list, arena_make(arena, struct operand, node, .is_place = is_place));
}

/* The parts of one of clang's macros have no text to move, so its arguments are the operands. */
static void add_arguments(struct arena *arena, operand_list *list, const struct node *macro,
                          const struct node *part, const struct node *user) {
    user = part->kind == N_PAREN ? user : part;
    each_kid (kid, part) {
        bool is_argument = macro->begin < kid->begin && kid->end < macro->end;
        bool is_target = (user->kind == N_ASSIGN || user->kind == N_UPDATE) && node_is_place(kid);
        if (is_argument || node_is_unevaluated(kid))
            add(arena, list, kid, is_target || stands_as_place(user, kid));
        else
            add_arguments(arena, list, macro, kid, user);
    }
}

static int compare_operands(const void *a, const void *b) {
    return node_compare(&(*(struct operand *const *)a)->node, &(*(struct operand *const *)b)->node);
}

operand_list operands_of(struct arena *arena, const struct node *expression) {
    operand_list list = {0};
    enum node_kind kind = expression->kind;
    if (expression->is_from_macro) {
        add_arguments(arena, &list, expression, expression, expression);
        list_sort(list, compare_operands);
    } else if (kind == N_ASSIGN || kind == N_UPDATE) {
        for (unsigned i = expression->kids.count; i--;)
            add(arena, &list, KID(expression, i), stands_as_place(expression, KID(expression, i)));
    } else {
        each_kid (kid, expression)
            add(arena, &list, kid, stands_as_place(expression, kid));
    }
    /* Lent generators are made last, once the arguments at every depth have been evaluated. */
    bool hoists = call_has_loans(expression) || node_is_lent(expression), assigns = hoists;
    each (operand, list)
        assigns |= operand->node->assigns;
    for (unsigned i = list.count; i--;) {
        list.at[i]->is_overtaken = hoists;
        list.at[i]->others_assign = assigns;
        hoists |= list.at[i]->node->hoists;
    }
    return list;
}

struct search {
    struct arena *arena;
    bool others_assign;
    spill_list found;
};

static bool is_stable(const struct search *search, const struct node *node);

/* Whether it has no effect, and designates the same object after a suspension as before. */
static bool is_stable_place(const struct search *search, const struct node *place) {
    if (place->kind == N_VARIABLE || place->kind == N_STATIC || place->kind == N_CONSTANT ||
        place->kind == N_FUNCTION)
        return true;
    if (place->kind == N_LITERAL || (!node_is_place(place) && place->kind != N_PAREN))
        return is_stable(search, place);
    each_kid (kid, place)
        if (!(stands_as_place(place, kid) ? is_stable_place : is_stable)(search, kid))
            return false;
    return true;
}

static bool is_constant(const struct node *node) {
    each_kid (kid, node)
        if (!is_constant(kid))
            return false;
    return node->kind != N_VARIABLE;
}

/* A callee may change the rounding mode. */
static bool may_round(const struct node *node) {
    if (!node->type || node->type->kind != TYPE_FLOATING || is_constant(node))
        return false;
    bool converts = node->kind == N_IMPLICIT || node->kind == N_CAST;
    return node->kind == N_OPERATOR || (converts && !type_same(node->type, LAST_KID(node)->type));
}

/* Whether it has no effect, and the same value after a suspension as before. */
static bool is_stable(const struct search *search, const struct node *node) {
    if (node->kind == N_TYPE_PART)
        return node->evaluation == UNEVALUATED || is_stable(search, KID(node, 0));
    if (node->kind == N_DECLARATOR || node_is_lent(node))
        return true;
    if (may_round(node))
        return false;
    if (node_is_decay(node) || node->kind == N_ADDRESS)
        return is_stable_place(search, KID(node, 0));
    switch (node->kind) {
    case N_VARIABLE:
        return node->symbol->is_temporary || node->symbol->is_constexpr ||
               (!node->symbol->usage->escapes && node->type->kind != TYPE_ATOMIC &&
                !(node->type->qualifiers & QUALIFIER_VOLATILE) &&
                !(search->others_assign && node->symbol->usage->is_modified));
    case N_STATIC:
        return node->type->qualifiers == QUALIFIER_CONST;
    case N_BUILTIN:
        return node->kids.count == 0;
    case N_MEMBER:
        return !node->is_arrow && is_stable(search, KID(node, 0));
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
    case N_DESIGNATOR:
    case N_TEXT:
        each_kid (kid, node)
            if (!is_stable(search, kid))
                return false;
        return true;
    default:
        return false;
    }
}

static void keep(struct search *search, struct node *node, struct node *parent, bool address) {
    list_add(search->arena, search->found,
             arena_make(search->arena, struct spill, node, parent, address));
}

static void find_in_value(struct search *search, struct node *value, struct node *parent);

/* A place is taken apart where it can be, since a bit-field has no address, and a pointer to a
 * packed member would not say so. Only the final compiler knows which arm of a selection runs. */
static void find_in_place(struct search *search, struct node *place, struct node *parent) {
    if (is_stable_place(search, place))
        return;
    if (!node_is_place(place)) {
        keep(search, place, parent, place->type->kind == TYPE_ARRAY);
    } else if (place->kind == N_SELECTION || place->kind == N_LITERAL || place->is_from_macro) {
        keep(search, place, parent, true);
    } else {
        each_kid (kid, place)
            (stands_as_place(place, kid) ? find_in_place : find_in_value)(search, kid, place);
    }
}

static void find_in_value(struct search *search, struct node *value, struct node *parent) {
    if (node_is_unevaluated(value) || is_stable(search, value))
        return;
    bool is_list = value->kind == N_INITIALIZERS || value->kind == N_DESIGNATED ||
                   value->kind == N_DEFERRED_CALL || value->kind == N_TYPE_PART;
    /* No temporary can have a variable-length type, so what that is computed from is kept. */
    bool is_computed = value->kind == N_CAST || value->kind == N_OPERATOR || value->kind == N_PAREN;
    if (is_list || (is_computed && value->type->is_variably_modified && !value->is_from_macro)) {
        each_kid (kid, value)
            find_in_value(search, kid, value);
    } else if ((node_is_decay(value) || value->kind == N_ADDRESS) && !value->is_from_macro &&
               node_bare(KID(value, 0))->kind != N_LITERAL) {
        find_in_place(search, KID(value, 0), value);
    } else if (value->type->kind == TYPE_ARRAY) {
        find_in_place(search, value, parent);
    } else {
        keep(search, value, parent, false);
    }
}

spill_list operand_spills(struct arena *arena, const struct operand *operand) {
    struct search search = {.arena = arena, .others_assign = operand->others_assign};
    if (operand->is_overtaken)
        (operand->is_place ? find_in_place : find_in_value)(&search, operand->node, NULL);
    return search.found;
}

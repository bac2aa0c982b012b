#include "ir/usage.h"

#include "ir/machine.h"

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

/* The tree does not show the anonymous members that lead to a named one. */
static bool may_skew_members(const struct type *type) {
    if (type->kind == TYPE_POINTER)
        type = type->target;
    if (type->kind == TYPE_RECORD)
        each (member, type->tag->members)
            if (!*member->name && (member->is_packed || may_skew_members(member->type)))
                return true;
    return type->has_attributes;
}

bool place_is_packed(const struct node *place) {
    for (; place; place = container(place)) {
        if (place->kind == N_SELECTION || place->type->has_attributes)
            return true;
        if (place->kind == N_MEMBER && place->member &&
            (place->member->is_packed || may_skew_members(KID(place, 0)->type)))
            return true;
    }
    return false;
}

static struct usage *usage_of(const struct symbol *symbol) {
    return (struct usage *)symbol->usage;
}

static void escape(const struct symbol *symbol, unsigned at) {
    if (symbol && !symbol->usage->escapes) {
        usage_of(symbol)->escapes = true;
        usage_of(symbol)->escapes_at = at;
    }
}

static void take_address(const struct node *place, unsigned at) {
    const struct symbol *symbol = place_symbol(place);
    if (symbol && !symbol->register_name) /* `register` forbids it */
        escape(symbol, at);
    if (place_outermost(place)->kind == N_SELECTION)
        each_kid (arm, place_outermost(place))
            take_address(arm, at);
}

static void modify(const struct node *place) {
    if (place_symbol(place))
        usage_of(place_symbol(place))->is_modified = true;
    if (place_outermost(place)->kind == N_SELECTION)
        each_kid (arm, place_outermost(place))
            modify(arm);
}

static void observe_types(const struct node *node) {
    if (node->kind == N_VARIABLE)
        usage_of(node->symbol)->type_is_observed = true;
    each_kid (kid, node)
        observe_types(kid);
}

/* An operand that is read has an implicit conversion above it, so it is no place. One of our
 * temporaries has none, but stands for a value. */
static bool takes_address(const struct node *node, const struct node *operand) {
    switch (node->kind) {
    case N_ADDRESS:
        return true;
    case N_ASM:
        return !operand->is_synthetic && (node->takes_addresses || operand->kind != N_VARIABLE ||
                                          !type_is_scalar(operand->type));
    case N_BUILTIN:
    case N_CALL:
        return !operand->is_synthetic && !node->is_synthetic;
    case N_INITIALIZERS:
    case N_DESIGNATED:
        return operand->type && operand->type->kind == TYPE_ARRAY;
    default:
        return false;
    }
}

/* An object with no name cannot be named again after a suspension, so then a pointer is kept. */
static bool only_indexes(const struct node *node, const struct node *decay) {
    const struct symbol *array = place_symbol(KID(decay, 0));
    return node->kind == N_SUBSCRIPT && !(array && array->is_literal && node->hoists);
}

static bool modifies(const struct node *node, const struct node *operand) {
    bool assigns = node->kind == N_ASSIGN || node->kind == N_UPDATE;
    return node->kind == N_ASM || (assigns && operand == KID(node, 0));
}

static bool is_list(const struct node *operand) {
    operand = node_bare(operand);
    return operand->kind == N_VARIABLE && operand->symbol->type->is_va_list;
}

static void visit(const struct node *node) {
    if (node_is_unevaluated(node))
        observe_types(node);
    if (node->kind == N_TYPE_PART && node->evaluation == UNEVALUATED)
        return;
    /* A const cannot be declared early and assigned later, so it has to exist in the frame. */
    if (node->kind == N_DECLARATOR &&
        (node->symbol->cleanup_function ||
         (node->symbol->type->qualifiers && declarator_is_named_early(node))))
        escape(node->symbol, node->symbol->at);
    if (node->kind == N_LITERAL && node->symbol && node->symbol->is_temporary)
        escape(node->symbol, node->begin);
    /* A frame with a header keeps the address, and finishes when this one is not running. */
    if (node->kind == N_SUSPEND && linkage_joins_chain(node->suspension->placement.linkage))
        escape(node->suspension->result, node->begin);
    each_kid (kid, node) {
        if (modifies(node, kid))
            modify(kid);
        /* No va_list lasts across a suspension, whatever is done with it. */
        if (takes_address(node, kid) && (node->kind == N_ADDRESS || !is_list(kid)))
            take_address(kid, node->begin);
        if (node_is_decay(kid) && !only_indexes(node, kid) && !is_list(kid))
            take_address(KID(kid, 0), kid->begin);
        visit(kid);
    }
}

void usage_find(const struct unit *unit, const struct function *function) {
    visit(function->body);
    each (mention, function->mentions) {
        struct usage *usage = usage_of(mention->symbol);
        usage->has_fixed_mention |= mention->is_fixed;
        usage->type_is_observed |= mention->is_hidden;
        /* Whatever clang's tree does not show may do anything. A macro has to be expanded first. */
        if (mention->is_hidden && !unit_invocation_at(unit, mention->begin))
            escape(mention->symbol, mention->begin);
    }
}

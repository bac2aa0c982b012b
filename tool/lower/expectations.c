/* A temporary has the type that the parser found for its value. On another target, or with other
 * flags, the value may have another, so the final compiler is asked to compare them. */
#include "lower/lowering.h"

/* A local's type is checked where it is declared, and an `int` literal is one everywhere. */
static bool is_evident(const struct lowering *lowering, const struct node *value) {
    value = node_bare(value);
    if (value->kind == N_TEXT && value->kids.count == 1)
        return is_evident(lowering, KID(value, 0));
    if (value->kind == N_CONSTANT)
        return (value->is_zero || value->is_true) && !value->may_vary &&
               type_same(value->type, lowering->unit->int_type);
    return value->kind == N_VARIABLE || value->kind == N_DEFERRED;
}

static bool holds_bit_field(const struct node *value) {
    value = node_bare(value);
    if (value->kind == N_MEMBER)
        return value->member && value->member->is_bit_field;
    if (value->kind == N_ASSIGN || value->kind == N_UPDATE || value->kind == N_COMMA ||
        value->kind == N_SELECTION || value->kind == N_TEXT)
        each_kid (kid, value)
            if (holds_bit_field(kid))
                return true;
    return value->type && value->type->example;
}

/* Labels and directives cannot be written twice. */
static bool can_repeat(const struct lowering *lowering, const struct node *value) {
    each_between (directive, lowering->unit->source->directives, value->begin, value->end)
        return false;
    return !node_holds(value, N_STATEMENT_EXPRESSION);
}

const struct type *expectations_own_type(struct lowering *lowering, const struct node *value) {
    const struct node *written = value;
    while (written->kind == N_IMPLICIT && type_is_arithmetic(KID(written, 0)->type) &&
           (type_is_arithmetic(written->type) || written->type->kind == TYPE_OTHER))
        written = KID(written, 0);
    return type_decayed(lowering->arena, (holds_bit_field(written) ? value : written)->type);
}

void expectations_add(struct lowering *lowering, const struct type *type, struct node *value,
                      node_list *out) {
    const struct node *written = value;
    while (written->kind == N_IMPLICIT)
        written = KID(written, 0);
    if (is_evident(lowering, value) || holds_bit_field(value) || !can_repeat(lowering, value) ||
        !type_depends_on_target(type) ||
        !type_same(type, type_decayed(lowering->arena, written->type)))
        return;
    struct node *part = node_new(lowering->arena, N_TYPE_PART, value->begin, value->end);
    ADD(part->kids, value);
    ADD(*out, build(lowering, N_EXPECT, value, part, NULL));
    list_last(*out)->type = type;
}

static struct node *stand_in(struct lowering *lowering, const struct node *at,
                             const struct type *type) {
    struct node *dummy = build(lowering, N_DUMMY, at, NULL);
    dummy->type = type;
    return dummy;
}

void expectations_add_common(struct lowering *lowering, const struct node *conditional,
                             const struct type *a, const struct type *b, node_list *out) {
    const struct type *type = conditional->type;
    if (!type_is_arithmetic(type) ||
        (g_strcmp0(a->name, type->name) == 0 && g_strcmp0(b->name, type->name) == 0))
        return;
    const struct node at = {
        .begin = conditional->begin, .end = conditional->begin, .scope = conditional->scope};
    struct node *both = build_text(lowering, &at, "1 ? $0 : $1", stand_in(lowering, &at, a),
                                   stand_in(lowering, &at, b), NULL);
    both->type = type;
    expectations_add(lowering, type, both, out);
}

#include "ir/conversions.h"

#include "ir/destinations.h"

/* Goes down to each name that can be the value. */
static void convert(const struct node *value, const struct coro_kind *wanted) {
    if (!wanted || wanted->is_generator || !value->type || !type_callee(value->type))
        return;
    switch (value->kind) {
    case N_FUNCTION:
        if (!value->coro_kind)
            ((struct node *)value)->coro_kind = wanted;
        break;
    case N_CONDITIONAL:
    case N_SELECTION:
    case N_ELVIS:
        for (unsigned i = value->kind != N_ELVIS; i < value->kids.count; i++)
            convert(KID(value, i), wanted);
        break;
    case N_IMPLICIT:
    case N_PAREN:
    case N_ADDRESS:
    case N_DEREFERENCE:
    case N_COMMA:
        convert(LAST_KID(value), wanted);
        break;
    default:
        break;
    }
}

static void convert_to(const struct node *value, const struct type *type,
                       const struct coro_kind *declared) {
    if (type_callee(type))
        convert(value, type->coro_kind ? type->coro_kind : declared);
}

static void convert_at(void *context, const struct destination *to, const struct node *value) {
    (void)context;
    convert_to(value, to->type, to->coro_kind);
}

/* A pointer to a function that returns nothing has no room for a result. */
static bool keeps_result(const struct node *cast) {
    const struct type *from = type_callee(LAST_KID(cast)->type), *to = type_callee(cast->type);
    return from && to && (from->target->kind == TYPE_VOID) == (to->target->kind == TYPE_VOID);
}

static void visit(const struct function *function, const struct node *node) {
    each_kid (kid, node)
        visit(function, kid);
    if (node->kind == N_OPERATOR && node->kids.count == 2) {
        convert(KID(node, 0), node_coro_kind(KID(node, 1)));
        convert(KID(node, 1), node_coro_kind(KID(node, 0)));
    } else if (node->kind == N_CONDITIONAL || node->kind == N_ELVIS || node->kind == N_SELECTION) {
        convert(node, node_coro_kind(node));
    } else if (node->kind == N_CAST && keeps_result(node)) {
        convert_to(LAST_KID(node), node->type, NULL);
    } else if (node->kind == N_YIELD && node->kids.count && function_is_generator(function)) {
        convert_to(KID(node, 0), function->coro_kind->yields, NULL);
    } else {
        destinations_visit(function, node, convert_at, NULL);
    }
}

void conversions_mark(const struct item *item) {
    if (item->node)
        visit(item->function, item->node);
}

#include "ir/destinations.h"

/* The object that an initialiser list is at, and the way down to it (C11 6.7.9). */
struct cursor {
    struct destination object;
    long long index;
};

struct visit {
    destination_visitor *visitor;
    void *context;
};

static bool is_aggregate(const struct type *type) {
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
}

static bool is_exhausted(struct cursor *at) {
    if (at->object.type->kind == TYPE_ARRAY)
        return at->object.type->length >= 0 && at->index >= at->object.type->length;
    const struct tag *tag = at->object.type->tag;
    while (at->index < tag->members.count && tag->members.at[at->index]->is_bit_field &&
           !*tag->members.at[at->index]->name)
        at->index++;
    return at->index >= tag->members.count;
}

static struct cursor element(const struct cursor *at) {
    if (at->object.type->kind == TYPE_ARRAY)
        return (struct cursor){{at->object.type->target, at->object.coro_kind, at->object.member},
                               0};
    const struct member *member = at->object.type->tag->members.at[at->index];
    return (struct cursor){{member->type, member->coro_kind, member}, 0};
}

#define TOP(path) (&g_array_index(path, struct cursor, (path)->len - 1))

static void descend(GArray *path) {
    struct cursor inner = element(TOP(path));
    g_array_append_val(path, inner);
}

static void advance(GArray *path) {
    struct cursor *at = TOP(path);
    bool is_union = at->object.type->tag && g_str_equal(at->object.type->tag->keyword, "union");
    at->index = is_union ? at->object.type->tag->members.count : at->index + 1;
}

static bool designate(GArray *path, const struct node *designated) {
    g_array_set_size(path, 1);
    for (unsigned i = 0; i + 1 < designated->kids.count; i++) {
        const struct node *designator = KID(designated, i);
        if (i > 0 && !is_aggregate(element(TOP(path)).object.type))
            break; /* the upper end of a range */
        if (i > 0 && designator->is_index && element(TOP(path)).object.type->kind != TYPE_ARRAY)
            continue;
        if (i > 0)
            descend(path);
        struct cursor *at = TOP(path);
        at->index = designator->is_index ? designator->index : 0;
        while (at->object.type->tag && !is_exhausted(at) &&
               at->object.type->tag->members.at[at->index] != designator->member)
            at->index++;
        if (is_exhausted(at))
            return false;
    }
    return true;
}

static bool fills(const struct node *value, const struct type *type) {
    return value->kind == N_INITIALIZERS || !is_aggregate(type) ||
           (type->kind == TYPE_ARRAY ? node_bare(value)->kind == N_CONSTANT &&
                                           node_bare(value)->type->kind == TYPE_ARRAY &&
                                           type->target->kind == TYPE_INTEGER
                                     : type_same(value->type, type));
}

static void visit_initializer(const struct visit *visit, struct cursor start,
                              const struct node *value) {
    if (value->kind != N_INITIALIZERS) {
        visit->visitor(visit->context, &start.object, value);
        return;
    }
    if (!is_aggregate(start.object.type)) {
        if (value->kids.count)
            visit_initializer(visit, start, KID(value, 0));
        return;
    }
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(struct cursor));
    g_array_append_val(path, start);
    each_kid (kid, value) {
        if (kid->kind == N_DESIGNATED && !designate(path, kid))
            return;
        const struct node *given = kid->kind == N_DESIGNATED ? LAST_KID(kid) : kid;
        while (is_exhausted(TOP(path)) || !fills(given, element(TOP(path)).object.type)) {
            if (!is_exhausted(TOP(path))) {
                descend(path);
            } else if (path->len > 1) {
                g_array_set_size(path, path->len - 1);
                advance(path);
            } else {
                return;
            }
        }
        visit_initializer(visit, element(TOP(path)), given);
        advance(path);
    }
}

static void visit_arguments(const struct visit *visit, const struct node *call) {
    const struct type *signature = call_signature(call);
    unsigned first = call_callee_index(call) + 1;
    for (unsigned i = 0;
         signature && i < signature->parameters.count && first + i < call->kids.count; i++)
        visit->visitor(visit->context, &(struct destination){.type = signature->parameters.at[i]},
                       KID(call, first + i));
}

void destinations_visit(const struct function *function, const struct node *node,
                        destination_visitor *visitor, void *context) {
    const struct visit visit = {visitor, context};
    struct cursor start = {{.type = node->type}, 0};
    if (node->kind == N_ASSIGN) {
        visitor(context,
                &(struct destination){KID(node, 0)->type, node_coro_kind(KID(node, 0)), NULL},
                KID(node, 1));
    } else if (node->kind == N_DECLARATOR && node->has_value) {
        start.object = (struct destination){node->symbol->type, node->symbol->coro_kind, NULL};
        visit_initializer(&visit, start, LAST_KID(node));
    } else if (node->kind == N_LITERAL && LAST_KID(node)->kind == N_INITIALIZERS) {
        visit_initializer(&visit, start, LAST_KID(node));
    } else if (node->kind == N_RETURN && node->kids.count) {
        visitor(context, &(struct destination){.type = function->type->target}, KID(node, 0));
    } else if (node->kind == N_CALL || node->kind == N_DEFERRED_CALL) {
        visit_arguments(&visit, node);
    }
}

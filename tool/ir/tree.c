#include "ir/tree.h"

#include "ir/unit.h"

struct node *node_new(struct arena *arena, enum node_kind kind, unsigned begin, unsigned end) {
    return arena_make(arena, struct node, .kind = kind, .begin = begin, .end = end);
}

struct node *node_clone(struct arena *arena, const struct node *node) {
    struct node *clone = memcpy(arena_alloc(arena, sizeof *node), node, sizeof *node);
    clone->kids = (node_list){0};
    each_kid (kid, node)
        list_add(arena, clone->kids, kid);
    return clone;
}

int node_compare(const void *a, const void *b) {
    return ORDER((*(struct node *const *)a)->begin, (*(struct node *const *)b)->begin);
}

bool node_holds(const struct node *node, enum node_kind kind) {
    each_kid (kid, node)
        if (node_holds(kid, kind))
            return true;
    return node->kind == kind;
}

struct node *node_bare(const struct node *node) {
    while (node->kind == N_PAREN || node->kind == N_IMPLICIT)
        node = KID(node, 0);
    return (struct node *)node;
}

bool node_is_word(const struct node *node) {
    return node_is(node, IS_WORD);
}

bool node_is_loop(const struct node *node) {
    return node_is(node, IS_LOOP);
}

bool node_is_unevaluated(const struct node *node) {
    return node->kind == N_TYPE_PART && node->evaluation != EVALUATED;
}

bool node_is_place(const struct node *node) {
    switch (node->kind) {
    case N_VARIABLE:
    case N_STATIC:
    case N_DEREFERENCE:
    case N_LITERAL:
        return true;
    case N_MEMBER:
        return node->is_arrow || node_is_place(KID(node, 0));
    case N_SUBSCRIPT: /* of a pointer or a vector */
        return KID(node, 0)->type->kind != TYPE_OTHER || node_is_place(KID(node, 0));
    case N_PAREN:
    case N_COMPONENT:
    case N_SELECTION:
        each_kid (kid, node)
            if (node_is_place(kid))
                return true;
        return false;
    default:
        return false;
    }
}

bool node_is_decay(const struct node *node) {
    return node->kind == N_IMPLICIT && KID(node, 0)->type && KID(node, 0)->type->kind == TYPE_ARRAY;
}

bool node_is_endless(const struct node *loop) {
    if (loop->kind == N_VAGUE_FOR)
        return false;
    const struct node *condition = node_bare(KID(loop, loop->kind == N_WHILE ? 0 : 1));
    return condition->kind == N_NOTHING || (condition->is_true && !condition->may_vary);
}

bool node_is_lent(const struct node *node) {
    node = node_bare(node);
    return node->kind == N_DEFERRED && node->form == DEFERRED_LENT;
}

bool node_is_relay(const struct node *node) {
    if (node->kind != N_YIELD_FROM)
        return false;
    const struct node *operand = node_bare(KID(node, 0));
    return !(operand->kind == N_CALL && operand->coro_kind) && type_is_handle(operand->type, NULL);
}

bool node_is_null(const struct node *node) {
    node = node_bare(node);
    return node->kind == N_CAST ? node_is_null(LAST_KID(node)) : node->is_zero;
}

bool node_mentions(const struct node *node, const struct symbol *symbol) {
    if (node->kind == N_VARIABLE)
        return node->symbol == symbol;
    each_kid (kid, node)
        if (node_mentions(kid, symbol))
            return true;
    return false;
}

const struct node *declarator_model(const struct node *declarator) {
    const struct symbol *symbol = declarator->symbol;
    if (symbol->is_deduced && declarator->has_value)
        return LAST_KID(declarator);
    const struct node *part = declarator->kids.count ? KID(declarator, 0) : NULL;
    bool is_operand = part && part->kind == N_TYPE_PART && part->end <= symbol->at &&
                      KID(part, 0)->kind == N_PAREN && type_same(KID(part, 0)->type, symbol->type);
    return is_operand ? KID(part, 0) : NULL;
}

bool declarator_is_named_early(const struct node *declarator) {
    return declarator->kind == N_DECLARATOR && declarator->hoists && declarator->has_value &&
           node_mentions(LAST_KID(declarator), declarator->symbol);
}

static const struct coro_kind *first_coro_kind(const struct node *node, unsigned from) {
    for (unsigned i = from; i < node->kids.count; i++) {
        const struct coro_kind *coro_kind = node_coro_kind(KID(node, i));
        if (coro_kind)
            return coro_kind;
    }
    return NULL;
}

const struct coro_kind *node_coro_kind(const struct node *node) {
    if (node->kind == N_EXPRESSION || node->kind == N_LABEL)
        return node_coro_kind(LAST_KID(node));
    if (!node->type || !type_leads_to_function(node->type) || type_is_handle(node->type, NULL))
        return NULL;
    if (node->type->coro_kind)
        return node->type->coro_kind;
    switch (node->kind) {
    case N_VARIABLE:
    case N_STATIC:
    case N_FUNCTION:
    case N_MEMBER:
        return node->coro_kind;
    case N_CONDITIONAL:
        return first_coro_kind(node, 1);
    case N_COMMA:
        return node_coro_kind(LAST_KID(node));
    case N_STATEMENT_EXPRESSION:
        return node_coro_kind(LAST_KID(KID(node, 0)));
    case N_ASSIGN:
        return node_coro_kind(KID(node, 0));
    case N_CALL: /* a builtin such as __sync_lock_test_and_set gives what its operand holds */
        return g_str_has_prefix(call_name(node), "__sync_") ||
                       g_str_has_prefix(call_name(node), "__builtin_")
                   ? first_coro_kind(node, 1)
                   : NULL;
    case N_CAST:
    case N_LITERAL:
        return NULL;
    default:
        return first_coro_kind(node, 0);
    }
}

bool node_makes_handle(const struct node *node) {
    return node->kind == N_DEFERRED && node->form != DEFERRED_INLINE;
}

bool node_is_converted(const struct node *node) {
    return node->kind == N_FUNCTION && node->coro_kind && !node->function->coro_kind;
}

unsigned call_callee_index(const struct node *call) {
    return call->has_dest ? 1 : 0;
}

struct node *call_callee(const struct node *call) {
    return KID(call, call_callee_index(call));
}

const struct type *call_signature(const struct node *call) {
    const struct function *function = call_function(call);
    if (function && (function->coro_kind || !call_callee(call)->type))
        return function->type;
    /* An old-style definition names its parameters' types, but takes them promoted. */
    const struct type *seen = type_callee(call_callee(call)->type);
    return function && (!seen || seen->has_prototype) ? function->type : seen;
}

struct type call_actual_signature(struct arena *arena, const struct node *call) {
    const struct type *declared = call_signature(call);
    struct type actual = {.kind = TYPE_FUNCTION, .target = declared->target, .has_prototype = true};
    unsigned first = call_callee_index(call) + 1;
    for (unsigned i = 0; first + i < call->kids.count; i++)
        list_add(arena, actual.parameters,
                 i < declared->parameters.count
                     ? declared->parameters.at[i]
                     : type_unqualified(arena, type_decayed(arena, KID(call, first + i)->type)));
    return actual;
}

struct function *call_function(const struct node *call) {
    const struct node *callee = node_bare(call_callee(call));
    return callee->kind == N_FUNCTION ? callee->function : NULL;
}

const char *name_for_users(struct arena *arena, const char *name) {
    static const char *const behind_macros[] = {"caw__all",
                                                "caw__race",
                                                "caw__wait_for",
                                                "caw__select",
                                                "caw__on",
                                                "caw__offload",
                                                "caw__offload_or_abandon",
                                                "caw__channel_send",
                                                "caw__channel_recv",
                                                NULL};
    return g_strv_contains(behind_macros, name)
               ? arena_format(arena, "caw_%s", name + strlen("caw__"))
               : name;
}

const char *call_name(const struct node *call) {
    const struct node *callee = node_bare(call_callee(call));
    while (callee->kind == N_DEREFERENCE || callee->kind == N_SUBSCRIPT)
        callee = node_bare(KID(callee, 0));
    if (callee->kind == N_FUNCTION)
        return callee->function->name;
    if (callee->kind == N_VARIABLE || callee->kind == N_STATIC)
        return callee->symbol->name;
    return callee->kind == N_MEMBER && callee->member ? callee->member->name : "(pointer)";
}

bool call_has_loans(const struct node *call) {
    if (call->kind == N_CALL || call->kind == N_DEFERRED_CALL)
        each_kid (kid, call)
            if (node_is_lent(kid))
                return true;
    return false;
}

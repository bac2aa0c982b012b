#include "ir/constants.h"

#include "base/token.h"

bool constants_are_declared(const struct source *source, const struct node *declaration) {
    bool found = false;
    for (const struct token *token = token_at(source, declaration->begin);
         token->kind == TOKEN_NAME; token++)
        found |= token_is(source, token, "constexpr");
    return found;
}

static bool is_const_scalar(const struct type *type) {
    return type_is_scalar(type) && (type->qualifiers & QUALIFIER_CONST) &&
           !(type->qualifiers & QUALIFIER_VOLATILE);
}

/* `values` has the initialiser of each variable so far that could be a constant. */
static bool is_constant(GHashTable *values, const struct node *node) {
    switch (node->kind) {
    case N_VARIABLE:
        return node->symbol->is_constexpr || g_hash_table_contains(values, node->symbol);
    case N_STATIC:
        return is_const_scalar(node->type) && node->symbol && node->symbol->is_initialized;
    case N_FUNCTION:
        return !node->coro_kind;
    case N_TYPE_PART:
        return node->evaluation != EVALUATED;
    case N_ADDRESS:
        return node_bare(KID(node, 0))->kind == N_STATIC;
    case N_IMPLICIT:
        if (node_is_decay(node))
            return node_bare(node)->kind == N_STATIC || node_bare(node)->kind == N_CONSTANT;
        break;
    case N_BUILTIN: /* as offsetof is */
        each_kid (kid, node)
            if (kid->kind != N_TYPE_PART && kid->kind != N_CONSTANT)
                return false;
        break;
    case N_CONSTANT:
    case N_SIZEOF:
    case N_PAREN:
    case N_CAST:
    case N_OPERATOR:
    case N_AND:
    case N_OR:
    case N_CONDITIONAL:
    case N_SELECTION:
    case N_INITIALIZERS:
        break;
    default:
        return false;
    }
    each_kid (kid, node)
        if (!is_constant(values, kid))
            return false;
    return true;
}

/* Whether the compiler has to know the value of the operand. */
static bool needs_constant(const struct node *node, const struct node *operand) {
    if (operand->kind == N_TYPE_PART)
        return operand->evaluation == UNEVALUATED && node->kind != N_SIZEOF &&
               node->kind != N_SELECTION;
    return node->kind == N_DECLARATOR &&
           (node->symbol->kind == SYMBOL_STATIC || node->symbol->is_constexpr);
}

static void visit(GHashTable *values, const struct node *node, bool is_needed);

static void mark(GHashTable *values, struct symbol *variable) {
    const struct node *value = g_hash_table_lookup(values, variable);
    if (!value || variable->is_constexpr)
        return;
    while (value->kind == N_INITIALIZERS && value->kids.count)
        value = KID(value, 0);
    variable->is_constexpr = true;
    variable->definition = (struct range){value->begin, value->end};
    visit(values, value, true);
}

static void visit(GHashTable *values, const struct node *node, bool is_needed) {
    /* A variable that is not read has no conversion above it. */
    if (is_needed && node->kind == N_IMPLICIT && node_bare(node)->kind == N_VARIABLE)
        mark(values, node_bare(node)->symbol);
    each_kid (kid, node)
        visit(values, kid, is_needed || needs_constant(node, kid));
    if (node->kind == N_DECLARATOR && node->has_value && node->symbol->kind == SYMBOL_VARIABLE &&
        is_const_scalar(node->symbol->type) && !node->symbol->cleanup_function &&
        !node->symbol->register_name && is_constant(values, LAST_KID(node)))
        g_hash_table_insert(values, node->symbol, LAST_KID(node));
}

void constants_find(const struct function *function) {
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    visit(values, function->body, false);
}

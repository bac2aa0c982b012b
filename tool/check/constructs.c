/* In a function that is rewritten, whatever the passes do not understand is refused. */
#include "check/check.h"

#include "base/token.h"
#include "ir/builtins.h"

struct walk {
    struct unit *unit;
    const struct function *function;
    GHashTable *suspensions; /* by their range */
};

static bool block_suspends_after(const struct node *node) {
    const struct scope *scope = node->scope;
    while (!scope->is_block)
        scope = scope->parent;
    return scope->suspends_until > node->begin;
}

/* It may be a closure, which keeps what it names on the native stack. */
static void check_opaque(const struct walk *walk, const struct node *node,
                         const struct node *user) {
    bool is_only_passed = user->kind == N_CALL && !user->hoists && !user->coro_kind;
    if (walk->function->coro_kind && node->kids.count && !is_only_passed &&
        block_suspends_after(node))
        diag_fix(unit_error(walk->unit, node->begin,
                            "this kind of expression is not supported before a suspension"),
                 "move it into a plain function");
}

/* The final compiler has its own version of such a macro, so we can only lift arguments out. */
static void check_hidden_suspension(const struct walk *walk, const struct node *node,
                                    bool is_in_expression) {
    bool is_repeated =
        node_is_word(node) && node->hoists && node->kind != N_DEFERRED_CALL &&
        node->kind != N_DEFERRED &&
        !g_hash_table_add(walk->suspensions, g_strdup_printf("%u %u", node->begin, node->end));
    bool is_in_statement =
        node->hoists && node_is(node, IS_BLOCK) && node->is_from_macro && !is_in_expression;
    if (is_repeated || is_in_statement)
        diag_fix(unit_error(walk->unit, node->begin,
                            "a suspension cannot be lifted out of this macro or builtin"),
                 "put its value in a variable first");
}

static bool changes_access(const struct source *source, const struct token *open) {
    each_token (token, source, open->begin, token_closer(open)->end)
        if (token_is(source, token, "aligned") || token_is(source, token, "__aligned__") ||
            token_is(source, token, "may_alias") || token_is(source, token, "__may_alias__"))
            return true;
    return false;
}

/* In `T (__attribute__((aligned(1))) *p)` gcc changes T, where clang changes p. */
static void check_inner_attributes(const struct walk *walk, const struct symbol *symbol,
                                   unsigned begin) {
    const struct source *source = walk->unit->source;
    each_token (token, source, begin + 1, symbol->at) {
        bool is_gnu = token_is_attribute(source, token);
        const struct token *open = token + is_gnu;
        bool is_inner = (token[-1].sign == '(' || token[-1].sign == '*') &&
                        (is_gnu ? token_closer(open)[1].begin != symbol->at
                                : token->sign == '[' && token[1].sign == '[');
        if (is_inner && changes_access(source, open))
            diag_fix(unit_error(walk->unit, token->begin,
                                "compilers disagree on what this attribute belongs to"),
                     "put it on a typedef, and declare '%s' with that", symbol->name);
    }
}

/* `user` is the nearest node around it that is more than a conversion or parentheses. */
static void visit(const struct walk *walk, const struct node *node, const struct node *user) {
    if (node->kind == N_UNKNOWN)
        diag_fix(
            unit_error(walk->unit, node->begin, "this kind of statement is not supported here"),
            "move it into a plain function");
    else if (node->kind == N_DECLARATOR && symbol_meets_suspension(node->symbol))
        check_inner_attributes(walk, node->symbol, node->begin);
    else if (node->kind == N_OPAQUE)
        check_opaque(walk, node, user);
    else if (node->kind == N_CALL && walk->function->coro_kind &&
             (builtin_traits(node) & NEEDS_OWN_CALLER))
        diag_fix(
            unit_error(walk->unit, node->begin, "a coroutine cannot use '%s'", call_name(node)),
            "move it into a plain function");
    check_hidden_suspension(walk, node,
                            user->kind == N_STATEMENT_EXPRESSION || user->is_from_macro);
    each_kid (kid, node)
        visit(walk, kid, node_bare(node) == node ? node : user);
}

void check_constructs(struct unit *unit, const struct function *function) {
    if (!function_owns_exits(function))
        return;
    g_autoptr(GHashTable) suspensions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct walk walk = {unit, function, suspensions};
    unsigned after = function->at;
    each (parameter, function->parameters) {
        if (function->coro_kind && after < parameter->at && parameter->at < function->body->begin)
            check_inner_attributes(&walk, parameter, token_at(unit->source, after)[1].begin + 1);
        after = parameter->at;
    }
    visit(&walk, function->body, function->body);
}

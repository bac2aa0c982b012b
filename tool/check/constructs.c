/* In a function that is rewritten, whatever the passes do not understand is refused. */
#include "check/check.h"

#include "ir/builtins.h"

struct walk {
    struct unit *unit;
    const struct function *function;
    GHashTable *suspensions; /* by where they begin */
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
    bool is_only_passed = user->kind == N_CALL && !user->hoists && !user->flavor;
    if (walk->function->flavor && node->kids.count && !is_only_passed && block_suspends_after(node))
        diag_fix(unit_error(walk->unit, node->begin,
                            "this kind of expression is not supported before a suspension"),
                 "move it into a plain function");
}

/* The final compiler has its own version of such a macro, so we can only lift arguments out. */
static void check_hidden_suspension(const struct walk *walk, const struct node *node,
                                    bool is_in_expression) {
    bool is_repeated = node_is_word(node) && node->hoists && node->kind != N_LATER &&
                       node->kind != N_DEFERRED &&
                       !g_hash_table_add(walk->suspensions, GUINT_TO_POINTER(node->begin + 1));
    bool is_in_statement =
        node->hoists && node_is(node, IS_BLOCK) && node->is_from_macro && !is_in_expression;
    if (is_repeated || is_in_statement)
        diag_fix(unit_error(walk->unit, node->begin,
                            "a suspension cannot be lifted out of this macro or builtin"),
                 "put its value in a variable first");
}

/* `user` is the nearest node around it that is more than a conversion or parentheses. */
static void visit(const struct walk *walk, const struct node *node, const struct node *user) {
    if (node->kind == N_UNKNOWN)
        diag_fix(
            unit_error(walk->unit, node->begin, "this kind of statement is not supported here"),
            "move it into a plain function");
    else if (node->kind == N_OPAQUE)
        check_opaque(walk, node, user);
    else if (node->kind == N_CALL && walk->function->flavor &&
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
    g_autoptr(GHashTable) suspensions = g_hash_table_new(NULL, NULL);
    visit(&(struct walk){unit, function, suspensions}, function->body, function->body);
}

/* Reads the lowered tree as a C compiler will: braces open scopes, declarators that stay declare
 * names, and each use, save and restore looks its name up. */
#include "verify/verify.h"

#include "ir/scopes.h"

struct declared {
    const struct symbol *symbol, *hidden;
};

struct walk {
    struct unit *unit;
    const struct plan *plan;
    GHashTable *visible;
    GArray *declared; /* of struct declared */
};

static void declare(const struct walk *walk, const struct symbol *symbol) {
    if (symbol->kind == SYMBOL_TAG || symbol->storage->residence ||
        plan_hoisted_name(walk->plan, symbol))
        return;
    struct declared declared = {symbol, g_hash_table_lookup(walk->visible, symbol->name)};
    g_array_append_val(walk->declared, declared);
    g_hash_table_insert(walk->visible, (char *)symbol->name, (void *)symbol);
}

static void close_scope(const struct walk *walk, unsigned outer) {
    while (walk->declared->len > outer) {
        struct declared last =
            g_array_index(walk->declared, struct declared, walk->declared->len - 1);
        g_hash_table_insert(walk->visible, (char *)last.symbol->name, (void *)last.hidden);
        g_array_set_size(walk->declared, walk->declared->len - 1);
    }
}

static void check_local(const struct walk *walk, const struct symbol *symbol, unsigned at) {
    if (g_hash_table_lookup(walk->visible, symbol->name) != symbol)
        verify_fail(walk->unit, at, "'%s' would be named where it is out of sight", symbol->name);
}

static void check_variable(const struct walk *walk, const struct symbol *symbol,
                           const struct node *node) {
    if (!symbol->extent->scope)
        return; /* a parameter of a prototype */
    if (!symbol->storage->residence)
        check_local(walk, symbol, node->begin);
    else if (!symbol->field || !scope_holds(symbol->extent->scope, node->scope))
        verify_fail(walk->unit, node->begin, "'%s' would be used where the frame does not hold it",
                    symbol->name);
}

static void check_node(const struct walk *walk, const struct node *node) {
    if (node->kind == N_VARIABLE) {
        check_variable(walk, node->symbol, node);
    } else if (node->kind == N_STATIC) {
        const struct symbol *found = g_hash_table_lookup(walk->visible, node->symbol->name);
        if (found && found->kind == SYMBOL_VARIABLE)
            check_local(walk, node->symbol, node->begin);
    } else if (node->kind == N_SUSPEND) {
        each (saved, node->suspension->saved)
            check_local(walk, saved, node->begin);
        if (node->suspension->result)
            check_variable(walk, node->suspension->result, node);
    }
    bool only_leaves = node->kind == N_DECLARATION &&
                       plan_declaration_form(walk->plan, node) == DECLARATION_HOISTED;
    if (node->is_reprinted && !node->is_rewritten && !only_leaves)
        verify_fail(walk->unit, node->begin, "text would be rewritten that a macro may hide");
}

static void visit(const struct walk *walk, const struct node *node) {
    unsigned outer = walk->declared->len;
    bool declares = node->kind == N_DECLARATOR;
    check_node(walk, node);
    each_kid (kid, node) {
        if (declares && node->has_value && kid == LAST_KID(node))
            declare(walk, node->symbol);
        unsigned before = walk->declared->len;
        visit(walk, kid);
        if (node->kind == N_IF && kid != KID(node, 0))
            close_scope(walk, before);
    }
    if (declares && !node->has_value)
        declare(walk, node->symbol);
    if (node_is(node, IS_BLOCK))
        close_scope(walk, outer);
}

void verify_names(struct unit *unit, const struct item *item) {
    if (!item->function)
        return;
    g_autoptr(GHashTable) visible = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) declared = g_array_new(FALSE, FALSE, sizeof(struct declared));
    const struct walk walk = {unit, item->plan, visible, declared};
    each (parameter, item->function->parameters)
        declare(&walk, parameter);
    each (symbol, item->function->bookkeeping)
        declare(&walk, symbol);
    visit(&walk, item->node);
}

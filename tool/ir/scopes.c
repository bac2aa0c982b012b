#include "ir/scopes.h"

#include "ir/landings.h"
#include "ir/pragma.h"

#include <limits.h>

struct hiding {
    struct symbol *symbol, *hidden;
};

struct walk {
    struct arena *arena;
    struct function *function;
    struct scope *scope;
    struct cleanup *pending;
    unsigned defer_level, unevaluated, labels_seen;
    GHashTable *visible;
    LIST(struct hiding) declared;
};

static void visit(struct walk *walk, struct node *node);

static struct scope *block_scope(const struct walk *walk) {
    struct scope *scope = walk->scope;
    while (!scope->is_block)
        scope = scope->parent;
    return scope;
}

static struct extent *extent_of(const struct symbol *symbol) {
    return (struct extent *)symbol->extent;
}

void scopes_add(struct scope *scope, const struct symbol *temporary) {
    extent_of(temporary)->scope = scope;
}

static void declare(struct walk *walk, struct symbol *symbol) {
    extent_of(symbol)->scope = symbol->is_temporary ? walk->scope : block_scope(walk);
    struct symbol *hidden = symbol->kind == SYMBOL_TAG || symbol->is_literal
                                ? NULL
                                : g_hash_table_lookup(walk->visible, symbol->name);
    if (symbol->kind != SYMBOL_TAG && !symbol->is_literal)
        g_hash_table_insert(walk->visible, (char *)symbol->name, symbol);
    list_add(walk->arena, walk->declared, arena_make(walk->arena, struct hiding, symbol, hidden));
}

static struct cleanup *push_cleanup(struct walk *walk, const struct node *node) {
    unsigned depth = walk->pending ? walk->pending->depth + 1 : 1;
    walk->pending = arena_make(walk->arena, struct cleanup, walk->pending, depth, walk->defer_level,
                               node->begin, node->kind, NULL, NULL);
    return walk->pending;
}

static void suspend_until(struct scope *scope, unsigned offset) {
    if (!scope->suspends_until)
        scope->suspends_from = offset;
    scope->suspends_until = MAX(scope->suspends_until, offset);
}

struct entry {
    struct cleanup *pending;
    unsigned declared, labels_seen;
};

static struct entry enter(struct walk *walk, bool is_block) {
    walk->scope = scope_new(walk->arena, walk->scope, is_block);
    return (struct entry){walk->pending, walk->declared.count, walk->labels_seen};
}

static void forget_names(struct walk *walk, unsigned from, unsigned end) {
    while (walk->declared.count > from) {
        struct hiding *hiding = walk->declared.at[--walk->declared.count];
        struct symbol *symbol = hiding->symbol;
        extent_of(symbol)->visible_until = end;
        if (hiding->hidden && symbol->extent->scope->suspends_until)
            extent_of(hiding->hidden)->is_shadowed = true;
        if (symbol->kind != SYMBOL_TAG && !symbol->is_literal)
            g_hash_table_insert(walk->visible, (char *)symbol->name, hiding->hidden);
    }
}

static void leave(struct walk *walk, struct entry entry, const struct node *node) {
    struct scope *scope = walk->scope;
    walk->scope = scope->parent;
    if (scope->suspends_until && walk->scope)
        suspend_until(walk->scope, node->end);
    /* A jump back may reach a suspension that is written earlier. */
    if (scope->suspends_until && (node_is_loop(node) || walk->labels_seen != entry.labels_seen))
        scope->suspends_until = UINT_MAX;
    if (scope->is_block) {
        walk->pending = entry.pending;
        forget_names(walk, entry.declared, node->end);
    }
}

/* The body of an `if` or a loop is a block even with no braces (C11 6.8.4, 6.8.5). */
static void visit_as_block(struct walk *walk, struct node *node) {
    if (node->kind == N_BLOCK) {
        visit(walk, node);
        return;
    }
    struct entry entry = enter(walk, true);
    visit(walk, node);
    leave(walk, entry, node);
}

static bool is_body(const struct node *node, unsigned index) {
    if (node->kind == N_IF)
        return index > 0;
    if (node->kind == N_DO)
        return index == 0;
    return (node_is_loop(node) || node->kind == N_SWITCH) && index == node->kids.count - 1;
}

/* A plain function has no frame, and hoists only to make the generators that it lends. */
static bool is_rearranged(const struct walk *walk, const struct node *node) {
    return node->hoists && walk->function->coro_kind;
}

static void visit_kids(struct walk *walk, struct node *node) {
    for (unsigned i = 0; i < node->kids.count; i++) {
        if (is_body(node, i) && node->kind != N_IF)
            node->loop->pending = walk->pending;
        if (is_body(node, i))
            visit_as_block(walk, KID(node, i));
        else
            visit(walk, KID(node, i));
        /* Lowering may give any part of a condition braces, which a compound literal must outlast.
         */
        if (i == 0 && (node->kind == N_IF || node->kind == N_SWITCH) &&
            is_rearranged(walk, KID(node, 0)))
            suspend_until(walk->scope, KID(node, 0)->end);
    }
}

static void visit_defer(struct walk *walk, struct node *node) {
    walk->defer_level++;
    visit_as_block(walk, KID(node, 0));
    walk->defer_level--;
    node->cleanup = push_cleanup(walk, node);
    if (KID(node, 0)->suspends)
        suspend_until(block_scope(walk), UINT_MAX);
}

static void visit_foreach(struct walk *walk, struct node *node) {
    visit(walk, KID(node, 0));
    if (is_rearranged(walk, KID(node, 0)))
        suspend_until(walk->scope, KID(node, 0)->end);
    node->loop->pending = push_cleanup(walk, node);
    struct entry entry = enter(walk, true);
    visit(walk, KID(node, 1));
    visit_as_block(walk, KID(node, 2));
    leave(walk, entry, node);
}

bool scopes_is_suspension(const struct node *node) {
    return node_is_landing(node) || node->kind == N_AWAIT || node->kind == N_YIELD ||
           node->kind == N_YIELD_FROM || (node->kind == N_FOREACH && node->is_awaited);
}

static void gather_flags(struct walk *walk, struct node *node) {
    node->assigns = node->kind == N_ASSIGN || node->kind == N_UPDATE || node->kind == N_ASM;
    if (node_is_unevaluated(node))
        return;
    each_kid (kid, node) {
        node->suspends |= kid->suspends;
        node->hoists |= kid->hoists;
        node->assigns |= kid->assigns;
    }
    if (walk->unevaluated)
        return;
    node->suspends |= scopes_is_suspension(node);
    node->hoists |= node->suspends || node->kind == N_CATCH || node_is_lent(node);
    /* What comes out of a statement is rearranged, so all of its objects count as made before. */
    if (scopes_is_suspension(node) || node->kind == N_CATCH ||
        (is_rearranged(walk, node) && node_is(node, HAS_TEMPORARIES)))
        suspend_until(walk->scope, node->end);
}

static void visit_inside(struct walk *walk, struct node *node) {
    struct symbol *symbol = node->symbol;
    switch (node->kind) {
    case N_DEFER:
        visit_defer(walk, node);
        break;
    case N_FOREACH:
        visit_foreach(walk, node);
        break;
    case N_DECLARATOR:
        declare(walk, symbol);
        visit_kids(walk, node);
        if (symbol->cleanup_function && function_owns_exits(walk->function))
            node->pending = push_cleanup(walk, node);
        break;
    case N_LITERAL:
        if (symbol) {
            declare(walk, symbol);
            list_add(walk->arena, walk->function->symbols, symbol);
        }
        visit_kids(walk, node);
        break;
    default:
        walk->labels_seen += node->kind == N_LABEL;
        walk->unevaluated += node_is_unevaluated(node);
        visit_kids(walk, node);
        walk->unevaluated -= node_is_unevaluated(node);
    }
}

static void visit(struct walk *walk, struct node *node) {
    bool is_construct = node->kind == N_ATTRIBUTED && node->pragma && node->pragma->is_construct;
    bool is_block = is_construct || node_is(node, IS_BLOCK);
    bool has_temporaries = node_is(node, HAS_TEMPORARIES);
    struct entry entry = {0};
    if (is_block || has_temporaries)
        entry = enter(walk, is_block);
    node->scope = walk->scope;
    node->pending = walk->pending;
    visit_inside(walk, node);
    gather_flags(walk, node);
    if (is_block || has_temporaries)
        leave(walk, entry, node);
}

void scopes_find(struct unit *unit, struct function *function) {
    struct walk walk = {.arena = unit->arena, .function = function};
    walk.visible = g_hash_table_new(g_str_hash, g_str_equal);
    struct entry entry = enter(&walk, true);
    function->scope = walk.scope;
    landings_find(unit->arena, function);
    function->scope->catches = function->catcher != NULL;
    each (parameter, function->parameters)
        declare(&walk, parameter);
    visit(&walk, function->body);
    leave(&walk, entry, function->body);
    g_hash_table_unref(walk.visible);
}

static unsigned number_from(struct scope *scope, unsigned next) {
    scope->first = next++;
    each (child, scope->children)
        next = number_from(child, next);
    scope->last = next - 1;
    return next;
}

void scopes_number(struct scope *root) {
    number_from(root, 0);
}

bool scope_holds(const struct scope *outer, const struct scope *inner) {
    return outer->first <= inner->first && inner->first <= outer->last;
}

/* Warns when a call that runs on its own is lent something that ends before it must. */
#include "check/check.h"

#include "ir/escapes.h"

struct walk {
    struct unit *unit;
    const struct function *function;
    GHashTable *held;    /* the deferred call that each variable was last given */
    GHashTable *touched; /* the last `defer` that names each variable */
    GHashTable *undone;  /* the last `defer` that hands each variable to a function */
};

/* What the call can outlast: anything local, or only what ends before `holder` does. */
struct loan {
    const struct symbol *holder;
    const char *borrower;
};

static const struct node *without_casts(const struct node *node) {
    for (node = node_bare(node); node->kind == N_CAST;)
        node = node_bare(LAST_KID(node));
    return node;
}

static struct symbol *pointed_at(const struct node *value) {
    value = without_casts(value);
    if (value->kind == N_ADDRESS)
        return place_symbol(KID(value, 0));
    if (value->kind == N_OPERATOR && value->type->kind == TYPE_POINTER)
        return pointed_at(KID(value, 0));
    return value->type && value->type->kind == TYPE_ARRAY ? place_symbol(value) : NULL;
}

static struct symbol *resource_in(const struct node *argument) {
    const struct node *value = without_casts(argument);
    struct symbol *object = pointed_at(value);
    return object || value->kind != N_VARIABLE ? object : value->symbol;
}

static void find_undoing(const struct walk *walk, const struct node *node,
                         const struct node *defer) {
    const struct type *signature = node->kind == N_CALL ? call_signature(node) : NULL;
    for (unsigned i = 1; defer && signature && !signature->is_variadic && i < node->kids.count;
         i++) {
        struct symbol *resource = resource_in(KID(node, i));
        if (resource &&
            (KID(node, i)->type->kind == TYPE_POINTER || strstr(call_name(node), "close")))
            g_hash_table_insert(walk->undone, resource, (void *)defer);
    }
    if (defer && node->kind == N_VARIABLE)
        g_hash_table_insert(walk->touched, node->symbol, (void *)defer);
    each_kid (kid, node)
        find_undoing(walk, kid, node->kind == N_DEFER ? node : defer);
}

static void check_lent(const struct walk *walk, const struct node *argument, struct loan loan) {
    struct unit *unit = walk->unit;
    const struct symbol *object = pointed_at(argument), *resource = resource_in(argument);
    if (!resource || !resource->scope || resource == loan.holder)
        return;
    const struct node *defer = g_hash_table_lookup(object ? walk->touched : walk->undone, resource);
    const char *name = resource->is_literal ? "a compound literal"
                                            : arena_format(unit->arena, "'%s'", resource->name);
    struct diagnostic *warning = NULL;
    if (object && (!loan.holder || object->scope->depth > loan.holder->scope->depth)) {
        warning = unit_warning(unit, "dangling-task", argument->begin,
                               "%s is given %s, which may end first", loan.borrower, name);
        diag_note(warning, unit->source, object->at, "it is declared here");
    } else if (defer && loan.holder && defer->begin > loan.holder->at &&
               defer->begin < loan.holder->visible_until) {
        warning = unit_warning(unit, "dangling-task", argument->begin,
                               "%s is given %s, whose 'defer' may run first", loan.borrower, name);
        diag_note(warning, unit->source, defer->begin, "the 'defer' is here");
    }
    diag_fix(warning, loan.holder
                          ? "declare it, and its 'defer', before the group"
                          : "pass it by value or on the heap, or use a group of this block");
}

static const struct node *deferred_in(const struct walk *walk, const struct node *value) {
    value = without_casts(value);
    if (value->kind == N_DEFERRED)
        return value;
    if (value->kind == N_VARIABLE)
        return g_hash_table_lookup(walk->held, value->symbol);
    for (unsigned i = 1; value->kind == N_CALL && i < value->kids.count; i++)
        if (without_casts(KID(value, i))->kind == N_DEFERRED)
            return without_casts(KID(value, i));
    return NULL;
}

static void check_deferred(const struct walk *walk, const struct node *deferred, struct loan loan,
                           bool keeps_dest) {
    each_kid (call, deferred)
        for (unsigned i = 0; call->kind == N_LATER && i < call->kids.count; i++) {
            const struct node *argument = without_casts(KID(call, i));
            if (argument->kind == N_DEFERRED)
                check_deferred(walk, argument, loan, true);
            else if (i > call_callee_index(call) || (i < call_callee_index(call) && keeps_dest))
                check_lent(walk, argument, loan);
        }
}

static void check_call(const struct walk *walk, const struct node *call) {
    const struct function *callee = call_function(call);
    if (!callee || (!callee->holds_call && !callee->detaches_call) || call->kids.count < 2)
        return;
    struct loan loan = {NULL, "a detached task"};
    if (callee->holds_call)
        loan = (struct loan){pointed_at(KID(call, 1)), "a group's child"};
    for (unsigned i = 1; i < call->kids.count; i++) {
        const struct node *deferred = deferred_in(walk, KID(call, i));
        if (deferred)
            check_deferred(walk, deferred, loan, callee->holds_call);
    }
}

static void visit(const struct walk *walk, const struct node *node) {
    if (node_is_unevaluated(node))
        return;
    each_kid (kid, node)
        visit(walk, kid);
    struct symbol *assigned = node->kind == N_DECLARATOR && node->has_value ? node->symbol : NULL;
    if (node->kind == N_ASSIGN && node_bare(KID(node, 0))->kind == N_VARIABLE)
        assigned = node_bare(KID(node, 0))->symbol;
    if (assigned)
        g_hash_table_insert(walk->held, assigned, (void *)deferred_in(walk, LAST_KID(node)));
    if (node->kind == N_CALL)
        check_call(walk, node);
}

void check_borrows(struct unit *unit, const struct function *function) {
    g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) undone = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
    const struct walk walk = {unit, function, held, touched, undone};
    find_undoing(&walk, function->body, NULL);
    visit(&walk, function->body);
}

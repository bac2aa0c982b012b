/* In `f(count(1))` the handle ends with the call of f. These checks find an f that keeps it longer,
 * and the few places where making the generators first would change what C says. */
#include "check/check.h"

#include "ir/usage.h"

struct walk {
    struct unit *unit;
    const struct function *function;
    GHashTable *surveyed; /* functions */
    GHashTable *stores;   /* for a parameter, the node that keeps its value */
};

/* Notes each parameter whose value is a part of `value`, or is given to a deferred call there. */
static void note_kept(const struct walk *walk, const struct node *value, const struct node *store) {
    if (value->kind == N_VARIABLE && value->symbol->is_parameter &&
        !value->symbol->usage->is_modified && !g_hash_table_contains(walk->stores, value->symbol))
        g_hash_table_insert(walk->stores, value->symbol, (void *)store);
    bool is_deferred = node_makes_handle(value) || value->kind == N_DEFERRED_CALL;
    bool passes_on = is_deferred || value->kind == N_IMPLICIT || value->kind == N_PAREN ||
                     value->kind == N_CAST || value->kind == N_CONDITIONAL ||
                     value->kind == N_LITERAL || value->kind == N_INITIALIZERS ||
                     value->kind == N_DESIGNATED;
    if (!passes_on || (!is_deferred && value->type && value->type->kind == TYPE_INTEGER))
        return;
    for (unsigned i = value->kind == N_CONDITIONAL; i < value->kids.count; i++)
        note_kept(walk, KID(value, i), store);
}

static void find_stores(const struct walk *walk, const struct node *node) {
    const struct function *callee = node->kind == N_CALL ? call_function(node) : NULL;
    if (node_is_unevaluated(node))
        return;
    if ((node->kind == N_RETURN && node->kids.count) ||
        (node->kind == N_ASSIGN && !place_symbol(KID(node, 0))))
        note_kept(walk, LAST_KID(node), node);
    each_kid (kid, node) {
        if (callee && callee->detaches_call)
            note_kept(walk, kid, node);
        find_stores(walk, kid);
    }
}

static const struct node *store_of(const struct walk *walk, struct function *callee,
                                   unsigned index) {
    if (!callee || !callee->body || index >= callee->parameters.count)
        return NULL;
    if (g_hash_table_add(walk->surveyed, callee))
        find_stores(walk, callee->body);
    return g_hash_table_lookup(walk->stores, callee->parameters.at[index]);
}

static void check_loan(const struct walk *walk, const struct node *call, unsigned index) {
    struct unit *unit = walk->unit;
    const struct node *store =
        store_of(walk, call_function(call), index - call_callee_index(call) - 1);
    unsigned at = KID(call, index)->begin;
    struct diagnostic *report = NULL;
    if (store && store->kind == N_RETURN)
        report = unit_error(unit, at, "this generator ends with the call of '%s', which returns it",
                            call_name(call));
    else if (store || type_is_coroutine(call->type) ||
             type_points_at(call->type, "struct caw_task"))
        report = unit_warning(unit, WARNING_DANGLING_TASK, at,
                              "this generator ends with the call of '%s', which may keep it longer",
                              call_name(call));
    if (store)
        diag_note(report, unit->source, store->begin, "its handle leaves here");
    diag_fix(report, "make it with caw_new, and close it when nothing uses it any more");
}

static bool is_branch(const struct node *node) {
    return node->kind == N_AND || node->kind == N_OR || node->kind == N_CONDITIONAL ||
           node->kind == N_ELVIS || node->kind == N_SELECTION;
}

/* A branch that lends becomes a block, and only a coroutine has a frame in which a compound literal
 * could outlast that. One that is just an argument of the borrower has no need to. */
static void check_address(const struct walk *walk, const struct node *address) {
    const struct node *literal = place_outermost(KID(address, 0));
    if (!walk->function->coro_kind && literal->kind == N_LITERAL && !literal->is_extended)
        diag_fix(unit_error(walk->unit, literal->begin,
                            "this compound literal would not outlast a branch that passes a "
                            "generator"),
                 "declare a variable for it in front");
}

static void visit(const struct walk *walk, const struct node *node, bool is_in_branch) {
    if (node_is_unevaluated(node))
        return;
    if (is_in_branch && (node->kind == N_ADDRESS || node_is_decay(node)))
        check_address(walk, node);
    bool gives_no_address =
        node->kind == N_CALL && node->type->kind != TYPE_POINTER && node->type->kind != TYPE_RECORD;
    if (node->kind == N_BLOCK || (gives_no_address && call_has_loans(node)))
        is_in_branch = false;
    bool branches = false;
    for (unsigned i = 1; is_branch(node) && i < node->kids.count; i++)
        branches |= KID(node, i)->hoists;
    for (unsigned i = 0; i < node->kids.count; i++) {
        if ((node->kind == N_CALL || node->kind == N_DEFERRED_CALL) && node_is_lent(KID(node, i)))
            check_loan(walk, node, i);
        visit(walk, KID(node, i), is_in_branch || (branches && i > 0));
    }
}

void check_loans(struct unit *unit) {
    g_autoptr(GHashTable) surveyed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) stores = g_hash_table_new(NULL, NULL);
    each (function, unit->functions)
        if (function->body && function->has_words)
            visit(&(struct walk){unit, function, surveyed, stores}, function->body, false);
}

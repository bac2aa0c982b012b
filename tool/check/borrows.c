/* Warns when a call that runs on its own is lent something that ends before it must. */
#include "check/check.h"

#include "ir/usage.h"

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
    const char *borrower, *fix;
    const struct node *store;   /* the assignment that keeps its handle in `holder`, if any */
    const struct symbol *relay; /* a variable that had the handle before that */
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

/* A number, such as a descriptor, counts as given up only by a function named like `close`. */
static bool may_release(const struct node *call, const struct node *argument) {
    return argument->type->kind == TYPE_POINTER || strstr(call_name(call), "close");
}

static void find_undoing(const struct walk *walk, const struct node *node,
                         const struct node *defer) {
    const struct type *signature = node->kind == N_CALL ? call_signature(node) : NULL;
    for (unsigned i = 1; defer && signature && !signature->is_variadic && i < node->kids.count;
         i++) {
        struct symbol *resource = resource_in(KID(node, i));
        if (resource && may_release(node, KID(node, i)))
            g_hash_table_insert(walk->undone, resource, (void *)defer);
    }
    if (defer && node->kind == N_VARIABLE)
        g_hash_table_insert(walk->touched, node->symbol, (void *)defer);
    each_kid (kid, node)
        find_undoing(walk, kid, node->kind == N_DEFER ? node : defer);
}

/* Whether the handle is handed to something that may finish the call while `object` lasts. */
static bool may_finish(const struct node *node, const struct symbol *object, struct loan loan,
                       bool is_deferred) {
    if (node == loan.store || node->end <= object->at ||
        node->begin >= object->extent->visible_until)
        return false;
    bool follows = is_deferred || node->begin >= loan.store->end;
    bool hands_on = node->kind == N_CALL || node->kind == N_DEFERRED_CALL ||
                    node->kind == N_FOREACH || node->kind == N_DECLARATOR || node->kind == N_ASSIGN;
    if (follows && hands_on &&
        (node_mentions(node, loan.holder) || (loan.relay && node_mentions(node, loan.relay))))
        return true;
    /* A task needs no help to finish. */
    if (follows && node->suspends && type_points_at(KID(loan.store, 0)->type, "struct caw_task"))
        return true;
    each_kid (kid, node)
        if (may_finish(kid, object, loan, is_deferred || node->kind == N_DEFER))
            return true;
    return false;
}

static bool outlasts(const struct walk *walk, struct loan loan, const struct symbol *object) {
    if (!loan.store)
        return !loan.holder || object->extent->scope->depth > loan.holder->extent->scope->depth;
    return object->extent->visible_until < loan.holder->extent->visible_until &&
           !may_finish(walk->function->body, object, loan, false);
}

static void check_lent(const struct walk *walk, const struct node *argument, struct loan loan) {
    struct unit *unit = walk->unit;
    const struct symbol *object = pointed_at(argument), *resource = resource_in(argument);
    if (!resource || !resource->extent->scope || resource == loan.holder)
        return;
    const struct node *defer = g_hash_table_lookup(object ? walk->touched : walk->undone, resource);
    const char *name = resource->is_literal ? "a compound literal"
                                            : arena_format(unit->arena, "'%s'", resource->name);
    struct diagnostic *warning = NULL;
    if (object && outlasts(walk, loan, object)) {
        warning = unit_warning(unit, WARNING_DANGLING_TASK, argument->begin,
                               "%s is given %s, which may end first", loan.borrower, name);
        diag_note(warning, unit->source, object->at, "it is declared here");
    } else if (defer && loan.holder && !loan.store && defer->begin > loan.holder->at &&
               defer->begin < loan.holder->extent->visible_until) {
        warning = unit_warning(unit, WARNING_DANGLING_TASK, argument->begin,
                               "%s is given %s, whose 'defer' may run first", loan.borrower, name);
        diag_note(warning, unit->source, defer->begin, "the 'defer' is here");
    }
    diag_fix(warning, "%s", loan.fix);
}

static const struct node *deferred_in(const struct walk *walk, const struct node *value) {
    value = without_casts(value);
    if (node_makes_handle(value))
        return value;
    if (value->kind == N_VARIABLE)
        return g_hash_table_lookup(walk->held, value->symbol);
    for (unsigned i = 1; value->kind == N_CALL && i < value->kids.count; i++)
        if (node_makes_handle(without_casts(KID(value, i))))
            return without_casts(KID(value, i));
    return NULL;
}

static void check_deferred(const struct walk *walk, const struct node *deferred, struct loan loan,
                           bool keeps_dest) {
    each_kid (call, deferred)
        for (unsigned i = 0; call->kind == N_DEFERRED_CALL && i < call->kids.count; i++) {
            const struct node *argument = without_casts(KID(call, i));
            if (node_makes_handle(argument))
                check_deferred(walk, argument, loan, true);
            else if (i > call_callee_index(call) || (i < call_callee_index(call) && keeps_dest))
                check_lent(walk, argument, loan);
        }
}

static void check_call(const struct walk *walk, const struct node *call) {
    const struct function *callee = call_function(call);
    if (!callee || (!callee->holds_call && !callee->detaches_call) || call->kids.count < 2)
        return;
    struct loan loan = {.borrower = "a detached task",
                        .fix = "pass it by value or on the heap, or use a group of this block"};
    if (callee->holds_call)
        loan = (struct loan){pointed_at(KID(call, 1)), "a group's child",
                             .fix = "declare it, and its 'defer', before the group"};
    bool abandons = g_str_equal(callee->name, "caw__offload_or_abandon");
    if (abandons)
        loan = (struct loan){.borrower = "a call that may be abandoned",
                             .fix = "keep it on the heap, and free it in the cleanup"};
    for (unsigned i = 1; i < call->kids.count; i++) {
        const struct node *deferred = deferred_in(walk, KID(call, i));
        if (deferred)
            check_deferred(walk, deferred, loan, callee->holds_call || abandons);
    }
}

/* The variable through which `place` is reached, as `jobs` in `jobs->all[i]`; or NULL. */
static const struct symbol *root_of(const struct node *place) {
    place = node_bare(place);
    if (place->kind == N_SUBSCRIPT || place->kind == N_MEMBER || place->kind == N_DEREFERENCE)
        return root_of(KID(place, 0));
    return place->kind == N_VARIABLE ? place->symbol : NULL;
}

/* jobs[i] = caw_new(f(local)), where `jobs` is declared outside the block of `local`. */
static void check_store(const struct walk *walk, const struct node *store) {
    const struct node *value = without_casts(KID(store, 1)), *deferred = deferred_in(walk, value);
    const struct type *type = KID(store, 0)->type;
    bool is_handle = node_makes_handle(value) || type_is_coroutine(type) ||
                     type_points_at(type, "struct caw_task");
    struct loan loan = {root_of(KID(store, 0)), "a call that is kept for later",
                        "pass it by value, or declare one for each call beside the handle", store,
                        value->kind == N_VARIABLE ? value->symbol : NULL};
    if (deferred && is_handle && loan.holder)
        check_deferred(walk, deferred, loan, true);
}

/* Nothing can join a task whose handle is dropped, and unlike a detached one it writes its dest. */
static void check_dropped(const struct walk *walk, const struct node *value) {
    const struct node *call = without_casts(value), *deferred = deferred_in(walk, call);
    if (call->kind == N_CALL && deferred && g_str_has_prefix(call_name(call), "caw__spawn"))
        check_deferred(
            walk, deferred,
            (struct loan){.borrower = "a task that is never joined",
                          .fix = "keep its handle for caw_join, or use a group of this block"},
            true);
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
    if (node->kind == N_EXPRESSION)
        check_dropped(walk, KID(node, 0));
    if (node->kind == N_ASSIGN)
        check_store(walk, node);
}

void check_borrows(struct unit *unit, const struct function *function) {
    g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) undone = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
    const struct walk walk = {unit, function, held, touched, undone};
    find_undoing(&walk, function->body, NULL);
    visit(&walk, function->body);
}

/* The warning about a `defer` that a longjmp skips. */
#include "check/check.h"

#include "ir/builtins.h"
#include "ir/machine.h"

struct walk {
    struct unit *unit;
    GHashTable *jumpers;        /* by function: whether a longjmp evidently leaves it */
    GHashTable *reported;       /* a set of cleanups */
    const struct cleanup *kept; /* what was pending at the latest setjmp */
};

/* The functions above this one have been lowered. */
static const struct function *callee_of(const struct node *node) {
    if (node->kind == N_SUSPEND)
        return node->suspension->kind == SUSPEND_YIELD ? NULL : call_function(node);
    return node->kind == N_CALL ? call_function(node) : NULL;
}

static bool calls_setjmp(const struct node *node) {
    each_kid (kid, node)
        if (calls_setjmp(kid))
            return true;
    return callee_of(node) && builtin_traits(node) & RETURNS_TWICE;
}

static bool holds_jump(const struct walk *walk, const struct node *node);

static bool jumps(const struct walk *walk, const struct node *call) {
    const struct function *callee = callee_of(call);
    if (!callee || !callee->body)
        return callee && builtin_traits(call) & JUMPS;
    if (!g_hash_table_contains(walk->jumpers, callee)) {
        g_hash_table_insert(walk->jumpers, (void *)callee, NULL);
        if (!calls_setjmp(callee->body) && holds_jump(walk, callee->body))
            g_hash_table_insert(walk->jumpers, (void *)callee, (void *)callee);
    }
    return g_hash_table_lookup(walk->jumpers, callee);
}

static bool holds_jump(const struct walk *walk, const struct node *node) {
    each_kid (kid, node)
        if (!node_is_unevaluated(kid) && holds_jump(walk, kid))
            return true;
    return jumps(walk, node);
}

static const struct cleanup *skipped_defer(const struct walk *walk, const struct node *call) {
    for (const struct cleanup *cleanup = call->pending; cleanup; cleanup = cleanup->outer) {
        for (const struct cleanup *kept = walk->kept; kept; kept = kept->outer)
            if (kept == cleanup)
                return NULL;
        if (cleanup->origin == N_DEFER)
            return cleanup;
    }
    return NULL;
}

static void visit(struct walk *walk, const struct node *node) {
    if (node_is_unevaluated(node))
        return;
    each_kid (kid, node)
        visit(walk, kid);
    if (node->kind != N_CALL)
        return;
    if (builtin_traits(node) & RETURNS_TWICE)
        walk->kept = node->pending;
    const struct cleanup *skipped = skipped_defer(walk, node);
    if (!skipped || !jumps(walk, node) || !g_hash_table_add(walk->reported, (void *)skipped))
        return;
    struct diagnostic *warning =
        builtin_traits(node) & JUMPS
            ? unit_warning(walk->unit, WARNING_SKIPPED_DEFER, node->begin,
                           "this 'longjmp' skips a 'defer'")
            : unit_warning(walk->unit, WARNING_SKIPPED_DEFER, node->begin,
                           "a 'longjmp' in '%s' would skip a 'defer'", call_name(node));
    diag_note(warning, walk->unit->source, skipped->at, "this would not run");
    diag_fix(warning, "return an error instead, or put a 'setjmp' after the 'defer'");
}

void check_longjmps(struct unit *unit, const struct function *function) {
    g_autoptr(GHashTable) jumpers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
    visit(&(struct walk){unit, jumpers, reported, NULL}, function->body);
}

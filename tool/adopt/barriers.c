/* Each rule here foresees a refusal of the checks, which would have the last word on a coroutine.
 */
#include "adopt/barriers.h"

#include "ir/builtins.h"

static bool is_list(const struct node *node) {
    node = node_bare(node);
    return node->kind == N_VARIABLE && node->symbol->type->is_va_list;
}

static bool has_lists(const struct function *function) {
    each (symbol, function->symbols)
        if (symbol->type && symbol->type->is_va_list)
            return true;
    return function->type->is_variadic;
}

/* Ending a list does not read it. With `but_addresses`, a use that hands out its address is left
 * out.
 */
static unsigned count_uses(const struct node *node, bool but_addresses) {
    if ((node->kind == N_TYPE_PART && node->evaluation == UNEVALUATED) ||
        (node->kind == N_CALL && builtin_traits(node) & ENDS_LIST) ||
        (node->kind == N_ADDRESS && but_addresses))
        return 0;
    unsigned count = node->kind == N_VARIABLE && is_list(node);
    each_kid (kid, node)
        count += count_uses(kid, but_addresses);
    return count;
}

/* See check/arguments.c. */
static bool loses_list(const struct node *node, const struct node *user) {
    if (node->kind == N_CALL && builtin_traits(node) & (STARTS_LIST | COPIES_LIST))
        return !is_list(KID(node, 1));
    if (node->kind == N_ADDRESS && is_list(KID(node, 0)))
        return user->kind != N_CALL && user->kind != N_DEREFERENCE;
    if (node->kind == N_DEFER)
        return count_uses(node, false);
    return node->kind == N_VARIABLE && is_list(node) && user->kind != N_CALL &&
           user->kind != N_DEFERRED_CALL && user->kind != N_BUILTIN && user->kind != N_ADDRESS &&
           user->kind != N_EXPRESSION && !(user->kind == N_CAST && user->type->kind == TYPE_VOID);
}

static const char *obstacle_in_call(struct arena *arena, const struct node *call, bool has_list) {
    const char *name = call_function(call) ? call_name(call) : "";
    unsigned traits = builtin_traits(call);
    if (g_str_equal(name, "caw_run_coro"))
        return "it runs a loop of its own";
    if (g_str_has_prefix(name, "__pthread_register_cancel"))
        return "it calls pthread_cleanup_push";
    bool is_tied = traits & NEEDS_OWN_CALLER ||
                   (traits & RETURNS_TWICE && (has_list || !(traits & FILLS_JUMP_BUFFER)));
    return is_tied ? arena_format(arena, "it calls %s", name) : NULL;
}

static const char *obstacle_in(struct arena *arena, const struct node *node,
                               const struct node *user, bool has_list) {
    if (node_is_unevaluated(node))
        return NULL;
    if (has_list && loses_list(node, user))
        return "it keeps a va_list where that cannot be followed";
    const char *found = node->kind == N_CALL ? obstacle_in_call(arena, node, has_list) : NULL;
    each_kid (kid, node)
        if (!found)
            found = obstacle_in(arena, kid, node_bare(node) == node ? node : user, has_list);
    return found;
}

const char *barriers_obstacle(const struct unit *unit, const struct function *function) {
    if (function->coro_kind && !function->coro_kind->is_async)
        return "it is a generator that is not async";
    if (function->is_cleanup)
        return "it is the cleanup of a variable";
    const struct attribute *attribute = attributes_find(&function->attributes, ROLE_NOT_COROUTINE);
    if (attribute)
        return arena_format(unit->arena, "it has the attribute '%s'", attribute->name);
    each (parameter, function->parameters)
        if (parameter != function->variable_arguments && parameter->type->kind == TYPE_POINTER &&
            parameter->type->target->is_va_list)
            return "it takes a pointer to a va_list";
    return obstacle_in(unit->arena, function->body, function->body, has_lists(function));
}

/* A walk from the end to the start, which is repeated until it learns nothing new. */
struct walk {
    GHashTable *calls;
    GHashTable *needed; /* the places where a jump lands and a list is needed */
};

/* Each place is known by the address of a field that nothing has set yet. */
#define EXIT(loop) (&(loop)->exit)
#define AGAIN(loop) (&(loop)->again)
#define CASES(loop) (&(loop)->head)

static bool land(const struct walk *walk, const void *place, bool is_needed) {
    if (is_needed)
        g_hash_table_add(walk->needed, (void *)place);
    return g_hash_table_contains(walk->needed, place);
}

static void mark_calls(const struct walk *walk, const struct node *node, unsigned uses,
                       bool is_needed) {
    is_needed |= node_is(node, IS_JUMP | IS_LOOP);
    if (node->kind == N_CALL && (is_needed || count_uses(node, true) < uses))
        g_hash_table_add(walk->calls, (void *)node);
    each_kid (kid, node)
        mark_calls(walk, kid, uses, is_needed);
}

static bool jumps(const struct node *node) {
    each_kid (kid, node)
        if (jumps(kid))
            return true;
    return node_is(node, IS_JUMP) || node->kind == N_LABEL || node->is_asm_goto;
}

/* The order within an expression is not relied on, and neither is where a jump in it leads. */
static bool before_expression(const struct walk *walk, const struct node *node, bool after) {
    unsigned uses = count_uses(node, false);
    after |= jumps(node) || node->kind == N_DEFER;
    mark_calls(walk, node, uses, after);
    return after || uses;
}

static bool before(const struct walk *walk, const struct node *node, bool after);

/* A macro can hide which part of a head is which, so each may run at any turn. */
static bool before_loop(const struct walk *walk, const struct node *loop, bool after) {
    const struct node *body = loop->kind == N_DO ? KID(loop, 0) : LAST_KID(loop);
    land(walk, EXIT(loop->loop), after);
    bool is_needed = land(walk, AGAIN(loop->loop), after);
    bool at_head = before(walk, body, is_needed);
    each_kid (kid, loop)
        if (kid != body)
            at_head |= before_expression(walk, kid, is_needed);
    return land(walk, AGAIN(loop->loop), at_head);
}

static bool before(const struct walk *walk, const struct node *node, bool after) {
    if (node_is_loop(node))
        return before_loop(walk, node, after);
    switch (node->kind) {
    case N_BLOCK:
    case N_DECLARATION:
    case N_ATTRIBUTED:
        for (unsigned i = node->kids.count; i-- > 0;)
            after = before(walk, KID(node, i), after);
        return after;
    case N_IF: {
        bool otherwise = node->kids.count > 2 ? before(walk, KID(node, 2), after) : after;
        return before(walk, KID(node, 0), before(walk, KID(node, 1), after) || otherwise);
    }
    case N_SWITCH:
        before(walk, KID(node, 1), land(walk, EXIT(node->loop), after));
        return before(walk, KID(node, 0), land(walk, CASES(node->loop), after));
    case N_CASE:
        after = before(walk, LAST_KID(node), after);
        land(walk, CASES(node->loop), after);
        return after;
    case N_LABEL:
        return land(walk, node->label, before(walk, LAST_KID(node), after));
    case N_GOTO:
        return land(walk, node->label, false);
    case N_BREAK:
    case N_CONTINUE:
        return !node->loop ||
               land(walk, node->kind == N_BREAK ? (void *)EXIT(node->loop) : AGAIN(node->loop),
                    false);
    case N_RETURN:
        return node->kids.count && before(walk, KID(node, 0), false);
    default:
        return before_expression(walk, node, after);
    }
}

GHashTable *barriers_of_lists(const struct function *function) {
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    const struct walk walk = {g_hash_table_new(NULL, NULL), needed};
    if (!has_lists(function) || !count_uses(function->body, false))
        return walk.calls;
    unsigned known = 0;
    do {
        known = g_hash_table_size(needed);
        before(&walk, function->body, false);
    } while (known != g_hash_table_size(needed));
    return walk.calls;
}

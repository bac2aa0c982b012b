#include "ir/embeddings.h"

/* Each arm adds to the frame, whether or not it is ever reached. */
enum { LARGEST_ARM = 8192 };

static void mark_call(const struct node *call) {
    static const char *const combinators[] = {"caw__all",      "caw__race", "caw__select",
                                              "caw__wait_for", "caw__on",   NULL};
    if ((call->kind != N_CALL && call->kind != N_DEFERRED_CALL) || !call_function(call) ||
        !g_strv_contains(combinators, call_name(call)))
        return;
    struct node *calls = node_bare(LAST_KID(call));
    if (calls->kind != N_DEFERRED || (calls->form != DEFERRED_NEW && calls->form != DEFERRED_LIST))
        return;
    calls->is_awaited = true;
    calls->is_selection = g_str_equal(call_name(call), "caw__select");
    each_kid (inner, calls)
        mark_call(inner);
}

static void mark(const struct node *node) {
    if (node->kind == N_AWAIT)
        mark_call(node_bare(KID(node, 0)));
    each_kid (kid, node)
        mark(kid);
}

void embeddings_mark(const struct item *item) {
    if (item->node && item->function && item->function->coro_kind)
        mark(item->node);
}

bool node_is_embedding(const struct node *node) {
    return node->kind == N_DEFERRED && node->is_awaited;
}

static bool has_visible_wait(const struct function *caller, const struct function *callee) {
    return callee && callee->wait_order && callee->wait_order < caller->item->order;
}

/* The async definition of a user's awaitable may do more than await it. */
static bool is_primitive(const struct unit *unit, const struct function *caller,
                         const struct function *callee) {
    return has_visible_wait(caller, callee) && !callee->item &&
           (unit->no_heap || g_str_has_prefix(callee->name, "caw_"));
}

bool call_is_selectable(const struct unit *unit, const struct function *caller,
                        const struct node *deferred_call) {
    const struct function *callee = call_function(deferred_call);
    return deferred_call->coro_kind && has_visible_wait(caller, callee) &&
           g_hash_table_contains(unit->global_names,
                                 arena_format(unit->arena, "%s_co_selectable", callee->name));
}

/* Lowering leaves a generator that is lent as one that is owned. */
static bool borrows(const struct node *deferred_call) {
    each_kid (kid, deferred_call)
        if (node_bare(kid)->is_owned)
            return true;
    return call_has_loans(deferred_call);
}

struct placement placement_for_embedding(const struct unit *unit, const struct function *caller,
                                         const struct node *calls,
                                         const struct node *deferred_call) {
    const struct function *callee = call_function(deferred_call);
    if (calls->is_selection)
        return (struct placement){LINK_WAIT, HEAP_NOT_NEEDED};
    if (!deferred_call->coro_kind || deferred_call->coro_kind->is_generator ||
        borrows(deferred_call))
        return (struct placement){LINK_MADE, HEAP_DEFERRED};
    if (is_primitive(unit, caller, callee))
        return (struct placement){LINK_WAIT, HEAP_NOT_NEEDED};
    struct placement placement = placement_for_iteration(caller, callee);
    if (placement.linkage == LINK_EMBEDDED && !unit->no_heap &&
        callee->machine->rough_size > LARGEST_ARM)
        return (struct placement){LINK_MADE, HEAP_LARGE_FOR_ARM};
    return placement;
}

const char *embedding_name(struct arena *arena, const struct function *caller,
                           const struct function *wait) {
    return arena_format(arena, "%s_co_%s", caller->name, wait->name);
}

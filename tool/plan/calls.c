/* The entry points that each item calls, and from those, the ones that each coroutine gets. A
 * static coroutine gets only what its file uses. */
#include "plan/planner.h"

#include "ir/usage.h"

/* Whether the entry point works on a frame that its caller holds. */
static bool needs_frame(const struct planner *planner, const struct function *function,
                        enum entry entry) {
    return entry != ENTRY_MAKE && entry != ENTRY_CALL && entry != ENTRY_INLINE &&
           planner->function && frame_can_precede(planner->function, function);
}

/* The function as a prototype above its last declaration has to spell it. */
static const struct function *as_first_declared(struct planner *planner,
                                                const struct function *function) {
    if (!function->first_type || function->first_type == function->type)
        return function;
    struct function *first =
        memcpy(arena_alloc(planner->arena, sizeof *first), function, sizeof *first);
    first->type = function->first_type;
    return first;
}

static void use_entry(struct planner *planner, const struct function *function, enum entry entry) {
    if (!g_hash_table_add(planner->entry_names,
                          (char *)entry_name(planner->arena, function, entry)))
        return;
    /* One with no definition here is placed only if its generated header declares that. */
    bool is_declared =
        function->item ? function->item->order < planner->item->order : entry == ENTRY_PLACE;
    if (needs_frame(planner, function, entry)) {
        list_add(planner->arena, planner->plan->held, function);
        is_declared = true;
    }
    const struct function *first = is_declared ? NULL : as_first_declared(planner, function);
    list_add(planner->arena, planner->plan->entry_uses,
             arena_make(planner->arena, struct entry_use, function, entry, first));
    if (first)
        names_need_signature(planner, first->type, first->coro_kind);
}

static void count_use(const struct function *function, enum coroutine_use use) {
    ((struct function *)function)->uses[use]++;
}

static void add_adapter(struct planner *planner, const struct node *deferred_call,
                        const char *purpose) {
    struct plan *plan = planner->plan;
    if (g_hash_table_contains(plan->adapter_names, deferred_call))
        return;
    list_add(planner->arena, plan->adapted, deferred_call);
    g_hash_table_insert(plan->adapter_names, (void *)deferred_call,
                        arena_format(planner->arena, "%s_co_%s%u",
                                     planner->function ? planner->function->name : "caw", purpose,
                                     plan->adapted.count));
    names_need_signature(planner, call_signature(deferred_call), NULL);
    if (deferred_call->has_dest)
        names_need_type(planner, KID(deferred_call, 0)->type);
}

bool plan_dest_is_packed(const struct node *deferred_call) {
    return deferred_call->has_dest && KID(deferred_call, 0)->kind == N_ADDRESS &&
           place_is_packed(KID(KID(deferred_call, 0), 0));
}

bool plan_converts_result(const struct node *deferred_call) {
    const struct type *dest = deferred_call->has_dest ? KID(deferred_call, 0)->type->target : NULL;
    return dest && (dest->qualifiers || plan_dest_is_packed(deferred_call) ||
                    !type_same(dest, call_signature(deferred_call)->target));
}

static void plan_maker(struct planner *planner, const struct node *call) {
    if (!call_function(call)) {
        names_need_signature(planner, call_signature(call), NULL);
        return;
    }
    use_entry(planner, call_function(call), entry_of_pointer(call_signature(call)));
    count_use(call_function(call), USE_MADE);
}

static void plan_inline(struct planner *planner, const struct node *deferred_call) {
    enum linkage linkage =
        placement_for_inline(planner->function, call_function(deferred_call)).linkage;
    if (linkage == LINK_MADE)
        plan_maker(planner, deferred_call);
    else
        use_entry(planner, call_function(deferred_call),
                  linkage == LINK_PLACED ? ENTRY_PLACE : ENTRY_INLINE);
}

static void plan_adapter(struct planner *planner, const struct node *call, const char *purpose) {
    add_adapter(planner, call, purpose);
    for (unsigned i = call_callee_index(call) + 1; i < call->kids.count; i++)
        if (i - call_callee_index(call) > call_signature(call)->parameters.count)
            names_need_type(
                planner,
                type_unqualified(planner->arena, type_decayed(planner->arena, KID(call, i)->type)));
}

static void plan_deferred_call(struct planner *planner, enum deferred_form form,
                               const struct node *deferred_call) {
    if (!deferred_call->coro_kind && form == DEFERRED_INLINE)
        return;
    if (!deferred_call->coro_kind) {
        plan_adapter(planner, deferred_call, "deferred");
        return;
    }
    if (form == DEFERRED_WAIT)
        names_need_signature(planner, call_signature(deferred_call), NULL);
    else if (form == DEFERRED_PREPARE || form == DEFERRED_INIT)
        use_entry(planner, call_function(deferred_call),
                  form == DEFERRED_INIT ? ENTRY_PLACE : ENTRY_NEXT);
    else if (form == DEFERRED_INLINE)
        plan_inline(planner, deferred_call);
    else
        plan_maker(planner, deferred_call);
    if (deferred_call->coro_kind->is_generator) {
        names_need_type(planner, deferred_call->coro_kind->yields);
        names_need_type(planner, deferred_call->coro_kind->receives);
    }
    if (plan_converts_result(deferred_call))
        add_adapter(planner, deferred_call, "convert");
}

static void plan_suspension(struct planner *planner, const struct node *node) {
    const struct suspension *state = node->suspension;
    enum linkage linkage = state->placement.linkage;
    if (linkage == LINK_MADE)
        plan_maker(planner, node);
    else if (linkage == LINK_EMBEDDED)
        use_entry(planner, state->callee, state->repeats_call ? ENTRY_ENTER : ENTRY_START);
    else if (linkage_joins_chain(linkage))
        use_entry(planner, state->callee, linkage == LINK_CALLED ? ENTRY_CALL : ENTRY_PLACE);
    if (state->repeats_call) {
        names_need_signature(planner, state->callee->type, NULL);
        count_use(state->callee, USE_REPEATED);
    }
    if (linkage == LINK_EMBEDDED)
        count_use(state->callee, state->inlines_callee ? USE_INLINED : USE_AWAITED);
}

void calls_plan(struct planner *planner, const struct node *node) {
    if (node->kind == N_FUNCTION && node->drops_result)
        list_add(planner->arena, planner->plan->silenced, node->function);
    if (node_is_converted(node)) {
        list_add(planner->arena, planner->plan->converted, node->function);
        names_need_signature(planner, node->function->type, NULL);
    } else if (node->kind == N_FUNCTION) {
        use_entry(planner, node->function, entry_of_pointer(node->function->type));
        count_use(node->function, USE_POINTED_AT);
        names_need_type(planner, node->function->type);
    } else if (node->is_barrier) {
        plan_adapter(planner, node, "barrier");
    } else if (node->kind == N_DEFERRED) {
        each_kid (kid, node)
            if (kid->kind == N_DEFERRED_CALL)
                plan_deferred_call(planner, node->form, kid);
    } else if (node->kind == N_SUSPEND) {
        plan_suspension(planner, node);
    }
}

bool plan_has_entry(const struct plan *plan, enum entry entry) {
    return plan->entries & 1u << entry;
}

static void give(const struct function *function, enum entry entry) {
    static const struct {
        enum entry user, used;
    } uses[] = {
        {ENTRY_NEW, ENTRY_MAKE},     {ENTRY_INIT, ENTRY_PLACE},    {ENTRY_MAKE, ENTRY_PLACE},
        {ENTRY_CALL, ENTRY_PLACE},   {ENTRY_PLACE, ENTRY_PREPARE}, {ENTRY_NEXT, ENTRY_PREPARE},
        {ENTRY_INLINE, ENTRY_PLACE}, {ENTRY_CALL, ENTRY_START},    {ENTRY_START, ENTRY_ENTER}};
    if (!function->item || !function->item->plan)
        return;
    ((struct plan *)function->item->plan)->entries |= 1u << entry;
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
        if (uses[i].user == entry)
            give(function, uses[i].used);
}

static void keep_new(function_list *functions, GHashTable *seen) {
    unsigned kept = 0;
    each (function, *functions)
        if (g_hash_table_add(seen, (void *)function))
            functions->at[kept++] = function;
    functions->count = kept;
}

static void keep_first_conversions(const struct unit *unit) {
    g_autoptr(GHashTable) converted = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) silenced = g_hash_table_new(NULL, NULL);
    each (item, unit->items)
        if (item->plan) {
            keep_new(&((struct plan *)item->plan)->converted, converted);
            keep_new(&((struct plan *)item->plan)->silenced, silenced);
        }
}

void calls_give_entries(struct unit *unit) {
    keep_first_conversions(unit);
    each (item, unit->items)
        if (item->plan)
            each (use, item->plan->entry_uses)
                give(use->function, use->entry);
    each (function, unit->functions) {
        each (pipeline, function->pipelines)
            for (unsigned i = 1; i < pipeline->stages.count; i++)
                give(pipeline->stages.at[i], ENTRY_PULL);
        if (!function->machine)
            continue;
        if (entries_start_when_made(function) && !unit->no_heap)
            give(function, ENTRY_START);
        if (function_is_main(function))
            give(function, ENTRY_PLACE);
        if ((entries_are_exported(function) || function->aliases.count) && !unit->no_heap)
            give(function, entry_of_pointer(function->type));
        each_entry (entry)
            if ((entries_are_published(function) || function->has_named_entries) &&
                entry_is_public(entry) && entry_applies(function, entry) &&
                !(entry == ENTRY_NEW && unit->no_heap))
                give(function, entry);
    }
}

#include "adopt/adoption.h"

#include "adopt/facts.h"
#include "adopt/flows.h"
#include "adopt/verdict.h"

#include <stdio.h>

bool adoption_takes(const struct adoption *adoption, const char *function, bool is_static) {
    return list_find(adoption->list, "function",
                     flows_name(adoption->list->arena, adoption->file, function, is_static));
}

static void start_from_list(struct graph *graph, const struct adoption_list *list) {
    each (slot, graph->slots) {
        if (slot->is_local)
            continue;
        const char *kind = slot->kind == SLOT_FUNCTION ? "function" : "pointer";
        slot->marks[MARK_WAITS].is_set = list_find(list, kind, slot->name);
        slot->marks[MARK_ASYNC].is_set = list_find(list, "carrier", slot->name);
    }
}

/* An await of what is not declared, or of the runtime's own, is a mistake whatever the list says.
 */
static bool may_be_adopted(const struct unit *unit, const struct function *callee) {
    return !callee || (g_hash_table_contains(unit->global_names, callee->name) &&
                       !g_str_has_prefix(callee->name, "caw_"));
}

static void drop_await(const struct unit *unit, const struct use *use) {
    if (use->written_await &&
        (use->node->is_barrier || may_be_adopted(unit, call_function(use->node)))) {
        use->written_await->kind = N_PAREN;
        use->written_await->is_awaited = true;
    }
}

static void add_await(struct arena *arena, struct node *node) {
    struct node *call = node_clone(arena, node);
    node->kind = N_AWAIT;
    node->coro_kind = NULL;
    node->kids = (node_list){0};
    list_add(arena, node->kids, call);
}

/* An entry point needs a prototype. C has the arguments, as promoted, match the definition. */
static void add_prototype(struct arena *arena, const struct node *call) {
    if (call_signature(call)->has_prototype)
        return;
    struct type *signature = arena_alloc(arena, sizeof *signature);
    *signature = call_actual_signature(arena, call);
    if (call_function(call))
        call_function(call)->type = signature;
    else
        call_callee(call)->type = type_pointer(arena, signature);
}

static void apply_to_call(struct unit *unit, const struct use *use) {
    struct node *call = use->node;
    if (!slot_has(use->slot, MARK_ASYNC) || !use->is_evaluated) {
        if (!call->coro_kind)
            drop_await(unit, use);
        return;
    }
    use->function->has_words = true;
    call->coro_kind = &CORO_KIND_ASYNC;
    add_prototype(unit->arena, call);
    if (call->kind == N_DEFERRED_CALL || use_is_users_await(use))
        return;
    if (use->barrier || !slot_has(use->slot, MARK_WAITS)) {
        call->coro_kind = NULL;
        call->is_barrier = true;
        drop_await(unit, use);
    } else if (!use->written_await) {
        add_await(unit->arena, call);
    }
}

void adoption_apply(const struct adoption *adoption, struct unit *unit) {
    struct graph *graph = graph_new();
    use_list uses = facts_read(graph, unit, adoption->list, adoption->file).uses;
    start_from_list(graph, adoption->list);
    graph_solve(graph, false);
    g_autoptr(GString) errors = g_string_new(NULL);
    unsigned count = verdict_staleness(graph, adoption->list, errors);
    unit->diagnostics->errors += count ? count : verdict_errors(graph, errors);
    (void)fputs(errors->str, stderr);
    each (use, uses) {
        if (use->node->coro_kind && use->node->coro_kind->is_generator)
            continue;
        if (use->node->kind != N_FUNCTION)
            apply_to_call(unit, use);
        else if (slot_has(use->slot, MARK_ASYNC))
            use->node->coro_kind = &CORO_KIND_ASYNC;
    }
    struct seal seal = list_seal(adoption->list, adoption->file);
    unit->seal.defined = seal.defined;
    unit->seal.needed = seal.needed;
    graph_free(graph);
}

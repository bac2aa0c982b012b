/* The coroutines, their states and their calls. */
#include "inspect/builder.h"

#include "emit/emit.h"

static model_call_list list_calls(const struct unit *unit, const struct function *function) {
    static const char *const kinds[] = {[CALL_AWAITED] = "await",
                                        [CALL_ITERATED] = "foreach",
                                        [CALL_DEFERRED] = "deferred",
                                        [CALL_BARRIER] = "barrier"};
    model_call_list calls = {0};
    each (site, function->calls)
        list_add(unit->arena, calls,
                 arena_make(unit->arena, struct model_call,
                            .callee = listing_text(unit->arena, site->name, strlen(site->name)),
                            .kind = kinds[site->kind], .reason = heap_reason(site->cause),
                            .place = listing_place(unit, site->at)));
    return calls;
}

/* An await inside the operand is a state of its own, and has its own calls. */
static void give_calls(const struct builder *builder, const struct suspension *from,
                       struct model_state *state, bool *is_given) {
    const struct function *function = builder->function;
    for (unsigned i = list_search(function->calls, at, from->begin);
         i < function->calls.count && function->calls.at[i]->at < from->end; i++) {
        struct model_call *call = builder->coroutine->calls.at[i];
        bool is_awaited = function->calls.at[i]->kind == CALL_AWAITED;
        if (is_awaited ? function->calls.at[i]->at != from->begin : is_given[i])
            continue;
        is_given[i] = true;
        state->call = is_awaited ? call : state->call;
        state->allocates |= call->reason != NULL;
        list_add(builder->arena, state->calls, call);
    }
}

/* The steps of an await_foreach are awaits of the core's own, which no source names. */
static const char *label_of_call(struct arena *arena, const struct suspension *from,
                                 const char *kind) {
    const char *callee = from->callee ? from->callee->name : "";
    const char *name = g_str_has_prefix(from->callee_name, "caw__agen_")
                           ? "generator"
                           : name_for_users(arena, from->callee_name);
    return arena_format(arena, "%s %s%s", kind,
                        g_str_equal(callee, "caw__agen_close") ? "close of "
                        : g_str_equal(callee, "caw__agen_run") ? "next of "
                                                               : "",
                        listing_text(arena, name, strlen(name)));
}

static void add_state(const struct builder *builder, const struct suspension *from,
                      bool *is_given) {
    static const char *const kinds[] = {[SUSPEND_START] = "start",
                                        [SUSPEND_AWAIT] = "await",
                                        [SUSPEND_YIELD] = "yield",
                                        [SUSPEND_DELEGATE] = "yield_from"};
    struct model_state *state =
        arena_make(builder->arena, struct model_state, .id = from->id, .kind = kinds[from->kind],
                   .label = from->is_receiving ? "yield_recv" : kinds[from->kind],
                   .place = listing_place(builder->unit, from->begin));
    if (from->placement.linkage != LINK_NONE)
        state->label = label_of_call(builder->arena, from, state->kind);
    else if (from->callee_name) /* a setjmp */
        state->label = from->callee_name;
    if (from->id && !(from->callee && g_str_equal(from->callee->name, "caw__agen_close")))
        give_calls(builder, from, state, is_given);
    listing_quote(builder->unit, state, (struct range){from->begin, from->end});
    list_add(builder->arena, builder->coroutine->states, state);
}

static struct model_coroutine *build_coroutine(const struct unit *unit,
                                               const struct function *function,
                                               const listed_line_list *code) {
    const struct machine *machine = function->machine;
    const struct coro_kind *coro_kind = function->coro_kind;
    struct model_coroutine *coroutine = arena_make(
        unit->arena, struct model_coroutine, .name = function->name,
        .kind = !coro_kind->is_generator ? "async"
                : coro_kind->is_async    ? "async generator"
                                         : "generator",
        .place = listing_place(unit, function->at), .size = machine->size, .align = machine->align,
        .embedded_size = machine->frame_size, .calls = list_calls(unit, function));
    struct builder builder = {unit->arena, unit, function, coroutine, arena_addresses(unit->arena)};
    g_autofree bool *is_given = g_new0(bool, function->calls.count + 1);
    each (state, machine->states)
        add_state(&builder, state, is_given);
    fields_add(&builder);
    transitions_add(&builder);
    listing_add_source(&builder);
    listing_add_code(&builder, code);
    return coroutine;
}

struct model *model_build(const struct unit *unit) {
    struct model *model = arena_make(unit->arena, struct model, .arena = unit->arena);
    GHashTable *listings = emit_listings(unit);
    each (function, unit->functions)
        if (function->machine)
            list_add(unit->arena, model->coroutines,
                     build_coroutine(unit, function, g_hash_table_lookup(listings, function)));
        else if (function->calls.count)
            list_add(unit->arena, model->functions,
                     arena_make(unit->arena, struct model_function, .name = function->name,
                                .place = listing_place(unit, function->at),
                                .calls = list_calls(unit, function)));
    return model;
}

bool model_fields_overlap(const struct model_field *a, const struct model_field *b) {
    return a != b && MAX(a->offset, b->offset) < MIN(a->offset + a->size, b->offset + b->size);
}

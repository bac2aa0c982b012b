/* The coroutines, their states and their calls. */
#include "inspect/builder.h"

static struct model_call *add_call(const struct builder *builder, const char *callee,
                                   struct placement placement, unsigned at) {
    struct model_call *call = arena_make(
        builder->arena, struct model_call,
        .callee = listing_text(builder->arena, callee, strlen(callee)),
        .reason = heap_reason(placement.cause), .place = listing_place(builder->unit, at));
    list_add(builder->arena, builder->coroutine->calls, call);
    return call;
}

/* The steps of an await_foreach are awaits of the core's own, which no source names. */
static void describe_await(const struct builder *builder, const struct suspension *from,
                           struct model_state *state) {
    const char *callee = from->callee ? from->callee->name : "";
    bool closes = g_str_equal(callee, "caw__agen_close");
    bool advances = g_str_equal(callee, "caw__agen_run");
    if (!closes && !advances) {
        state->call = add_call(builder, from->callee_name, from->placement, from->begin);
        state->label = arena_format(builder->arena, "%s %s", state->kind, state->call->callee);
        return;
    }
    state->label =
        arena_format(builder->arena, "await %s %s", closes ? "close of" : "next of",
                     g_str_equal(from->callee_name, callee) ? "generator" : from->callee_name);
}

static void add_state(const struct builder *builder, const struct suspension *from) {
    static const char *const kinds[] = {[SUSPEND_START] = "start",
                                        [SUSPEND_AWAIT] = "await",
                                        [SUSPEND_YIELD] = "yield",
                                        [SUSPEND_DELEGATE] = "yield_from"};
    struct model_state *state =
        arena_make(builder->arena, struct model_state, .id = from->id, .kind = kinds[from->kind],
                   .label = from->is_receiving ? "yield_recv" : kinds[from->kind],
                   .place = listing_place(builder->unit, from->begin));
    if (from->placement.linkage != LINK_NONE)
        describe_await(builder, from, state);
    listing_quote(builder->unit, state, (struct range){from->begin, from->end});
    list_add(builder->arena, builder->coroutine->states, state);
}

static int compare_calls(const void *left, const void *right) {
    const struct model_call *a = *(struct model_call *const *)left;
    const struct model_call *b = *(struct model_call *const *)right;
    if (a->place.row != b->place.row)
        return ORDER(a->place.row, b->place.row);
    return a->place.column != b->place.column ? ORDER(a->place.column, b->place.column)
                                              : strcmp(a->callee, b->callee);
}

static struct model_coroutine *build_coroutine(const struct unit *unit,
                                               const struct function *function) {
    const struct machine *machine = function->machine;
    const struct coro_kind *coro_kind = function->coro_kind;
    struct model_coroutine *coroutine =
        arena_make(unit->arena, struct model_coroutine, .name = function->name,
                   .kind = !coro_kind->is_generator ? "async"
                           : coro_kind->is_async    ? "async generator"
                                                    : "generator",
                   .place = listing_place(unit, function->at), .size = machine->size,
                   .align = machine->align, .embedded_size = machine->frame_size);
    const char *file = source_position(unit->source, function->at).file;
    coroutine->file = listing_text(unit->arena, file, strlen(file));
    struct builder builder = {unit->arena, unit, function, coroutine};
    each (state, machine->states)
        add_state(&builder, state);
    each (loop, machine->iterations)
        add_call(&builder, loop->callee_name, loop->placement, loop->at)->is_iteration = true;
    list_sort(coroutine->calls, compare_calls);
    fields_add(&builder);
    transitions_add(&builder);
    listing_add_source(&builder);
    return coroutine;
}

struct model *model_build(const struct unit *unit, const char *code, const char *name) {
    const char *path = unit->source->path;
    struct model *model = arena_make(unit->arena, struct model, .arena = unit->arena,
                                     .path = listing_text(unit->arena, path, strlen(path)));
    each (function, unit->functions)
        if (function->machine && (!name || g_str_equal(name, function->name)))
            list_add(unit->arena, model->coroutines, build_coroutine(unit, function));
    listing_add_code(unit, code, model);
    return model;
}

bool model_fields_overlap(const struct model_field *a, const struct model_field *b) {
    return a != b && MAX(a->offset, b->offset) < MIN(a->offset + a->size, b->offset + b->size);
}

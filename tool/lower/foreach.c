/* foreach (T x, g(args)) body
 *
 *     { start g; defer close g; for (;;) { Y item; if (!next(&item)) break; T x = item; body } } */
#include "lower/lowering.h"

#include "ir/entries.h"

/* The generator that a loop drives: a handle, or else just the bare frame of `flat`, or the
 * frames of a pipeline. */
struct driven {
    struct symbol *object;
    struct function *flat;
    bool needs_closing;
    const struct pipeline *pipeline;
};

static struct node *handle_of(struct lowering *lowering, const struct node *loop,
                              struct driven driven) {
    struct node *variable = build_variable(lowering, loop, driven.object);
    return driven.object->is_parameter
               ? build_text(lowering, loop, "(caw_coro *)(void *)$0", variable, NULL)
               : variable;
}

static struct driven start_call(struct lowering *lowering, const struct node *loop,
                                struct node *call, node_list *out) {
    const struct pipeline *pipeline = pipelines_make(lowering, loop, out);
    if (pipeline)
        return (struct driven){.object = pipeline->frames, .pipeline = pipeline};
    struct made made = loans_make(lowering, loop, call, !call->has_dest && !loop->is_awaited, out);
    if (made.flat) {
        ADD(*out, build_statement(lowering, made.value));
        return (struct driven){made.flat, call_function(call), made.needs_closing, NULL};
    }
    return (struct driven){
        build_temporary(lowering, loop, "handle", lowering->unit->coro_type, made.value, out), NULL,
        true, NULL};
}

static struct driven start(struct lowering *lowering, const struct node *loop, node_list *out) {
    struct node *source = KID(loop, 0);
    if (pipelines_steady_handle(source))
        return (struct driven){.object = pipelines_steady_handle(source)};
    order_value(lowering, source, out);
    if (source->kind == N_DEFERRED_CALL)
        return start_call(lowering, loop, source, out);
    struct node *handle = build_text(lowering, source, "(caw_coro *)(void *)($0)", source, NULL);
    return (struct driven){
        build_temporary(lowering, loop, "handle", lowering->unit->coro_type, handle, out), NULL,
        false, NULL};
}

static struct symbol *await_core(struct lowering *lowering, const struct node *at, const char *name,
                                 node_list arguments, node_list *out) {
    struct node head = *at;
    head.end = KID(at, 2)->begin;
    struct symbol *result = suspend_core(lowering, &head, name, arguments, out);
    if (KID(at, 0)->kind == N_DEFERRED_CALL)
        list_last(lowering->machine->states)->callee_name = call_name(KID(at, 0));
    return result;
}

static struct node *flat_call(struct lowering *lowering, const struct node *at,
                              struct driven driven, enum entry entry, struct node *item) {
    const char *text = arena_format(lowering->arena, item ? "%s($0, &$1)" : "%s($0)",
                                    entry_name(lowering->arena, driven.flat, entry));
    return build_text(lowering, at, text, build_address(lowering, at, driven.object), item, NULL);
}

static struct node *closing(struct lowering *lowering, const struct node *loop,
                            struct driven driven) {
    struct node *handle = build_variable(lowering, loop, driven.object);
    if (driven.flat)
        return build_statement(lowering, flat_call(lowering, loop, driven, ENTRY_STOP, NULL));
    if (!loop->is_awaited)
        return build_statement(lowering,
                               build_text(lowering, loop, "caw__gen_close($0)", handle, NULL));
    node_list arguments = {0}, steps = {0};
    ADD(arguments, handle);
    await_core(lowering, loop, "caw__agen_close", arguments, &steps);
    struct node *body = build_list(lowering, N_SEQUENCE, loop, steps);
    body->suspends = true;
    return body;
}

/* Gives the guard that closes the generator when the loop's body is unwound, or NULL. */
static const struct guard *defer_closing(struct lowering *lowering, const struct node *loop,
                                         struct driven driven, node_list *out) {
    const char *closer =
        driven.flat ? entry_name(lowering->arena, driven.flat, ENTRY_STOP) : "caw__gen_close";
    exits_begin_private(lowering, loop, out);
    const struct guard *guard = cleanups_guard_loop(lowering, loop, closer, out);
    struct node *body = closing(lowering, loop, driven);
    if (guard)
        body =
            build(lowering, N_SEQUENCE, loop, cleanups_disarm(lowering, guard, loop), body, NULL);
    ADD(*out, exits_defer(lowering, loop->loop->pending, body));
    return guard;
}

/* Unless the step suspends, `item` is written and read at once, so its address does not escape. */
static struct node *advance(struct lowering *lowering, const struct node *loop,
                            struct driven driven, struct symbol *item, node_list *out) {
    if (driven.pipeline)
        return build_text(lowering, loop,
                          arena_format(lowering->arena, "%s_%u((caw_coro *)(void *)$0, &$1)",
                                       driven.pipeline->name, driven.pipeline->stages.count - 1),
                          build_address(lowering, loop, driven.object),
                          build_variable(lowering, loop, item), NULL);
    if (driven.flat)
        return flat_call(lowering, loop, driven, ENTRY_NEXT, build_variable(lowering, loop, item));
    struct node *handle = handle_of(lowering, loop, driven);
    if (lowering->machine && lowering->machine->source != driven.object)
        lowering->machine->source = NULL;
    if (!loop->is_awaited)
        return build_text(lowering, loop, "caw__gen_next($0, &$1)", handle,
                          build_variable(lowering, loop, item), NULL);
    node_list arguments = {0};
    ADD(arguments, handle);
    ADD(arguments, build_text(lowering, loop, "NULL", NULL));
    ADD(arguments, build_address(lowering, loop, item));
    ADD(arguments, build_text(lowering, loop, "0", NULL));
    return build_variable(lowering, loop,
                          await_core(lowering, loop, "caw__agen_run", arguments, out));
}

static const struct type *yielded_type(const struct node *source) {
    struct coro_kind handle = {0};
    if (source->kind == N_DEFERRED_CALL)
        return source->coro_kind->yields;
    type_is_handle(source->type, &handle);
    return handle.yields;
}

void foreach_lower(struct lowering *lowering, struct node *node) {
    struct cleanup *outer = lowering->newest;
    struct node *variable = KID(node, 1), *body = KID(node, 2);
    const struct type *yields = yielded_type(KID(node, 0));
    node_list steps = {0}, lap = {0};
    struct driven driven = start(lowering, node, &steps);
    struct region_exits region = lowering->region;
    const struct guard *guard =
        driven.needs_closing ? defer_closing(lowering, node, driven, &steps) : NULL;

    struct cleanup *around_lap = lowering->newest;
    struct symbol *item = build_temporary(lowering, node, "item", yields, NULL, &lap);
    list_last(lap)->starts_as_zero = true;
    if (guard)
        ADD(lap, cleanups_disarm(lowering, guard, node));
    struct node *more = advance(lowering, node, driven, item, &lap);
    ADD(lap, build_test(lowering, more, node->loop));
    if (guard)
        ADD(lap, cleanups_arm(lowering, guard,
                              (driven.flat ? build_address : build_variable)(lowering, node,
                                                                             driven.object)));
    variable->begin = variable->end = node->begin;
    variable->has_value = true;
    ADD(variable->kids, build_variable(lowering, node, item));
    statements_lower_declarator(lowering, variable, &lap);
    statements_lower_body(lowering, body);
    ADD(lap, body);
    struct node *loop = build_loop(lowering, node, lap);
    exits_end_block(lowering, LAST_KID(loop), around_lap);
    ADD(steps, loop);
    build_replace(node, build_list(lowering, N_BLOCK, node, steps));
    exits_end_block(lowering, node, outer);
    lowering->region = region;
}

/* Joins the generators of `foreach (int x, take(squares(count(1)), 3))` into a pipeline.
 *
 * A handle hides its generator from the compiler. But a stage, which is a generator that only ever
 * asks its one source for the next value, need not be given a real handle. Its body takes the
 * function to ask as a parameter, and the loop holds all the frames in one struct, with no headers.
 * The compiler can then make one loop of them. See CAW__STAGE in <cawait/core/steps.h>. */
#include "lower/lowering.h"

/* The variable that a handle is read from, through the casts and checks of caw_gen_next. */
static struct symbol *handle_variable(const struct node *node) {
    node = node_bare(node);
    if (node->kind == N_CAST || node->kind == N_COMMA)
        return handle_variable(LAST_KID(node));
    return node->kind == N_VARIABLE ? node->symbol : NULL;
}

static bool is_next_call(const struct node *node) {
    return node->kind == N_CALL && call_function(node) &&
           g_str_equal(call_name(node), "caw__gen_next");
}

struct symbol *pipelines_steady_handle(const struct node *source) {
    struct symbol *variable =
        node_bare(source)->kind == N_VARIABLE ? node_bare(source)->symbol : NULL;
    return variable && variable->is_parameter && !variable->usage->is_modified &&
                   !variable->usage->escapes && !variable->extent->is_shadowed
               ? variable
               : NULL;
}

/* Whether nothing but `source` is asked for values by hand, and nothing else is done with it. */
static bool only_pulls(const struct node *node, const struct symbol *source) {
    if (node->kind == N_VARIABLE)
        return node->symbol != source;
    if (node->kind == N_TYPE_PART && node->evaluation == UNEVALUATED)
        return true;
    if (node->kind == N_FUNCTION)
        return !g_str_equal(node->function->name, "caw__gen_next");
    unsigned first = 0;
    if (node->kind == N_FOREACH && pipelines_steady_handle(KID(node, 0)) == source)
        first = 1;
    else if (is_next_call(node) && handle_variable(KID(node, 1)) == source)
        first = 2;
    /* What else a comma in that operand holds. */
    for (const struct node *at = first == 2 ? KID(node, 1) : NULL;
         at && (at = node_bare(at))->kind != N_VARIABLE; at = LAST_KID(at))
        if (at->kind == N_COMMA && !only_pulls(KID(at, 0), source))
            return false;
    for (unsigned i = first; i < node->kids.count; i++)
        if (!only_pulls(KID(node, i), source))
            return false;
    return true;
}

void pipelines_find_source(struct lowering *lowering) {
    const struct function *function = lowering->function;
    struct coro_kind handle = {0};
    each (parameter, function->parameters)
        if (!function->coro_kind->is_async && type_is_handle(parameter->type, &handle)) {
            if (!parameter->usage->is_modified && !parameter->usage->escapes &&
                only_pulls(function->body, parameter))
                lowering->machine->source = parameter;
            return;
        }
}

/* Whether its frame can do without a header, and be dropped at any time. */
static bool can_join(const struct lowering *lowering, const struct node *call) {
    const struct function *callee = call_function(call);
    return placement_for_iteration(lowering->function, callee).linkage == LINK_EMBEDDED &&
           callee->item->order < lowering->function->item->order && callee->machine->is_flat &&
           !callee->machine->needs_closing && !callee->type->is_variadic && !call->has_dest &&
           !call->owned;
}

/* The argument that is lent to a stage as its source. NULL if the call is lent anything else. */
static struct node *lent_source(const struct node *call) {
    const struct function *callee = call_function(call);
    const struct symbol *source = callee->machine->source;
    struct node *found = NULL;
    for (unsigned i = 0; i < callee->parameters.count; i++) {
        struct node *argument = KID(call, call_callee_index(call) + 1 + i);
        if (!node_is_lent(argument))
            continue;
        if (callee->parameters.at[i] != source || source->storage->residence)
            return NULL;
        found = node_bare(argument);
    }
    return found;
}

static bool is_lent_nothing(const struct node *call) {
    each_kid (kid, call)
        if (node_is_lent(kid))
            return false;
    return true;
}

/* Lists the calls from the outermost in. False unless they can all be joined. */
static bool collect(struct lowering *lowering, struct node *call, node_list *calls) {
    for (struct node *source; can_join(lowering, call); call = LAST_KID(source)) {
        ADD(*calls, call);
        if (is_lent_nothing(call))
            return calls->count > 1;
        if (!(source = lent_source(call)))
            return false;
    }
    return false;
}

const struct pipeline *pipelines_make(struct lowering *lowering, const struct node *loop,
                                      node_list *out) {
    struct function *function = lowering->function;
    node_list calls = {0};
    if (loop->suspends || function->catcher || !collect(lowering, KID(loop, 0), &calls))
        return NULL;
    struct pipeline *pipeline =
        arena_make(lowering->arena, struct pipeline,
                   .name = arena_format(lowering->arena, "%s_co_pipeline%u", function->name,
                                        function->pipelines.count + 1));
    ADD(function->pipelines, pipeline);
    long long size = 0;
    each (call, calls)
        size += call_function(call)->machine->rough_size;
    const struct type *type = type_basic(lowering->arena, TYPE_OTHER,
                                         arena_format(lowering->arena, "struct %s", pipeline->name),
                                         (int)MIN(size, G_MAXINT));
    pipeline->frames = build_temporary(lowering, loop, "pipeline", type, NULL, out);
    pipeline->frames->at = KID(loop, 0)->end; /* past any suspension, so it is a C local */
    for (unsigned i = calls.count; i--;) {
        struct node *call = calls.at[i];
        if (pipeline->stages.count)
            build_replace(lent_source(call), build_text(lowering, call, "NULL", NULL));
        struct node *prepare = build_deferred(lowering, DEFERRED_PREPARE, pipeline->frames, call);
        KID(prepare, 0) = build_text(
            lowering, call, arena_format(lowering->arena, "$0.caw_stage%u", pipeline->stages.count),
            KID(prepare, 0), NULL);
        ADD(*out, build_statement(lowering, prepare));
        ADD(pipeline->stages, call_function(call));
        loans_note_iteration(lowering, call);
    }
    return pipeline;
}

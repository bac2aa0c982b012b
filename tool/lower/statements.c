/* Statements are changed in place, and only where they have to be. */
#include "lower/lower.h"
#include "lower/lowering.h"

#include "ir/entries.h"
#include "ir/usage.h"

/* Puts `steps` in front of a statement. */
static void precede(struct lowering *lowering, struct node *statement, node_list steps,
                    enum node_kind grouping) {
    if (!steps.count)
        return;
    ADD(steps, node_clone(lowering->arena, statement));
    build_replace(statement, build_list(lowering, grouping, statement, steps));
}

static void replace(struct lowering *lowering, struct node *statement, node_list steps) {
    build_replace(statement, build_list(lowering, N_SEQUENCE, statement, steps));
}

static bool needs_braces(const struct node *statement) {
    while (!statement->is_synthetic && (statement->kind == N_LABEL || statement->kind == N_CASE))
        statement = LAST_KID(statement);
    return statement->is_synthetic && statement->kind != N_BLOCK;
}

void statements_lower_body(struct lowering *lowering, struct node *body) {
    struct cleanup *outer = lowering->newest;
    statements_lower(lowering, body);
    if (!needs_braces(body))
        return;
    build_replace(body, build(lowering, N_BLOCK, body, node_clone(lowering->arena, body), NULL));
    exits_end_block(lowering, body, outer);
}

/* In `T *p = await get(sizeof *p)`, p has to exist before the steps that come out of its value. */
void statements_lower_declarator(struct lowering *lowering, struct node *declarator,
                                 node_list *out) {
    struct symbol *symbol = declarator->symbol;
    declarator->is_synthetic = true;
    if (declarator_is_named_early(declarator) && !symbol->type->qualifiers) {
        struct node *value = declarator->kids.at[--declarator->kids.count];
        declarator->has_value = false;
        ADD(*out, declarator);
        order_value(lowering, value, out);
        ADD(*out, build_store(lowering, symbol, value));
    } else {
        order_value(lowering, declarator, out);
        ADD(*out, declarator);
    }
    if (symbol_has_deferred_cleanup(symbol))
        cleanups_lower(lowering, declarator, out);
}

static void lower_declaration(struct lowering *lowering, struct node *node) {
    bool must_split = node->hoists && node->kids.count > 1;
    each_kid (kid, node)
        must_split |= declarator_is_named_early(kid) ||
                      (kid->kind == N_DECLARATOR && symbol_has_deferred_cleanup(kid->symbol));
    node_list steps = {0};
    each_kid (kid, node) {
        if (must_split && kid->kind == N_DECLARATOR)
            statements_lower_declarator(lowering, kid, &steps);
        else
            order_value(lowering, kid, &steps);
    }
    if (must_split)
        replace(lowering, node, steps);
    else
        precede(lowering, node, steps, N_SEQUENCE);
}

/* `if` and `switch` */
static void lower_choice(struct lowering *lowering, struct node *node) {
    node_list steps = {0};
    order_value(lowering, KID(node, 0), &steps);
    for (unsigned i = 1; i < node->kids.count; i++)
        statements_lower_body(lowering, KID(node, i));
    precede(lowering, node, steps, N_BLOCK);
}

static void add_test(struct lowering *lowering, struct node *condition, struct loop *loop,
                     node_list *out) {
    if (condition->kind == N_NOTHING)
        return;
    order_value(lowering, condition, out);
    ADD(*out, build_test(lowering, condition, loop));
}

/* for (;;) { test; body; next_lap: step; test } */
static void open_loop(struct lowering *lowering, struct node *node, struct node *condition,
                      struct node *step, struct node *body) {
    node_list lap = {0};
    if (node->kind != N_DO)
        add_test(lowering, condition, node->loop, &lap);
    if (step || node->kind == N_DO)
        node->loop->next_lap = build_new_label(lowering, "next");
    statements_lower_body(lowering, body);
    /* A body is a scope of its own even without braces (C11 6.8.5p5). */
    ADD(lap, body->kind == N_BLOCK ? body : build(lowering, N_BLOCK, body, body, NULL));
    if (node->loop->next_lap)
        ADD(lap, build_label(lowering, step ? step : condition, node->loop->next_lap));
    if (step)
        order_effect(lowering, step, &lap);
    if (node->kind == N_DO)
        add_test(lowering, condition, node->loop, &lap);
    build_replace(node, build_loop(lowering, node, lap));
}

/* Gives the steps that have to go in front of the loop. */
static node_list lower_init(struct lowering *lowering, struct node *init, bool must_move) {
    node_list steps = {0};
    if (init->kind == N_NOTHING)
        return steps;
    bool is_declaration = init->kind == N_DECLARATION;
    if (is_declaration)
        lower_declaration(lowering, init);
    if (!must_move && !init->hoists && !init->is_synthetic) {
        if (!is_declaration)
            order_value(lowering, init, &steps);
        return steps;
    }
    if (is_declaration)
        ADD(steps, node_clone(lowering->arena, init));
    else
        order_effect(lowering, node_clone(lowering->arena, init), &steps);
    build_replace(init, build_text(lowering, init, is_declaration ? ";" : "", NULL));
    return steps;
}

static void lower_loop(struct lowering *lowering, struct node *node) {
    struct cleanup *outer = lowering->newest;
    struct node *body = node->kind == N_DO ? KID(node, 0) : LAST_KID(node);
    struct node *condition = KID(node, node->kind == N_WHILE ? 0 : 1);
    struct node *step =
        node->kind == N_FOR && KID(node, 2)->kind != N_NOTHING ? KID(node, 2) : NULL;
    node_list steps = {0};
    if (node->kind == N_FOR)
        steps = lower_init(lowering, KID(node, 0), node->loop->is_opened);
    if (node->loop->is_opened) {
        open_loop(lowering, node, condition, step, body);
    } else {
        order_value(lowering, condition, &steps);
        if (step)
            order_value(lowering, step, &steps);
        statements_lower_body(lowering, body);
    }
    precede(lowering, node, steps, N_BLOCK);
    exits_end_block(lowering, node, outer);
}

static void lower_vague_for(struct lowering *lowering, struct node *node) {
    node_list none = {0};
    each_kid (kid, node) {
        if (kid == LAST_KID(node))
            statements_lower_body(lowering, kid);
        else
            order_value(lowering, kid, &none);
    }
}

static void lower_jump(struct lowering *lowering, struct node *node) {
    struct label *label = node->kind == N_GOTO ? node->label : NULL;
    const struct cleanup *to = label ? label->node->pending : node->loop->pending;
    const void *route = label ? (void *)label : node->loop;
    if (node->kind == N_CONTINUE) {
        label = node->loop->next_lap;
        route = &node->loop->next_lap;
    }
    if (!exits_are_pending(node->pending, to) && !(label && node->kind == N_CONTINUE))
        return;
    struct node *action =
        label ? build_goto(lowering, node, label) : build(lowering, node->kind, node, NULL);
    if (!label)
        action->loop = node->loop;
    node_list steps = {0};
    exits_leave(lowering, node, node->pending, to, route, action, &steps);
    replace(lowering, node, steps);
}

static bool is_outer(const struct cleanup *outer, const struct cleanup *inner) {
    while (inner && inner != outer)
        inner = inner->outer;
    return inner == outer;
}

/* Each label that lies beyond a `defer` is compared with the target, and gets a plain goto. */
static void lower_computed_goto(struct lowering *lowering, struct node *node) {
    node_list steps = {0};
    struct node *target = KID(node, 0);
    order_value(lowering, target, &steps);
    struct symbol *kept = NULL;
    each (label, lowering->function->labels) {
        const struct cleanup *to = label->is_address_taken ? label->node->pending : node->pending;
        if (!is_outer(to, node->pending) || !exits_are_pending(node->pending, to))
            continue;
        if (!kept)
            kept = build_temporary(lowering, target, "target", target->type,
                                   node_clone(lowering->arena, target), &steps);
        node_list exit = {0};
        exits_leave(lowering, node, node->pending, to, label, build_goto(lowering, node, label),
                    &exit);
        const char *test = arena_format(lowering->arena, "$0 == &&%s", label->name);
        ADD(steps,
            build(lowering, N_IF, node,
                  build_text(lowering, node, test, build_variable(lowering, node, kept), NULL),
                  build_list(lowering, N_BLOCK, node, exit), NULL));
    }
    if (kept)
        build_replace(target, build_variable(lowering, target, kept));
    precede(lowering, node, steps, N_SEQUENCE);
}

static void lower_return(struct lowering *lowering, struct node *node) {
    node_list steps = {0};
    struct node *value = node->kids.count ? KID(node, 0) : NULL;
    if (!lowering->machine && !node->hoists && !exits_are_pending(node->pending, NULL)) {
        if (value)
            order_value(lowering, value, &steps);
        return;
    }
    bool has_value = value && returns_value(lowering->function->type);
    if (value)
        (has_value ? order_value : order_effect)(lowering, value, &steps);
    exits_return(lowering, node, has_value ? value : NULL, &steps);
    replace(lowering, node, steps);
}

static void lower_labelled(struct lowering *lowering, struct node *node) {
    struct node *statement = LAST_KID(node);
    for (unsigned i = 0; i + 1 < node->kids.count; i++)
        order_value(lowering, KID(node, i), &(node_list){0});
    statements_lower(lowering, statement);
    if (node->kind == N_LABEL && node->label->needs_own_address) {
        node_list mark = {0};
        const char *text = arena_format(lowering->arena, "CAW__OWN_ADDRESS(%u)", ++lowering->names);
        ADD(mark, build_statement(lowering, build_text(lowering, statement, text, NULL)));
        precede(lowering, statement, mark, N_SEQUENCE);
    }
    /* A hint such as `#pragma unroll` cannot apply to a loop that a resume jumps into. */
    if (node->kind == N_ATTRIBUTED && (statement->is_synthetic || statement->suspends)) {
        build_replace(node, build(lowering, N_SEQUENCE, node, statement, NULL));
    } else if (statement->kind == N_SEQUENCE) {
        /* Before C23, a declaration cannot follow a label. */
        node_list empty = {0};
        ADD(empty, build(lowering, N_NOTHING, statement, NULL));
        precede(lowering, statement, empty, N_SEQUENCE);
    }
}

static void lower_defer(struct lowering *lowering, struct node *node) {
    struct node *body = KID(node, 0);
    bool suspends = body->suspends;
    struct scope *scope = body->scope;
    statements_lower_body(lowering, body);
    body->suspends = suspends;
    body->scope = scope;
    build_replace(
        node, build(lowering, N_SEQUENCE, node, exits_defer(lowering, node->cleanup, body), NULL));
}

static void lower_simple(struct lowering *lowering, struct node *node) {
    node_list steps = {0};
    if (node->kind == N_EXPRESSION && node->hoists) {
        order_effect(lowering, KID(node, 0), &steps);
        replace(lowering, node, steps);
        return;
    }
    /* It takes the value of a statement expression. */
    if (node->kind == N_INITIALIZE) {
        order_value(lowering, KID(node, 1), &steps);
        expectations_add(lowering, KID(node, 0)->type, KID(node, 1), &steps);
    } else {
        order_value(lowering, node, &steps);
    }
    precede(lowering, node, steps, N_SEQUENCE);
}

void statements_lower(struct lowering *lowering, struct node *statement) {
    struct cleanup *outer = lowering->newest;
    if (!statement->is_rewritten)
        return;
    switch (statement->kind) {
    case N_BLOCK:
        each_kid (kid, statement)
            statements_lower(lowering, kid);
        exits_end_block(lowering, statement, outer);
        break;
    case N_DECLARATION:
        lower_declaration(lowering, statement);
        break;
    case N_IF:
    case N_SWITCH:
        lower_choice(lowering, statement);
        break;
    case N_WHILE:
    case N_DO:
    case N_FOR:
        lower_loop(lowering, statement);
        break;
    case N_VAGUE_FOR:
        lower_vague_for(lowering, statement);
        break;
    case N_FOREACH:
        foreach_lower(lowering, statement);
        break;
    case N_DEFER:
        lower_defer(lowering, statement);
        break;
    case N_CASE:
    case N_LABEL:
        lower_labelled(lowering, statement);
        break;
    case N_ATTRIBUTED:
        (statement->pragma ? regions_lower : lower_labelled)(lowering, statement);
        break;
    case N_GOTO:
    case N_BREAK:
    case N_CONTINUE:
        if (statement->kind == N_GOTO || statement->loop)
            lower_jump(lowering, statement);
        break;
    case N_COMPUTED_GOTO:
        lower_computed_goto(lowering, statement);
        break;
    case N_RETURN:
        lower_return(lowering, statement);
        break;
    default:
        lower_simple(lowering, statement);
    }
}

static void lower_function(struct lowering *lowering) {
    struct function *function = lowering->function;
    struct node *body = function->body;
    each_kid (kid, body)
        statements_lower(lowering, kid);
    /* The dispatch after a `defer` can make a compiler think that the end is reached. */
    bool needs_end = lowering->machine || lowering->deferrals.count;
    if (needs_end && exits_falls_through(body)) {
        unsigned brace = exits_closing_brace(lowering, body);
        const struct node end = {
            .begin = brace, .end = brace, .scope = body->scope, .pending = lowering->newest};
        node_list steps = {0};
        exits_end_function(lowering, &end, &steps);
        ADD(body->kids, build_list(lowering, N_SEQUENCE, &end, steps));
    }
    exits_finish(lowering);
    list_sort(function->dummies, node_compare);
    usage_find(lowering->unit, function);
}

void lower_item(struct unit *unit, struct item *item) {
    struct function *function = item->function;
    g_autoptr(GHashTable) route_numbers = g_hash_table_new(NULL, NULL);
    struct lowering state = {
        .unit = unit, .arena = unit->arena, .function = function, .route_numbers = route_numbers};
    struct lowering *lowering = &state;
    if (!function) {
        order_value(lowering, item->node, &(node_list){0});
        return;
    }
    if (function->coro_kind) {
        state.machine = function->machine =
            arena_make(unit->arena, struct machine, .is_flat = true);
        ADD(state.machine->states,
            arena_make(unit->arena, struct suspension, .kind = SUSPEND_START, .begin = function->at,
                       .end = function->body->begin,
                       .scope = scope_new(unit->arena, function->scope, false)));
        pipelines_find_source(lowering);
    }
    lower_function(lowering);
}

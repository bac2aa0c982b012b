/* Leaving blocks that hold a `defer`.
 *
 * Each body stays where it was written, so its names and macros keep their meaning:
 *
 *     if (0) { caw_defer1:; body; if (caw_exit == 2) return caw_returned; goto caw_defer0; }
 *
 * An exit stores the number of its route and jumps to the innermost body. Each body then goes on to
 * the next one out, unless the route ends there. */
#include "base/token.h"
#include "lower/lowering.h"

#include "ir/entries.h"

struct ending {
    unsigned route;
    struct node *action;
};

struct deferral {
    struct label *label;
    struct node *dispatch;
    LIST(struct ending) endings;
    struct deferral *next; /* set if some route goes on */
    struct route_variable *route;
};

static struct symbol *bookkeeping(struct lowering *lowering, struct symbol **slot,
                                  const char *purpose, const struct type *type) {
    if (!*slot) {
        *slot = build_symbol(lowering, lowering->function->body, purpose, type);
        ADD(lowering->function->bookkeeping, *slot);
    }
    return *slot;
}

/* Says which exit is under way. It is left out if every `defer` has just one way to go on. */
struct route_variable {
    struct symbol *symbol;
    node_list stores;
    bool is_read;
};

static struct route_variable *route_variable(struct lowering *lowering, unsigned level) {
    while (lowering->routes.count <= level)
        ADD(lowering->routes,
            arena_make(lowering->arena, struct route_variable,
                       .symbol = build_symbol(lowering, lowering->function->body, "exit",
                                              lowering->unit->unsigned_type)));
    return lowering->routes.at[level];
}

void exits_begin_private(struct lowering *lowering, const struct node *at, node_list *out) {
    if (!lowering->region.is_inside || lowering->region.route)
        return;
    struct symbol *symbol = build_temporary(lowering, at, "exit", lowering->unit->unsigned_type,
                                            build_text(lowering, at, "0", NULL), out);
    lowering->region.route = arena_make(lowering->arena, struct route_variable, .symbol = symbol);
    ADD(*out, build_statement(lowering, build_text(lowering, at, "(void)$0",
                                                   build_variable(lowering, at, symbol), NULL)));
}

void exits_shield(struct lowering *lowering, struct node *body, node_list *out) {
    const struct type *type =
        type_basic(lowering->arena, TYPE_OTHER, "struct caw__shield", 3 * (int)sizeof(void *));
    struct symbol *shield = build_temporary(lowering, body, "shield", type, NULL, out);
    ADD(*out, build_statement(lowering, build_text(lowering, body, "caw__shield_enter($0)",
                                                   build_address(lowering, body, shield), NULL)));
    ADD(*out, body);
    ADD(*out, build_statement(lowering, build_text(lowering, body, "caw__shield_leave($0)",
                                                   build_address(lowering, body, shield), NULL)));
}

struct node *exits_defer(struct lowering *lowering, struct cleanup *cleanup, struct node *body) {
    struct node at = {.begin = cleanup->at, .end = cleanup->at, .scope = body->scope};
    struct deferral *deferral =
        arena_make(lowering->arena, struct deferral, .label = build_new_label(lowering, "defer"),
                   .dispatch = build(lowering, N_SEQUENCE, &at, NULL),
                   .route = lowering->region.route ? lowering->region.route
                                                   : route_variable(lowering, cleanup->level));
    ADD(lowering->deferrals, deferral);
    cleanup->lowered = deferral;
    lowering->newest = cleanup;
    if (lowering->machine)
        lowering->machine->needs_closing = true;
    node_list steps = {0};
    ADD(steps, build_label(lowering, &at, deferral->label));
    if (body->suspends)
        exits_shield(lowering, body, &steps);
    else
        ADD(steps, body);
    ADD(steps, deferral->dispatch);
    struct node *never = build_text(lowering, &at, "0", NULL);
    never->is_zero = true;
    return build(lowering, N_IF, &at, never, build_list(lowering, N_BLOCK, &at, steps), NULL);
}

static const struct cleanup *first_pending(const struct cleanup *from, const struct cleanup *to) {
    while (from != to && !from->lowered)
        from = from->outer;
    return from == to ? NULL : from;
}

bool exits_are_pending(const struct cleanup *from, const struct cleanup *to) {
    return first_pending(from, to) != NULL;
}

static void add_ending(struct lowering *lowering, struct deferral *deferral, unsigned route,
                       struct node *action) {
    each (ending, deferral->endings)
        if (ending->route == route)
            return;
    ADD(deferral->endings, arena_make(lowering->arena, struct ending, route, action));
}

static struct node *number(struct lowering *lowering, const struct node *at, unsigned value) {
    return build_text(lowering, at, arena_format(lowering->arena, "%u", value), NULL);
}

static struct symbol **returned(struct lowering *lowering) {
    if (returns_value(lowering->function->type))
        bookkeeping(lowering, &lowering->returned, "returned", lowering->function->type->target);
    return &lowering->returned;
}

static struct symbol **unwinding(struct lowering *lowering) {
    if (function_is_generator(lowering->function) && lowering->function->coro_kind->is_async)
        bookkeeping(lowering, &lowering->unwinding, "unwinding", lowering->unit->int_type);
    return &lowering->unwinding;
}

/* Keeps what only another route reads out of the frame. */
static void forget_unless(struct lowering *lowering, const struct node *at, const void *route,
                          struct symbol **variable, node_list *out) {
    if (route == variable || !*variable)
        return;
    ADD(*out, build(lowering, N_FORGET, at, NULL));
    list_last(*out)->symbol = *variable;
}

static void store_route(struct lowering *lowering, const struct node *at,
                        const struct deferral *deferral, unsigned id, node_list *out) {
    ADD(*out, build_store(lowering, deferral->route->symbol, number(lowering, at, id)));
    ADD(deferral->route->stores, list_last(*out));
}

void exits_leave(struct lowering *lowering, const struct node *at, struct cleanup *from,
                 const struct cleanup *to, const void *route, struct node *action, node_list *out) {
    const struct cleanup *cleanup = first_pending(from, to);
    if (!cleanup) {
        ADD(*out, action);
        return;
    }
    unsigned id = GPOINTER_TO_UINT(g_hash_table_lookup(lowering->route_numbers, route));
    if (!id) {
        id = g_hash_table_size(lowering->route_numbers) + 1;
        g_hash_table_insert(lowering->route_numbers, (void *)route, GUINT_TO_POINTER(id));
    }
    if (lowering->machine && cleanup->level == 0) {
        forget_unless(lowering, at, route, returned(lowering), out);
        forget_unless(lowering, at, route, unwinding(lowering), out);
    }
    struct label *innermost = cleanup->lowered->label;
    store_route(lowering, at, cleanup->lowered, id, out);
    for (const struct cleanup *next; (next = first_pending(cleanup->outer, to)); cleanup = next) {
        if (next->lowered->route != cleanup->lowered->route)
            store_route(lowering, at, next->lowered, id, out);
        cleanup->lowered->next = next->lowered;
    }
    ADD(*out, build_goto(lowering, at, innermost));
    add_ending(lowering, cleanup->lowered, id, action);
}

static struct node *finish(struct lowering *lowering, const struct node *at, struct node *value) {
    if (!lowering->machine)
        return build(lowering, N_RETURN, at, value, NULL);
    const char *status = function_is_generator(lowering->function) ? "CAW__EXHAUSTED" : "CAW_DONE";
    struct node *done = build(lowering, N_RETURN, at, build_text(lowering, at, status, NULL), NULL);
    if (!value)
        return done;
    struct node *result = build_text(lowering, at, "*caw_result", NULL);
    result->type = result_type(lowering->arena, lowering->function->type);
    return build(lowering, N_SEQUENCE, at, build(lowering, N_INITIALIZE, at, result, value, NULL),
                 done, NULL);
}

void exits_return(struct lowering *lowering, const struct node *at, struct node *value,
                  node_list *out) {
    if (exits_are_pending(at->pending, NULL) && *returned(lowering)) {
        if (value)
            ADD(*out, build_store(lowering, lowering->returned, value));
        value = build_variable(lowering, at, lowering->returned);
    }
    exits_leave(lowering, at, at->pending, NULL, &lowering->returned, finish(lowering, at, value),
                out);
}

void exits_end_function(struct lowering *lowering, const struct node *at, node_list *out) {
    struct node *value = NULL;
    if (function_is_main(lowering->function) && returns_value(lowering->function->type))
        value = build_text(lowering, at, "0", NULL);
    else if (!lowering->machine && !exits_are_pending(at->pending, NULL) && *returned(lowering))
        value = build_variable(lowering, at, lowering->returned);
    exits_return(lowering, at, value, out);
}

/* Only an async generator's defers can suspend, and so lose the context that holds the signal. */
void exits_unwind(struct lowering *lowering, const struct node *at, node_list *out) {
    struct node *action = finish(lowering, at, NULL);
    if (exits_are_pending(at->pending, NULL) && *unwinding(lowering)) {
        struct node *signal = build_text(lowering, at, "caw_cx->signal", NULL);
        ADD(*out, build_store(lowering, lowering->unwinding, signal));
        ADD(*out, build_statement(lowering, build_text(lowering, at, "caw_cx->signal = 0", NULL)));
        action = build(lowering, N_SEQUENCE, at,
                       build(lowering, N_INITIALIZE, at, signal,
                             build_variable(lowering, at, lowering->unwinding), NULL),
                       action, NULL);
    }
    exits_leave(lowering, at, at->pending, NULL, &lowering->unwinding, action, out);
}

/* May say true when it cannot; that only costs a route that is never taken. */
bool exits_falls_through(const struct node *statement) {
    switch (statement->kind) {
    case N_GOTO:
    case N_COMPUTED_GOTO:
    case N_BREAK:
    case N_CONTINUE:
    case N_RETURN:
        return false;
    case N_BLOCK:
    case N_SEQUENCE:
    case N_LABEL:
    case N_CASE:
        return !statement->kids.count || exits_falls_through(LAST_KID(statement));
    case N_IF:
        return statement->kids.count < 3 || exits_falls_through(KID(statement, 1)) ||
               exits_falls_through(KID(statement, 2));
    case N_SWITCH:
        return !statement->loop->has_default || statement->loop->has_break ||
               exits_falls_through(LAST_KID(statement));
    default:
        return !node_is_loop(statement) || statement->loop->has_break ||
               !node_is_endless(statement);
    }
}

/* No jump may enter the scope of a variable-length array, or of a cleanup that the compiler runs.
 */
static bool bars_jumps(const struct node *node) {
    if (node->kind == N_DECLARATOR)
        return node->symbol->type->is_variably_modified ||
               (node->symbol->cleanup_function && !symbol_has_deferred_cleanup(node->symbol));
    if (node->kind == N_DECLARATION || node->kind == N_SEQUENCE || node->kind == N_LABEL)
        each_kid (kid, node)
            if (bars_jumps(kid))
                return true;
    return false;
}

unsigned exits_closing_brace(const struct lowering *lowering, const struct node *block) {
    const struct token *last = token_before(lowering->unit->source, block->end);
    return last->sign == '}' ? last->begin : block->end - 1;
}

void exits_end_block(struct lowering *lowering, struct node *block, struct cleanup *outer) {
    struct cleanup *newest = lowering->newest;
    lowering->newest = outer;
    if (newest == outer || !exits_falls_through(block))
        return;
    unsigned brace = exits_closing_brace(lowering, block);
    const struct node at = {.begin = brace, .end = brace, .scope = block->scope};
    struct label *end = build_new_label(lowering, "end");
    node_list steps = {0};
    exits_leave(lowering, &at, newest, outer, end, build_goto(lowering, &at, end), &steps);
    /* The jump to the end comes from the first `defer`, so it passes the later declarations. */
    bool ends_outside = false;
    each_kid (kid, block)
        ends_outside |= bars_jumps(kid);
    if (!ends_outside)
        ADD(steps, build_label(lowering, &at, end));
    ADD(block->kids, build_list(lowering, N_SEQUENCE, &at, steps));
    if (ends_outside)
        build_replace(block, build(lowering, N_BLOCK, block, node_clone(lowering->arena, block),
                                   build_label(lowering, &at, end), NULL));
}

void exits_finish(struct lowering *lowering) {
    each (deferral, lowering->deferrals) {
        struct node *dispatch = deferral->dispatch;
        each (ending, deferral->endings) {
            struct node *action = ending->action;
            if (deferral->next || ending != list_last(deferral->endings)) {
                struct route_variable *route = deferral->route;
                route->is_read = true;
                struct node *test = build_text(lowering, dispatch, "$0 == $1",
                                               build_variable(lowering, dispatch, route->symbol),
                                               number(lowering, dispatch, ending->route), NULL);
                if (action->kind == N_SEQUENCE)
                    action = build(lowering, N_BLOCK, dispatch, action, NULL);
                action = build(lowering, N_IF, dispatch, test, action, NULL);
            }
            ADD(dispatch->kids, action);
        }
        if (deferral->next)
            ADD(dispatch->kids, build_goto(lowering, dispatch, deferral->next->label));
    }
    each (route, lowering->routes) {
        if (route->is_read)
            ADD(lowering->function->bookkeeping, route->symbol);
        else
            each (store, route->stores)
                build_replace(store, build(lowering, N_SEQUENCE, store, NULL));
    }
}

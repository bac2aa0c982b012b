#include "adopt/facts.h"

#include "adopt/barriers.h"
#include "adopt/flows.h"
#include "ir/destinations.h"

struct walk {
    struct unit *unit;
    struct flows flows;
    use_list uses;
    GHashTable *values; /* by node: the slot of its value */

    struct function *function;
    const char *obstacle; /* to all of its calls */
    GHashTable *barriers; /* those that a va_list is used after */
    unsigned unevaluated;
    struct slot *initialized;
};

bool use_is_users_await(const struct use *use) {
    return use->written_await && use->slot->is_declared && use->function->flavor &&
           use->function->flavor->is_async && !use->function->is_adopted;
}

static void stand_at(struct walk *walk, const struct node *node) {
    walk->flows.site =
        source_position(walk->unit->source, MIN(node->begin, walk->unit->source->size));
    walk->flows.site.file = g_intern_string(walk->flows.site.file);
}

static struct place place_of(const struct walk *walk, const struct node *node) {
    return (struct place){g_hash_table_lookup(walk->values, node), node->type};
}

/* Such as NULL, and the -1 that some libraries cast to a pointer to say something special. */
static bool is_number(const struct node *node) {
    each_kid (kid, node)
        if (!node_is_unevaluated(kid) && !is_number(kid))
            return false;
    return node->kind == N_CONSTANT || node->kind == N_PAREN || node->kind == N_IMPLICIT ||
           node->kind == N_CAST || node->kind == N_OPERATOR;
}

static void copy(struct walk *walk, const struct node *value, struct place to) {
    if (!value->type || !to.type || (!value->type->target && !to.type->target) ||
        (flows_follow(to.type) && is_number(value)))
        return;
    stand_at(walk, value);
    flows_copy(&walk->flows, place_of(walk, value), to);
}

static struct place temporary(struct walk *walk, const struct node *node) {
    return (struct place){flows_temporary(&walk->flows, SLOT_POINTER, node->type), node->type};
}

static struct use *add_use(struct walk *walk, struct node *node, const struct slot *slot) {
    struct use *use = arena_make(walk->unit->arena, struct use, node, walk->function, .slot = slot);
    list_add(walk->unit->arena, walk->uses, use);
    return use;
}

static struct slot *read_name(struct walk *walk, struct node *node) {
    struct place function = {flows_function(&walk->flows, node->function), node->function->type};
    struct place name = {flows_temporary(&walk->flows, SLOT_NAME, function.type), function.type};
    flows_copy(&walk->flows, function, name);
    if (name.slot)
        add_use(walk, node, name.slot);
    return name.slot;
}

/* Atomic operations and the like may move a value between any of their operands, but va_arg has
 * none that could hold it. */
static struct slot *read_builtin(struct walk *walk, const struct node *node, unsigned first) {
    struct place shared = {0};
    for (unsigned i = first; i < node->kids.count; i++) {
        struct place operand = place_of(walk, KID(node, i));
        if (!operand.slot || operand.slot->kind == SLOT_OTHER)
            continue;
        shared = shared.slot ? shared : temporary(walk, KID(node, i));
        flows_copy(&walk->flows, operand, shared);
        flows_copy(&walk->flows, shared, operand);
    }
    struct place result = temporary(walk, node);
    if (shared.slot && result.slot)
        flows_copy(&walk->flows, shared, result);
    else
        flows_find(&walk->flows, result);
    return result.slot;
}

static bool is_builtin(const struct function *function) {
    return g_str_has_prefix(function->name, "__builtin_") ||
           g_str_has_prefix(function->name, "__sync_");
}

/* Whoever is outside may call a function that it gets as a variable argument, unless it prints. */
static void pass_untyped(struct walk *walk, const struct node *argument, struct slot *callee) {
    struct place value = place_of(walk, argument);
    struct graph *graph = walk->flows.graph;
    flows_lose(&walk->flows, value);
    if (!value.slot || !type_callee(value.type) || callee->kind != SLOT_FUNCTION ||
        strstr(callee->name, "printf"))
        return;
    struct slot *rest =
        graph_get(graph, SLOT_POINTER, arena_format(walk->unit->arena, "%s(...)", callee->name));
    graph_connect(graph, EDGE_EXPOSURE, callee, rest, walk->flows.site);
    graph_connect(graph, EDGE_ONE_WAY, value.slot, rest, walk->flows.site);
}

static void pass_arguments(struct walk *walk, const struct node *call, struct slot *callee) {
    const struct type *signature = call_signature(call);
    unsigned first = call_callee_index(call) + 1;
    for (unsigned i = 0; first + i < call->kids.count; i++) {
        const struct node *argument = KID(call, first + i);
        const struct type *type = i < signature->parameters.count ? signature->parameters.at[i]
                                  : signature->has_prototype      ? NULL
                                                                  : argument->type;
        stand_at(walk, argument);
        if (type)
            copy(walk, argument,
                 (struct place){flows_part(&walk->flows, callee, i + 1, type), type});
        else
            pass_untyped(walk, argument, callee);
    }
}

static void add_call(struct walk *walk, struct node *call, struct slot *callee,
                     struct node *written_await) {
    struct use *use = add_use(walk, call, callee);
    use->written_await = written_await;
    use->is_evaluated = walk->function && !walk->unevaluated;
    if (!use->is_evaluated)
        return;
    use->barrier = walk->obstacle ? walk->obstacle
                   : g_hash_table_contains(walk->barriers, call)
                       ? "a va_list is used after the call"
                       : NULL;
    enum edge_kind kind = call->kind == N_LATER ? EDGE_DEFERRAL
                          : use->barrier        ? EDGE_BARRIER
                                                : EDGE_CALL;
    stand_at(walk, call);
    graph_connect(walk->flows.graph, kind, callee, flows_function(&walk->flows, walk->function),
                  walk->flows.site)
        ->reason = g_intern_string(use->barrier);
}

static void visit(struct walk *walk, struct node *node, struct node *written_await);

static struct slot *read_call(struct walk *walk, struct node *call, struct node *written_await) {
    const struct function *function = call_function(call);
    each_kid (kid, call)
        if (!function || kid != call_callee(call))
            visit(walk, kid, NULL);
    stand_at(walk, call);
    if (function && is_builtin(function))
        return read_builtin(walk, call, 1);
    struct slot *callee =
        function ? flows_function(&walk->flows, function) : place_of(walk, call_callee(call)).slot;
    if (!callee || !call_signature(call))
        return NULL;
    pass_arguments(walk, call, callee);
    add_call(walk, call, callee, written_await);
    struct place result = {flows_part(&walk->flows, callee, 0, call_signature(call)->target),
                           call_signature(call)->target};
    if (call->has_dest)
        flows_copy(&walk->flows, result,
                   (struct place){place_of(walk, KID(call, 0)).slot, KID(call, 0)->type->target});
    return result.slot;
}

static struct slot *read_conversion(struct walk *walk, const struct node *node) {
    const struct node *operand = LAST_KID(node);
    bool keeps_type =
        node->kind == N_IMPLICIT && (node_is_decay(node) || type_same(node->type, operand->type) ||
                                     (operand->type->kind == TYPE_FUNCTION && node->type->target &&
                                      type_same(node->type->target, operand->type)));
    if (keeps_type)
        return place_of(walk, operand).slot;
    struct place result = temporary(walk, node);
    copy(walk, operand, result);
    return result.slot;
}

static struct slot *read_operator(struct walk *walk, const struct node *node) {
    struct slot *left = place_of(walk, KID(node, 0)).slot,
                *right = place_of(walk, LAST_KID(node)).slot;
    if (left && right && left->kind != SLOT_OTHER && right->kind != SLOT_OTHER) {
        graph_connect(walk->flows.graph, EDGE_SHARE, left, right, walk->flows.site);
        graph_connect(walk->flows.graph, EDGE_SHARE, right, left, walk->flows.site);
    }
    return left ? left : right;
}

static struct slot *read_choice(struct walk *walk, const struct node *node) {
    struct place result = temporary(walk, node);
    for (unsigned i = node->kind == N_CONDITIONAL; i < node->kids.count; i++)
        copy(walk, KID(node, i), result);
    return result.slot;
}

static void initialize(void *context, const struct destination *to, const struct node *value) {
    struct walk *walk = context;
    copy(walk, value,
         (struct place){to->member ? flows_member(&walk->flows, to->member) : walk->initialized,
                        to->type});
}

static struct slot *read_object(struct walk *walk, const struct node *node, struct slot *slot) {
    walk->initialized = slot;
    destinations_visit(walk->function, node, initialize, walk);
    return slot;
}

static void read_declarator(struct walk *walk, const struct node *node) {
    const struct symbol *symbol = node->symbol;
    if (symbol_is_type(symbol) || symbol->type->kind == TYPE_FUNCTION)
        return;
    struct slot *slot = flows_variable(&walk->flows, walk->function, symbol);
    /* front/flatten.c will have it pass through a void *. */
    if (symbol->type->is_variably_modified)
        flows_lose(&walk->flows, (struct place){slot, symbol->type});
    read_object(walk, node, slot);
}

/* The kids have been read. */
static struct slot *read_node(struct walk *walk, struct node *node) {
    struct flows *flows = &walk->flows;
    switch (node->kind) {
    case N_VARIABLE:
    case N_STATIC:
        return flows_variable(flows, walk->function, node->symbol);
    case N_FUNCTION:
        return read_name(walk, node);
    case N_MEMBER:
        return flows_member(flows, node->member);
    case N_IMPLICIT:
    case N_CAST:
        return read_conversion(walk, node);
    case N_OPERATOR:
    case N_SUBSCRIPT:
    case N_UPDATE:
        return read_operator(walk, node);
    case N_CONDITIONAL:
    case N_ELVIS:
    case N_SELECTION:
        return read_choice(walk, node);
    case N_ASSIGN:
        copy(walk, KID(node, 1), place_of(walk, KID(node, 0)));
        return place_of(walk, KID(node, 0)).slot;
    case N_LITERAL:
        return read_object(walk, node, temporary(walk, node).slot);
    case N_DECLARATOR:
        read_declarator(walk, node);
        return NULL;
    case N_RETURN:
        each_kid (value, node) {
            const struct type *type = walk->function->type->target;
            copy(walk, value,
                 (struct place){flows_part(flows, flows_function(flows, walk->function), 0, type),
                                type});
        }
        return NULL;
    case N_BUILTIN:
        return read_builtin(walk, node, 0);
    case N_YIELD:
        each_kid (value, node)
            flows_lose(flows, place_of(walk, value));
        return read_builtin(walk, node, node->kids.count);
    case N_FOREACH:
        if (KID(node, 1)->kind == N_DECLARATOR)
            flows_find(flows,
                       (struct place){flows_variable(flows, walk->function, KID(node, 1)->symbol),
                                      KID(node, 1)->symbol->type});
        return NULL;
    case N_OPAQUE:
    case N_UNKNOWN:
        diag_fix(
            unit_error(walk->unit, node->begin, "the calls in this construct cannot be followed"),
            "move it into a file that is not adopted");
        return NULL;
    case N_TYPE_PART:
        return NULL;
    default: /* what has a value has its last kid's */
        return node->kids.count ? place_of(walk, LAST_KID(node)).slot : NULL;
    }
}

static void visit(struct walk *walk, struct node *node, struct node *written_await) {
    struct slot *value = NULL;
    if (node->kind == N_CALL || node->kind == N_LATER) {
        value = read_call(walk, node, written_await);
    } else {
        walk->unevaluated += node_is_unevaluated(node);
        each_kid (kid, node)
            visit(walk, kid,
                  node->kind == N_AWAIT     ? node
                  : node_bare(node) != node ? written_await
                                            : NULL);
        walk->unevaluated -= node_is_unevaluated(node);
        if (node->kind == N_OPERATOR || node->kind == N_DECLARATOR || flows_follow(node->type))
            stand_at(walk, node);
        value = read_node(walk, node);
    }
    if (value && (!node->type || flows_follow(node->type)))
        g_hash_table_insert(walk->values, node, value);
}

static void find_cleanups(const struct unit *unit) {
    each (function, unit->functions)
        each (symbol, function->symbols) {
            struct function *cleanup =
                symbol->cleanup_function
                    ? g_hash_table_lookup(unit->functions_by_name, symbol->cleanup_function)
                    : NULL;
            if (cleanup)
                cleanup->is_cleanup = true;
        }
}

static void read_function(struct walk *walk, struct function *function,
                          const struct adoption_list *list) {
    const struct slot *slot = flows_function(&walk->flows, function);
    g_autoptr(GHashTable) barriers = barriers_of_lists(function);
    walk->function = function;
    walk->barriers = barriers;
    walk->obstacle =
        list_find(list, "plain", function->name) || list_find(list, "plain", slot->name)
            ? "--plain names it"
            : barriers_obstacle(walk->unit, function);
    each (parameter, function->parameters)
        flows_variable(&walk->flows, function, parameter);
    visit(walk, function->body, NULL);
    walk->function = NULL;
}

struct facts facts_read(struct graph *graph, struct unit *unit, const struct adoption_list *list,
                        const char *file) {
    struct arena *arena = unit->arena;
    struct walk walk = {
        .unit = unit,
        .flows = {graph, arena, file, arena_addresses(arena), .overlays = arena_names(arena)},
        .values = arena_addresses(arena)};
    find_cleanups(unit);
    each (item, unit->items) {
        if (item->node && item->function)
            read_function(&walk, item->function, list);
        else if (item->node)
            visit(&walk, item->node, NULL);
    }
    return (struct facts){walk.uses, walk.flows.slots, walk.values};
}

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
    return use->written_await && use->slot->is_declared && use->function->coro_kind &&
           use->function->coro_kind->is_async && !use->function->is_adopted;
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
    if (function.type->is_variadic || !function.type->has_prototype)
        graph_connect(walk->flows.graph, EDGE_DEMAND, name.slot, function.slot, walk->flows.site);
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
    graph_connect(graph, EDGE_OUTSIDE, callee, rest, walk->flows.site);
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

static const struct node *uncast(const struct node *node) {
    node = node_bare(node);
    return node->kind == N_CAST ? uncast(LAST_KID(node)) : node;
}

/* The pointer that it was before it became a void *. */
static struct place with_type(const struct walk *walk, const struct node *value) {
    struct place place = place_of(walk, uncast(value));
    place.type = type_decayed(walk->unit->arena, place.type);
    return place;
}

/* To copy an object's bytes into another is as good as a cast of its address. */
static void read_memcpy(struct walk *walk, const struct node *call) {
    const char *name = call_name(call);
    if (call->kind != N_CALL || call->kids.count < 3 ||
        !(strstr(name, "memcpy") || strstr(name, "memmove")))
        return;
    struct place to = with_type(walk, KID(call, 1)), from = with_type(walk, KID(call, 2));
    if (to.type->kind == TYPE_POINTER && from.type->kind == TYPE_POINTER)
        flows_copy(&walk->flows, from, to);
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
    enum edge_kind kind = call->kind == N_DEFERRED_CALL ? EDGE_DEFERRAL
                          : use->barrier                ? EDGE_BARRIER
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
    read_memcpy(walk, call);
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

/* As in `(destructor)fclose`. An async pointer gets a stand-in that has the type of the cast. */
static struct node *name_without_result(const struct node *cast) {
    struct node *name = node_bare(LAST_KID(cast));
    name = name->kind == N_ADDRESS ? node_bare(KID(name, 0)) : name;
    const struct type *wanted = type_callee(cast->type);
    if (name->kind != N_FUNCTION || !wanted || wanted->target->kind != TYPE_VOID ||
        !wanted->parameters.count)
        return NULL;
    const struct type *given = name->function->type;
    return given->target->kind != TYPE_VOID && given->has_prototype && !given->is_variadic &&
                   given->parameters.count == wanted->parameters.count &&
                   !function_is_generator(name->function)
               ? name
               : NULL;
}

/* `(void **)((char *)object + offset)` may lead to any member, and so may a sum with a void *. */
static void read_offset(struct walk *walk, const struct node *operand, struct place result) {
    struct place base = with_type(walk, operand);
    bool is_sum = false;
    for (; uncast(operand)->kind == N_OPERATOR; is_sum = true)
        base = with_type(walk, operand = KID(uncast(operand), 0));
    const struct type *element = result.type->target;
    if (!result.slot || element->kind != TYPE_POINTER || !base.type->target)
        return;
    if (element->target->kind == TYPE_VOID)
        flows_open(&walk->flows, base.type->target);
    else if (is_sum && base.type->target->kind == TYPE_VOID)
        flows_copy(&walk->flows, (struct place){NULL, walk->unit->int_type}, result);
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
    struct node *name = name_without_result(node);
    read_offset(walk, operand, result);
    if (!name || !result.slot) {
        copy(walk, operand, result);
        return result.slot;
    }
    struct type *stand_in = arena_alloc(walk->unit->arena, sizeof *stand_in);
    *stand_in = *name->function->type;
    stand_in->target = walk->unit->void_type;
    name->drops_result = result.slot->marks[MARK_SILENT].is_set = true;
    flows_copy(&walk->flows, (struct place){place_of(walk, name).slot, stand_in}, result);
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
    if (symbol_is_type(symbol) || symbol->type->kind == TYPE_FUNCTION ||
        (symbol->linkage == LINKAGE_EXTERNAL && !symbol->is_defined))
        return;
    struct slot *slot = flows_variable(&walk->flows, walk->function, symbol);
    /* front/flatten.c has an array of variable length pass through a void *, and a section is read
     * by another name. */
    if (symbol->type->is_variably_modified || symbol->has_section)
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
    if (node->kind == N_CALL || node->kind == N_DEFERRED_CALL) {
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

static void add_used(GHashTable *used, GPtrArray *trees, const struct node *node) {
    if (node->kind == N_FUNCTION && g_hash_table_add(used, node->function) && node->function->body)
        g_ptr_array_add(trees, node->function->body);
    each_kid (kid, node)
        add_used(used, trees, kid);
}

/* A header's inline function that nobody calls may name a part of a library that is not built. */
static GHashTable *find_used(const struct unit *unit) {
    GHashTable *used = arena_addresses(unit->arena);
    g_autoptr(GPtrArray) trees = g_ptr_array_new();
    each (item, unit->items) {
        const struct function *function = item->function;
        if (item->node &&
            !(function && function->is_static && function->is_inline && !function->is_cleanup))
            g_ptr_array_add(trees, item->node);
    }
    for (unsigned i = 0; i < trees->len; i++)
        add_used(used, trees, trees->pdata[i]);
    return used;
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

/* The two are one function, so each is async if the other is. */
static void read_alias(struct walk *walk, struct function *alias) {
    struct function *target = g_hash_table_lookup(walk->unit->functions_by_name, alias->alias_of);
    if (!target || !target->body)
        return;
    each (known, target->aliases)
        if (known == alias)
            return;
    list_add(walk->unit->arena, target->aliases, alias);
    struct place both[] = {{flows_function(&walk->flows, alias), alias->type},
                           {flows_function(&walk->flows, target), target->type}};
    both[0].slot->is_defined = true;
    stand_at(walk, target->body);
    flows_copy(&walk->flows, both[0], both[1]);
    flows_copy(&walk->flows, both[1], both[0]);
}

struct facts facts_read(struct graph *graph, struct unit *unit, const struct adoption_list *list,
                        const char *file) {
    struct arena *arena = unit->arena;
    struct walk walk = {
        .unit = unit,
        .flows = {graph, arena, file, arena_addresses(arena), .overlays = arena_names(arena)},
        .values = arena_addresses(arena)};
    find_cleanups(unit);
    walk.flows.used = find_used(unit);
    each (item, unit->items) {
        if (item->node && item->function)
            read_function(&walk, item->function, list);
        else if (item->node)
            visit(&walk, item->node, NULL);
        else if (item->function && item->function->alias_of)
            read_alias(&walk, item->function);
    }
    return (struct facts){walk.uses, walk.flows.slots, walk.values};
}

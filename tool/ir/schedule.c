/* Walks the graph of the calls that could embed their callee. A file may chain thousands of those,
 * so each walk keeps a stack of its own. */
#include "ir/schedule.h"

#include "ir/embeddings.h"

struct vertex {
    struct item *item;
    LIST(struct vertex) callees;
    const struct vertex *last_caller; /* so that each callee is listed once */
    unsigned next;                    /* the callee that a walk is at */
    unsigned number, lowest;          /* for finding cycles */
    bool is_open;
};
typedef LIST(struct vertex) vertex_list;

struct graph {
    struct arena *arena;
    vertex_list vertices;
    GHashTable *by_function;
    vertex_list on_stack; /* those whose frame may be a C local */
    vertex_list repeated; /* those whose frame may exist at each level of a recursion */
};

static struct standing *standing_of(const struct vertex *vertex) {
    return &vertex->item->function->standing;
}

static void note_on_stack(struct graph *graph, struct vertex *vertex) {
    if (!standing_of(vertex)->may_be_on_stack)
        list_add(graph->arena, graph->on_stack, vertex);
    standing_of(vertex)->may_be_on_stack = true;
}

static void note_repeated(struct graph *graph, struct vertex *vertex) {
    if (!standing_of(vertex)->may_repeat)
        list_add(graph->arena, graph->repeated, vertex);
    standing_of(vertex)->may_repeat = true;
}

/* Where a callee's frame goes. That of caw_run_inline is a local of an entry point. */
enum home { HOME_FRAME, HOME_STACK, HOME_ENTRY, HOME_HEAP };

static void add_call(struct graph *graph, struct vertex *caller, const struct node *call,
                     enum home home) {
    struct function *function = call_function(call);
    struct vertex *callee = g_hash_table_lookup(graph->by_function, function);
    if (!callee || home == HOME_HEAP || function_may_be_replaced(function))
        return;
    if (home != HOME_FRAME)
        note_on_stack(graph, callee);
    if (callee == caller)
        note_repeated(graph, callee);
    if (callee == caller || home == HOME_ENTRY)
        return;
    if (home == HOME_STACK)
        g_hash_table_add(standing_of(caller)->stacked, function);
    if (callee->last_caller != caller)
        list_add(graph->arena, caller->callees, callee);
    callee->last_caller = caller;
}

/* Any other generator that is lent goes where its borrower does. */
static bool lends_from_here(const struct node *node) {
    if (node->kind == N_DEFERRED && node->form == DEFERRED_INLINE)
        return call_has_loans(LAST_KID(node));
    return node->kind == N_CALL && call_has_loans(node);
}

static void add_calls(struct graph *graph, struct vertex *caller, const struct node *node,
                      enum home home) {
    if (node->kind == N_FOREACH)
        home = node->suspends ? HOME_FRAME : HOME_STACK;
    else if (node->kind == N_DEFERRED && node->form == DEFERRED_INIT)
        home = node_holds(KID(node, 0), N_STATIC) ? HOME_FRAME : HOME_STACK;
    else if (node_is_embedding(node))
        home = HOME_FRAME;
    else if (lends_from_here(node))
        home =
            caller->item->function && caller->item->function->coro_kind ? HOME_FRAME : HOME_STACK;
    else if (node->kind == N_DEFERRED && node->form != DEFERRED_LENT)
        home = node->form == DEFERRED_INLINE ? HOME_ENTRY : HOME_HEAP;
    else if (node->kind == N_AWAIT || node->kind == N_YIELD_FROM)
        home = HOME_FRAME;
    if ((node->kind == N_CALL || node->kind == N_DEFERRED_CALL) && node->coro_kind)
        add_call(graph, caller, node, home);
    each_kid (kid, node)
        add_calls(graph, caller, kid, home);
}

/* Another file may loop over a generator by way of its generated header. With no heap to fall back
 * on, that is no more than a guess, and no reason to refuse the program. */
static bool is_placed_unseen(const struct function *function) {
    return function->has_named_entries || (!function->is_static && !function->coro_kind->is_async);
}

static void build(struct graph *graph, const struct unit *unit) {
    each (item, unit->items) {
        struct vertex *vertex = arena_make(graph->arena, struct vertex, .item = item);
        list_add(graph->arena, graph->vertices, vertex);
        if (!item->function || item->function->item != item || !item->function->coro_kind)
            continue;
        g_hash_table_insert(graph->by_function, item->function, vertex);
        if (!unit->no_heap && is_placed_unseen(item->function))
            note_on_stack(graph, vertex);
    }
    each (vertex, graph->vertices)
        if (vertex->item->function && vertex->item->node && vertex->item->is_rewritten) {
            standing_of(vertex)->stacked = arena_addresses(graph->arena);
            add_calls(graph, vertex, vertex->item->node, HOME_FRAME);
        }
}

/* What holds of a frame holds of those inside it. The lists grow as they are read. */
static void spread_to_callees(struct graph *graph) {
    each (vertex, graph->on_stack)
        each (callee, vertex->callees)
            note_on_stack(graph, callee);
    each (vertex, graph->repeated)
        each (callee, vertex->callees)
            note_repeated(graph, callee);
}

static void close_component(struct graph *graph, vertex_list *open, const struct vertex *root) {
    for (struct vertex *member = NULL; member != root;) {
        member = open->at[--open->count];
        member->is_open = false;
        member->next = 0;
        if (member != root)
            note_repeated(graph, member);
        if (member->item->function && member->item->function->item == member->item)
            standing_of(member)->component = root->number;
    }
}

/* Tarjan's strongly connected components. */
static void find_components(struct graph *graph) {
    vertex_list path = {0}, open = {0};
    unsigned count = 0;
    each (root, graph->vertices) {
        if (!root->number)
            list_add(graph->arena, path, root);
        while (path.count) {
            struct vertex *vertex = list_last(path);
            if (!vertex->number) {
                vertex->number = vertex->lowest = ++count;
                vertex->is_open = true;
                list_add(graph->arena, open, vertex);
            }
            if (vertex->next == vertex->callees.count) {
                path.count--;
                if (vertex->lowest == vertex->number)
                    close_component(graph, &open, vertex);
                continue;
            }
            struct vertex *callee = vertex->callees.at[vertex->next];
            if (!callee->number) {
                list_add(graph->arena, path, callee);
                continue;
            }
            if (callee->is_open)
                vertex->lowest = MIN(vertex->lowest, callee->lowest);
            vertex->next++;
        }
    }
}

static bool is_at_callee_below(const struct vertex *vertex) {
    return vertex->callees.at[vertex->next]->item->order > vertex->item->order;
}

/* The path has met itself. It gives up the last of its calls that goes down the file, of which each
 * cycle has one, so a callee that is defined above its caller is always embedded. */
static void break_cycle(vertex_list *path) {
    while (!is_at_callee_below(list_last(*path)))
        path->at[--path->count]->is_open = false;
    list_last(*path)->next++;
}

static bool is_scheduled(const struct vertex *vertex) {
    return vertex->item->turn;
}

static void schedule_from(struct graph *graph, struct vertex *root, vertex_list *path,
                          item_list *items) {
    list_add(graph->arena, *path, root);
    while (path->count) {
        struct vertex *vertex = list_last(*path);
        vertex->is_open = true;
        if (vertex->next == vertex->callees.count) {
            list_add(graph->arena, *items, vertex->item);
            vertex->item->turn = items->count;
            path->count--;
            continue;
        }
        struct vertex *callee = vertex->callees.at[vertex->next];
        if (is_scheduled(callee))
            vertex->next++;
        else if (callee->is_open)
            break_cycle(path);
        else
            list_add(graph->arena, *path, callee);
    }
}

item_list schedule_items(struct unit *unit) {
    struct graph graph = {.arena = unit->arena, .by_function = arena_addresses(unit->arena)};
    vertex_list path = {0};
    item_list items = {0};
    build(&graph, unit);
    find_components(&graph);
    spread_to_callees(&graph);
    each (vertex, graph.vertices)
        if (!is_scheduled(vertex))
            schedule_from(&graph, vertex, &path, &items);
    return items;
}

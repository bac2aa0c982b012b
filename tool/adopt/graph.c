#include "adopt/graph.h"

#define BIT(mark) (1u << (mark))

static const unsigned CARRIES[] = {
    [EDGE_CALL] = BIT(MARK_WAITS),
    [EDGE_BARRIER] = 0,
    [EDGE_DEFERRAL] = 0,
    [EDGE_FLOW] = BIT(MARK_WAITS) | BIT(MARK_ASYNC) | BIT(MARK_FOREIGN) | BIT(MARK_UNKNOWN) |
                  BIT(MARK_DISGUISED) | BIT(MARK_SILENT),
    [EDGE_SHARE] = BIT(MARK_ASYNC),
    [EDGE_ONE_WAY] = BIT(MARK_WAITS) | BIT(MARK_ASYNC) | BIT(MARK_DISGUISED) | BIT(MARK_SILENT),
    [EDGE_BYTES] = BIT(MARK_FOREIGN) | BIT(MARK_UNKNOWN),
    [EDGE_CAST] = BIT(MARK_FOREIGN) | BIT(MARK_UNKNOWN),
    [EDGE_DEMAND] = 0,
    [EDGE_VIEW] = BIT(MARK_FOREIGN),
    [EDGE_OUTSIDE] = BIT(MARK_OUTSIDE),
};

struct graph *graph_new(void) {
    struct arena *arena = arena_new();
    return arena_make(arena, struct graph, .arena = arena, .by_name = arena_names(arena));
}

void graph_free(struct graph *graph) {
    each (slot, graph->slots)
        g_clear_pointer(&slot->parts, g_ptr_array_unref);
    arena_free(graph->arena);
}

struct slot *graph_add(struct graph *graph, enum slot_kind kind, const char *name) {
    struct slot *slot = arena_make(graph->arena, struct slot, .kind = kind, .is_local = true,
                                   .name = name ? arena_copy(graph->arena, name, strlen(name)) : 0);
    list_add(graph->arena, graph->slots, slot);
    return slot;
}

struct slot *graph_get(struct graph *graph, enum slot_kind kind, const char *name) {
    struct slot *slot = g_hash_table_lookup(graph->by_name, name);
    if (!slot) {
        slot = graph_add(graph, kind, name);
        slot->is_local = false;
        g_hash_table_insert(graph->by_name, (char *)slot->name, slot);
    }
    /* Two declarations may differ on whether a void * is a pointer to a function. */
    if (slot->kind == SLOT_OTHER)
        slot->kind = kind;
    return slot;
}

struct slot *graph_part(struct graph *graph, struct slot *whole, unsigned index,
                        enum slot_kind kind) {
    if (!whole->parts)
        whole->parts = g_ptr_array_new();
    if (whole->parts->len <= index)
        g_ptr_array_set_size(whole->parts, (int)index + 1);
    struct slot *part = whole->parts->pdata[index];
    if (!part) {
        g_autofree char *name = !whole->name ? NULL
                                : index      ? g_strdup_printf("%s(%u)", whole->name, index)
                                             : g_strdup_printf("%s()", whole->name);
        part = whole->parts->pdata[index] =
            (whole->is_local ? graph_add : graph_get)(graph, kind, name);
        part->is_result = index == 0;
        graph_connect(graph, EDGE_OUTSIDE, whole, part, (struct position){0});
    }
    if (part->kind == SLOT_OTHER)
        part->kind = kind;
    return part;
}

struct edge *graph_connect(struct graph *graph, enum edge_kind kind, struct slot *from,
                           struct slot *to, struct position site) {
    if (!from || !to)
        return NULL;
    struct edge *edge = arena_make(graph->arena, struct edge, kind, from, to, .site = site);
    list_add(graph->arena, from->edges, edge);
    if (kind == EDGE_FLOW) {
        to->has_input = true;
        graph_connect(graph, EDGE_SHARE, to, from, site);
    }
    return edge;
}

static void merge(struct graph *graph, struct slot *a, struct slot *b) {
    graph_connect(graph, EDGE_FLOW, a, b, (struct position){0});
    graph_connect(graph, EDGE_FLOW, b, a, (struct position){0});
    for (unsigned i = 0; a->parts && b->parts && i < MIN(a->parts->len, b->parts->len); i++) {
        struct slot *mine = a->parts->pdata[i], *theirs = b->parts->pdata[i];
        if (mine && theirs && mine->kind == SLOT_POINTER && theirs->kind == SLOT_POINTER)
            merge(graph, mine, theirs);
    }
}

/* A type with no prototype, whose name ends in "()", stands for all that have its result. */
static void merge_with_types(struct graph *graph) {
    each (slot, graph->slots) {
        if (slot->by_type && slot->by_type->is_in_objects)
            merge(graph, slot, slot->by_type);
        if (slot->kind != SLOT_TYPE)
            continue;
        g_autofree char *vague =
            g_strdup_printf("%.*s()", (int)(strrchr(slot->name, '(') - slot->name), slot->name);
        struct slot *other = g_hash_table_lookup(graph->by_name, vague);
        if (other && other != slot)
            merge(graph, slot, other);
    }
}

static void merge_twins(struct graph *graph) {
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    each (slot, graph->slots) {
        struct slot *first = slot->twin_key ? g_hash_table_lookup(firsts, slot->twin_key) : NULL;
        if (first)
            merge(graph, first, slot);
        else if (slot->twin_key)
            g_hash_table_insert(firsts, (char *)slot->twin_key, slot);
    }
}

/* A type that no pointer has lost can only be had from one with fewer parameters. */
static void widen_types(struct graph *graph) {
    each (slot, graph->slots) {
        if (slot->kind != SLOT_TYPE || slot->has_input)
            continue;
        g_autofree char *name = g_strdup(slot->name);
        for (char *comma; (comma = strrchr(name, ','));) {
            memcpy(comma, ")", sizeof ")");
            struct slot *shorter = g_hash_table_lookup(graph->by_name, name);
            if (shorter && shorter->has_input && !strstr(name, "(*member)"))
                merge(graph, slot, shorter);
        }
    }
}

/* The set of the slots that the address of a struct gets to as a void *. */
static GHashTable *reach_of(struct slot *bytes) {
    GHashTable *reached = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_add(queue, bytes);
    for (unsigned i = 0; i < queue->len; i++)
        each (edge, ((struct slot *)queue->pdata[i])->edges)
            if (edge->kind == EDGE_BYTES && g_hash_table_add(reached, edge->to))
                g_ptr_array_add(queue, edge->to);
    return reached;
}

/* A struct may become a void *, and come back as another that begins alike. That is taken to happen
 * where the void * can be followed, and to a member that would otherwise never get a value. */
static void merge_views(struct graph *graph, bool is_whole_program) {
    g_autoptr(GHashTable) readers =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    each (slot, graph->slots)
        each (view, slot->edges) {
            if (view->kind != EDGE_VIEW || slot->is_erased)
                continue;
            if (!g_hash_table_contains(readers, view->reason))
                g_hash_table_insert(readers, (char *)view->reason, g_ptr_array_new());
            g_ptr_array_add(g_hash_table_lookup(readers, view->reason), view);
        }
    LIST(struct slot) pairs = {0};
    each (slot, graph->slots) {
        g_autoptr(GHashTable) reached = NULL;
        each (view, slot->edges) {
            const GPtrArray *alike = view->kind == EDGE_VIEW && slot->is_erased
                                         ? g_hash_table_lookup(readers, view->reason)
                                         : NULL;
            for (unsigned i = 0; alike && i < alike->len; i++) {
                const struct edge *other = alike->pdata[i];
                if (other->to == view->to)
                    continue;
                reached = reached ? reached : reach_of(slot);
                if (g_hash_table_contains(reached, other->from) ||
                    (is_whole_program && !other->to->has_input)) {
                    list_add(graph->arena, pairs, view->to);
                    list_add(graph->arena, pairs, other->to);
                }
            }
        }
    }
    for (unsigned i = 0; i < pairs.count; i += 2)
        merge(graph, pairs.at[i], pairs.at[i + 1]);
}

/* A container from outside may give back what the program has put in. What has lost its type is
 * taken to get the right one back. */
static bool carries(const struct edge *edge, enum mark mark) {
    return CARRIES[edge->kind] & BIT(mark) &&
           !(mark == MARK_UNKNOWN && edge->by_type && edge->by_type->has_input) &&
           !(mark == MARK_DISGUISED && (edge->to->kind == SLOT_TYPE || edge->to->is_recast));
}

/* Breadth first, so that each path is a shortest one. */
static void spread(struct graph *graph, enum mark mark) {
    LIST(struct slot) queue = {0};
    each (slot, graph->slots)
        if (slot_has(slot, mark))
            list_add(graph->arena, queue, slot);
    each (slot, queue)
        each (edge, slot->edges)
            if (carries(edge, mark) && !slot_has(edge->to, mark)) {
                edge->to->marks[mark].is_set = true;
                edge->to->marks[mark].by = edge;
                list_add(graph->arena, queue, edge->to);
            }
}

/* A cast cannot change the form of a pointer, and a plain function gets a stand-in of its own type.
 */
static bool disguises(const struct edge *edge) {
    return edge->kind == EDGE_CAST && (!edge->from->is_untyped || edge->from->kind == SLOT_NAME) &&
           (slot_has(edge->from, MARK_ASYNC) || slot_has(edge->to, MARK_ASYNC));
}

/* A table may keep functions of many types under one, and cast each back before it is called. */
static bool restores(const struct edge *cast) {
    return slot_has(cast->from, MARK_DISGUISED) && !slot_has(cast->from, MARK_SILENT) &&
           cast->by_type->has_input;
}

static void spread_disguises(struct graph *graph, enum slot_kind source) {
    each (slot, graph->slots)
        each (edge, slot->edges)
            if (slot->kind == source && disguises(edge) && !restores(edge) &&
                !slot_has(edge->to, MARK_DISGUISED)) {
                edge->to->marks[MARK_DISGUISED].is_set = true;
                edge->to->marks[MARK_DISGUISED].by = edge;
            }
    spread(graph, MARK_DISGUISED);
}

static bool meet_demands(struct graph *graph) {
    bool has_grown = false;
    each (slot, graph->slots)
        each (edge, slot->edges)
            if (edge->kind == EDGE_DEMAND && slot_has(slot, MARK_ASYNC) && edge->to->is_defined &&
                !slot_has(edge->to, MARK_WAITS)) {
                edge->to->marks[MARK_WAITS].is_set = has_grown = true;
                edge->to->marks[MARK_WAITS].by = edge;
            }
    return has_grown;
}

void graph_solve(struct graph *graph, bool is_whole_program) {
    merge_twins(graph);
    merge_views(graph, is_whole_program);
    if (is_whole_program)
        widen_types(graph);
    merge_with_types(graph);
    each (slot, graph->slots) {
        slot->marks[MARK_WAITS].is_set |= slot->is_declared;
        slot->marks[MARK_OUTSIDE].is_set |=
            is_whole_program && slot->is_external && !slot->is_defined;
    }
    do {
        spread(graph, MARK_WAITS);
        each (slot, graph->slots)
            slot->marks[MARK_ASYNC].is_set |= slot_has(slot, MARK_WAITS);
        spread(graph, MARK_ASYNC);
    } while (meet_demands(graph));
    spread(graph, MARK_OUTSIDE);
    each (slot, graph->slots)
        if (slot->is_result && slot_has(slot, MARK_OUTSIDE) && !slot->is_declared)
            slot->marks[slot->kind == SLOT_OTHER ? MARK_UNKNOWN : MARK_FOREIGN].is_set = true;
    spread(graph, MARK_FOREIGN);
    spread(graph, MARK_UNKNOWN);
    spread(graph, MARK_SILENT);
    spread_disguises(graph, SLOT_NAME);
    spread_disguises(graph, SLOT_POINTER);
}

const struct edge *slot_cause(const struct slot *slot, enum mark mark) {
    return slot->marks[mark == MARK_ASYNC && slot_has(slot, MARK_WAITS) ? MARK_WAITS : mark].by;
}

const struct slot *slot_origin(const struct slot *slot, enum mark mark) {
    for (const struct edge *edge; (edge = slot_cause(slot, mark));) {
        slot = edge->from;
        if (slot->name)
            return slot;
    }
    return NULL;
}

/* The control flow graph, reduced to the states and the end.
 *
 * A function of n optional awaits has n squared transitions. The diagram stays linear by keeping a
 * point of the graph, as a junction, wherever taking it out would multiply edges. */
#include "inspect/builder.h"

enum { EDGES_TO_SPARE = 2, MANY_NODES = 40, LONGEST_EDGE = 6 };

struct vertex {
    GPtrArray *before, *after; /* NULL if it cannot be reached, or has been taken out */
    struct model_node *node;
};

static void open_vertex(struct vertex *vertex) {
    vertex->before = g_ptr_array_new();
    vertex->after = g_ptr_array_new();
}

static void close_vertex(struct vertex *vertex) {
    g_clear_pointer(&vertex->before, g_ptr_array_unref);
    g_clear_pointer(&vertex->after, g_ptr_array_unref);
}

/* A loop that holds no state is no transition. */
static void link_vertices(struct vertex *from, struct vertex *to) {
    bool is_known = from->after->len < to->before->len ? g_ptr_array_find(from->after, to, NULL)
                                                       : g_ptr_array_find(to->before, from, NULL);
    if (is_known || (from == to && !from->node))
        return;
    g_ptr_array_add(from->after, to);
    g_ptr_array_add(to->before, from);
}

static struct model_node *add_node(const struct builder *builder, enum model_shape shape,
                                   const char *label) {
    struct model_node *node =
        arena_make(builder->arena, struct model_node, .index = builder->coroutine->nodes.count,
                   .shape = shape, .label = label);
    list_add(builder->arena, builder->coroutine->nodes, node);
    return node;
}

static void copy_reachable(const struct machine *machine, struct vertex *vertices) {
    struct vertex *end = &vertices[machine->points.count];
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_ptr_array_add(stack, machine->states.at[0]->point);
    open_vertex(&vertices[machine->states.at[0]->point->index]);
    open_vertex(end);
    while (stack->len) {
        const struct point *point = g_ptr_array_steal_index(stack, stack->len - 1);
        if (point->is_return)
            link_vertices(&vertices[point->index], end);
        each (next, point->after) {
            if (!vertices[next->index].after) {
                open_vertex(&vertices[next->index]);
                g_ptr_array_add(stack, next);
            }
            link_vertices(&vertices[point->index], &vertices[next->index]);
        }
    }
}

static void take_out(struct vertex *vertex, size_t edges_to_spare) {
    if (vertex->node || !vertex->after)
        return;
    struct vertex **before = (struct vertex **)vertex->before->pdata;
    struct vertex **after = (struct vertex **)vertex->after->pdata;
    size_t in = vertex->before->len, out = vertex->after->len;
    if (in * out >= in + out + edges_to_spare && in && out)
        return;
    for (size_t j = 0; j < out; j++)
        g_ptr_array_remove(after[j]->before, vertex);
    for (size_t i = 0; i < in; i++) {
        g_ptr_array_remove(before[i]->after, vertex);
        for (size_t j = 0; j < out; j++)
            link_vertices(before[i], after[j]);
    }
    close_vertex(vertex);
}

static int compare_nodes(const void *a, const void *b) {
    return ORDER((*(struct model_node *const *)a)->index, (*(struct model_node *const *)b)->index);
}

static void add_nodes(const struct builder *builder) {
    const struct machine *machine = builder->function->machine;
    unsigned count = machine->points.count + 1;
    g_autofree struct vertex *vertices = g_new0(struct vertex, count);
    each (state, builder->coroutine->states) {
        struct model_node *node = add_node(builder, SHAPE_STATE, state->label);
        node->state = state;
        vertices[machine->states.at[state->id]->point->index].node = node;
    }
    copy_reachable(machine, vertices);
    /* Plain steps go first, so that each branch and join is judged by all of its edges. */
    for (size_t spare = 0; spare <= EDGES_TO_SPARE; spare++)
        for (unsigned i = 0; i + 1 < count; i++)
            take_out(&vertices[i], spare);
    if (vertices[count - 1].before->len)
        vertices[count - 1].node = add_node(builder, SHAPE_END, "done");
    for (unsigned i = 0; i + 1 < count; i++)
        if (vertices[i].after && !vertices[i].node)
            vertices[i].node = add_node(builder, SHAPE_JUNCTION, "");
    for (struct vertex *vertex = vertices; vertex < vertices + count; vertex++) {
        for (unsigned i = 0; vertex->after && i < vertex->after->len; i++)
            list_add(builder->arena, vertex->node->next,
                     ((struct vertex *)vertex->after->pdata[i])->node);
        if (vertex->node)
            list_sort(vertex->node->next, compare_nodes);
        close_vertex(vertex);
    }
}

static int compare_states(const void *a, const void *b) {
    return ORDER((*(struct model_state *const *)a)->id, (*(struct model_state *const *)b)->id);
}

static void add_successors(const struct builder *builder, struct model_state *state) {
    const struct model_coroutine *coroutine = builder->coroutine;
    g_autofree bool *seen = g_new0(bool, coroutine->nodes.count);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_ptr_array_add(stack, coroutine->nodes.at[state->id]);
    while (stack->len) {
        const struct model_node *node = g_ptr_array_steal_index(stack, stack->len - 1);
        each (next, node->next) {
            if (seen[next->index])
                continue;
            seen[next->index] = true;
            state->may_finish |= next->shape == SHAPE_END;
            if (next->state)
                list_add(builder->arena, state->next, coroutine->states.at[next->state->id]);
            else
                g_ptr_array_add(stack, next);
        }
    }
    list_sort(state->next, compare_states);
}

/* How far down each node is drawn: the longest path to it, leaving out the edges that close loops.
 */
static unsigned *rank_nodes(const struct model_coroutine *coroutine) {
    unsigned count = coroutine->nodes.count, left = count;
    g_autofree unsigned *visits = g_new0(unsigned, count), *order = g_new0(unsigned, count);
    g_autofree struct model_node **sorted = g_new0(struct model_node *, count);
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_ptr_array_add(path, coroutine->nodes.at[0]);
    visits[0] = 1;
    while (path->len) {
        struct model_node *node = path->pdata[path->len - 1];
        if (visits[node->index] > node->next.count) {
            order[node->index] = --left;
            sorted[left] = g_ptr_array_steal_index(path, path->len - 1);
            continue;
        }
        struct model_node *next = node->next.at[visits[node->index]++ - 1];
        if (!visits[next->index]) {
            visits[next->index] = 1;
            g_ptr_array_add(path, next);
        }
    }
    unsigned *ranks = g_new0(unsigned, count);
    for (unsigned i = left; i < count; i++)
        each (next, sorted[i]->next)
            if (order[next->index] > i)
                ranks[next->index] = MAX(ranks[next->index], ranks[sorted[i]->index] + 1);
    return ranks;
}

/* Graphviz takes minutes over hundreds of long edges, and no eye could follow them. */
static void add_signposts(const struct builder *builder) {
    const struct model_coroutine *coroutine = builder->coroutine;
    unsigned count = coroutine->nodes.count, junctions = 0;
    g_autofree unsigned *ranks = rank_nodes(coroutine);
    for (unsigned from = 0; from < count; from++) {
        struct model_node *node = coroutine->nodes.at[from];
        for (unsigned i = 0; i < node->next.count; i++) {
            struct model_node *to = node->next.at[i];
            if (ABS((int)ranks[to->index] - (int)ranks[from]) <= LONGEST_EDGE)
                continue;
            if (!*to->label)
                to->label = arena_format(builder->arena, "J%u", ++junctions);
            const char *label = to->state ? arena_format(builder->arena, "to %u", to->state->id)
                                          : arena_format(builder->arena, "to %s", to->label);
            node->next.at[i] = add_node(builder, SHAPE_SIGNPOST, label);
        }
    }
}

void transitions_add(const struct builder *builder) {
    add_nodes(builder);
    each (state, builder->coroutine->states)
        add_successors(builder, state);
    if (builder->coroutine->nodes.count > MANY_NODES)
        add_signposts(builder);
}

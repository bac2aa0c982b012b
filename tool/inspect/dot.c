/* One graph for Graphviz. A file gives its state diagrams, with a cluster for each coroutine, and a
 * program gives its calls. One coroutine of a program gives both. */
#include "inspect/dot.h"

#include "inspect/views.h"

enum { MOST_LIVE_NAMED = 6 };

/* In a quoted label, a backslash starts an escape and an ampersand an entity. */
void dot_append_escaped(GString *out, const char *text) {
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *text);
        if (*text == '&')
            g_string_append(out, "amp;");
    }
}

static void write_state(GString *out, const struct model_state *state) {
    g_string_append_printf(out, "label=\"%u, line %u\\n", state->id, state->place.line);
    dot_append_escaped(out, state->id ? state->text : state->label);
    for (unsigned i = 0; i < MIN(state->live.count, MOST_LIVE_NAMED); i++) {
        g_string_append(out, i ? ", " : "\\nlive: ");
        dot_append_escaped(out, state->live.at[i]->name);
    }
    if (state->live.count > MOST_LIVE_NAMED)
        g_string_append_printf(out, " and %u more", state->live.count - MOST_LIVE_NAMED);
    g_string_append_c(out, '"');
    if (state->allocates)
        g_string_append(out, ", fillcolor=\"#fde8d7\", xlabel=\"allocates\"");
}

/* A note of the calls that allocate, if there are any. */
static void write_allocations(GString *out, const char *owner, model_call_list calls, char prefix,
                              unsigned number) {
    bool is_open = false;
    each (call, calls) {
        if (!call->reason)
            continue;
        if (!is_open) {
            g_string_append_printf(
                out, "        %c%u [shape=note, style=filled, fillcolor=\"#fde8d7\", label=\"",
                prefix, number);
            dot_append_escaped(out, owner);
            g_string_append(out, " allocates:\\l");
        }
        is_open = true;
        g_string_append_printf(out, "line %u: ", call->place.line);
        dot_append_escaped(out, call->callee);
        g_string_append_printf(out, ", because %s\\l", call->reason);
    }
    g_string_append(out, is_open ? "\"];\n" : "");
}

static void write_coroutine(GString *out, const struct model_coroutine *coroutine,
                            unsigned number) {
    static const char *const shapes[] = {
        [SHAPE_END] = "oval", [SHAPE_JUNCTION] = "circle", [SHAPE_SIGNPOST] = "plain"};
    g_string_append_printf(out, "    subgraph cluster_%u {\n        label=\"%s ", number,
                           coroutine->kind);
    dot_append_escaped(out, coroutine->id);
    g_string_append_printf(out, ", %lld bytes", coroutine->size);
    if (coroutine->causes.count)
        g_string_append(out, "\\nasync, because it");
    each (cause, coroutine->causes) {
        if (cause != coroutine->causes.at[0]) {
            dot_append_escaped(g_string_append_c(out, ' '), cause->name);
            g_string_append(out, ",\\nwhich");
        }
        dot_append_escaped(g_string_append_c(out, ' '), cause->reason);
    }
    g_string_append(out, "\";\n");
    each (node, coroutine->nodes) {
        g_string_append_printf(out, "        n%u_%u [", number, node->index);
        if (node->state)
            write_state(out, node->state);
        else
            g_string_append_printf(out, "shape=%s, style=solid, label=\"%s\"",
                                   *node->label ? shapes[node->shape] : "point", node->label);
        g_string_append(out, "];\n");
    }
    each (node, coroutine->nodes)
        each (next, node->next)
            g_string_append_printf(out, "        n%u_%u -> n%u_%u;\n", number, node->index, number,
                                   next->index);
    write_allocations(out, coroutine->name, coroutine->calls, 'a', number);
    g_string_append(out, "    }\n");
}

GString *view_dot(const struct model *model) {
    GString *out = g_string_new("digraph coroutines {\n    label=\"");
    dot_append_escaped(out, model->is_program ? "" : model->path);
    g_string_append(out, "\";\n    graph [fontname=\"sans-serif\", labelloc=t, color=gray];\n"
                         "    node [fontname=\"monospace\", fontsize=10, shape=box, "
                         "style=\"rounded,filled\", fillcolor=\"#e8eefc\"];\n");
    if (model->is_program)
        dot_write_calls(out, model);
    bool has_states = !model->is_program || model->is_narrowed;
    for (unsigned i = 0; has_states && i < model->coroutines.count; i++)
        write_coroutine(out, model->coroutines.at[i], i);
    for (unsigned i = 0; has_states && i < model->functions.count; i++)
        write_allocations(out, model->functions.at[i]->name, model->functions.at[i]->calls, 'f', i);
    return g_string_append(out, "}\n");
}

/* Which coroutine calls which, for Graphviz. A pointer, a plain caller or a callee that the files
 * do not define is a node too, with a dashed outline. */
#include "inspect/dot.h"

struct drawing {
    GString *out;
    GHashTable *written; /* the set of statements so far, since many calls may give the same one */
};

static void write_once(const struct drawing *drawing, GString *statement) {
    char *text = g_string_free(statement, FALSE);
    if (g_hash_table_add(drawing->written, text))
        g_string_append_printf(drawing->out, "    %s;\n", text);
}

/* The names of the two kinds of node cannot meet, since no id ends in a space. */
static void append_node(GString *out, const struct model_coroutine *coroutine, const char *name) {
    g_string_append_c(out, '"');
    dot_append_escaped(out, coroutine ? coroutine->id : name);
    g_string_append(out, coroutine ? "\"" : " \"");
}

static void write_node(const struct drawing *drawing, const struct model_coroutine *coroutine,
                       const char *name) {
    GString *node = g_string_new(NULL);
    append_node(node, coroutine, name);
    g_string_append(node, " [label=\"");
    dot_append_escaped(node, coroutine ? coroutine->id : name);
    if (coroutine) {
        g_string_append(node, "\\n");
        dot_append_escaped(node, coroutine->file);
        g_string_append_printf(node, ":%u, %lld bytes", coroutine->place.line, coroutine->size);
    }
    write_once(drawing, g_string_append(node, coroutine ? "\"]" : "\", style=\"rounded,dashed\"]"));
}

/* Declares both ends, and leaves the edge open in its label. */
static GString *begin_edge(const struct drawing *drawing, const struct model_coroutine *from,
                           const char *from_name, const struct model_coroutine *to,
                           const char *to_name) {
    write_node(drawing, from, from_name);
    write_node(drawing, to, to_name);
    GString *edge = g_string_new(NULL);
    append_node(edge, from, from_name);
    append_node(g_string_append(edge, " -> "), to, to_name);
    return g_string_append(edge, " [label=\"");
}

static void write_call(const struct drawing *drawing, const struct model_call *call,
                       const struct model_coroutine *target) {
    GString *edge =
        begin_edge(drawing, call->caller->coroutine, call->caller->id, target, call->callee);
    if (!g_str_equal(call->kind, "await"))
        g_string_append_printf(edge, "%s, ", call->kind);
    if (call->reason)
        g_string_append_printf(edge, "allocated, because\\n%s\", color=\"#c5285d\"]", call->reason);
    else
        g_string_append(edge, "embedded\"]");
    write_once(drawing, edge);
}

static void write_causes(const struct drawing *drawing, const struct model_coroutine *coroutine) {
    for (unsigned i = 1; i < coroutine->causes.count; i++) {
        const struct model_cause *from = coroutine->causes.at[i - 1], *to = coroutine->causes.at[i];
        GString *edge = begin_edge(drawing, from->coroutine, from->name, to->coroutine, to->name);
        dot_append_escaped(g_string_append(edge, "async, because it\\n"), from->reason);
        write_once(drawing, g_string_append(edge, "\", style=dotted, color=\"#8438d4\"]"));
    }
}

static void write_calls(const struct drawing *drawing, model_call_list calls) {
    each (call, calls) {
        each (target, call->targets)
            write_call(drawing, call, target);
        if (!call->targets.count)
            write_call(drawing, call, NULL);
    }
}

void dot_write_calls(GString *out, const struct model *model) {
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct drawing drawing = {out, written};
    g_string_append(out, "    edge [fontname=\"sans-serif\", fontsize=9];\n");
    each (coroutine, model->coroutines) {
        write_node(&drawing, coroutine, NULL);
        each (call, coroutine->callers)
            write_call(&drawing, call, coroutine);
        write_calls(&drawing, coroutine->calls);
        write_causes(&drawing, coroutine);
    }
    each (function, model->functions)
        write_calls(&drawing, function->calls);
}

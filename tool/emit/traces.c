/* The file's table for backtraces: see <cawait/core/traces.h>. A coroutine gets its place there
 * when its type is printed, or when one that has a place embeds it. The table is printed last. */
#include "emit/emitter.h"

#include "base/token.h"

struct trace {
    const struct function *function; /* NULL for a coroutine around one call */
    const char *name;
    unsigned at, index;
};

struct traces {
    struct arena *arena;
    const char *table;
    LIST(struct trace) all;
    GHashTable *by_function;
    unsigned site_count;
    bool *is_conditional; /* after each directive */
};

/* Named after the text, since a unity build may put several generated files together. */
struct traces *traces_new(const struct unit *unit) {
    const struct source *source = unit->source;
    struct traces *traces =
        arena_make(unit->arena, struct traces, .arena = unit->arena,
                   .by_function = arena_addresses(unit->arena),
                   .is_conditional = arena_alloc(unit->arena, source->directives.count + 1));
    guint digest = 0;
    each (item, unit->items)
        if (item->plan)
            each_token (token, source, item->begin, item->end)
                for (unsigned at = token->begin; at < token->end; at++)
                    digest = digest * 33 + (guchar)source->text[at];
    traces->table = arena_format(unit->arena, "caw_traces_%08x", digest);
    for (unsigned i = 0, depth = 0; i < source->directives.count; i++) {
        depth += source->directives.at[i]->kind == DIRECTIVE_IF;
        depth -= source->directives.at[i]->kind == DIRECTIVE_ENDIF;
        traces->is_conditional[i + 1] = depth > 0;
    }
    return traces;
}

const char *traces_table(const struct traces *traces) {
    return traces->table;
}

static struct trace *add(struct traces *traces, struct trace trace, unsigned sites) {
    trace.name = name_for_users(traces->arena, trace.name);
    trace.index = traces->site_count;
    traces->site_count += sites;
    list_add(traces->arena, traces->all,
             memcpy(arena_alloc(traces->arena, sizeof trace), &trace, sizeof trace));
    return list_last(traces->all);
}

unsigned traces_of_coroutine(struct traces *traces, const struct function *function) {
    struct trace *trace = g_hash_table_lookup(traces->by_function, function);
    if (!trace) {
        trace = add(traces, (struct trace){function, function->name, function->at, 0},
                    function->machine->states.count);
        g_hash_table_insert(traces->by_function, (void *)function, trace);
    }
    return trace->index;
}

unsigned traces_of_call(struct traces *traces, const char *name, unsigned at) {
    return add(traces, (struct trace){NULL, name, at, 0}, 2)->index;
}

/* The final compiler may leave such a coroutine out, and its struct with it. */
static bool is_conditional(const struct traces *traces, const struct unit *unit,
                           const struct function *function) {
    return traces->is_conditional[list_search(unit->source->directives, begin, function->at)];
}

void traces_note_definition(struct emitter *emitter) {
    if (is_conditional(emitter->traces, emitter->unit, emitter->function))
        PUTF("#define CAW__TRACED_%s\n", emitter->function->name);
}

static void write_site(struct traces *traces, struct writer *out, const struct function *function,
                       const struct suspension *state) {
    enum linkage linkage = state->placement.linkage;
    bool is_generator = linkage == LINK_WAIT && g_str_has_prefix(state->callee->name, "caw__agen_");
    writer_format(out, " {%u, ", source_position(out->unit->source, state->begin).line);
    if (linkage != LINK_EMBEDDED && !is_generator) {
        writer_put(out, "0, CAW__NOT_EMBEDDED},");
        return;
    }
    writer_format(out, "offsetof(struct %s_co_frame, %s), ", function->name,
                  state->callee_frame->name);
    if (is_generator)
        writer_put(out, "CAW__IN_GENERATOR},");
    else
        writer_format(out, "%u},", traces_of_coroutine(traces, state->callee));
}

static void write_sites(struct traces *traces, struct writer *out, const struct trace *trace,
                        size_t name, unsigned file) {
    const struct function *function = trace->function;
    unsigned line = source_position(out->unit->source, trace->at).line;
    bool is_guarded = function && is_conditional(traces, out->unit, function);
    if (is_guarded)
        writer_format(out, "#ifdef CAW__TRACED_%s\n", function->name);
    writer_format(out, "    [%u] = {%u, %zu, %u},", trace->index, line, name, file);
    if (!function)
        writer_format(out, " {%u, 0, CAW__NOT_EMBEDDED},", line);
    for (unsigned i = 1; function && i < function->machine->states.count; i++)
        write_site(traces, out, function, function->machine->states.at[i]);
    writer_put(out, is_guarded ? "\n#endif\n" : "\n");
}

void traces_write(struct traces *traces, struct writer *out) {
    if (!traces->all.count)
        return;
    const char *table = traces->table;
    g_autoptr(GHashTable) file_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    LIST(const struct trace) files = {0}; /* the first of each */
    size_t name = 0;
    writer_end_line(out);
    /* It has a guard, since it lies outside that of a file which is included twice. */
    writer_format(out,
                  "\n#if defined(CAW_BACKTRACES) && CAW_BACKTRACES && !defined(%s_once)\n"
                  "#define %s_once\nCAW__BEGIN_TRACES %s_once\n"
                  "CAW__EXTENSION static const struct caw__site %s_sites[] = {\n",
                  table, table, table, table);
    each (trace, traces->all) {
        const char *file = source_position(out->unit->source, trace->at).file;
        if (!g_hash_table_contains(file_numbers, file)) {
            g_hash_table_insert(file_numbers, (char *)file, GUINT_TO_POINTER(files.count));
            list_add(traces->arena, files, trace);
        }
        write_sites(traces, out, trace, name,
                    GPOINTER_TO_UINT(g_hash_table_lookup(file_numbers, file)));
        name += strlen(trace->name) + 1;
    }
    writer_format(out, "    [%u] = {0, 0, 0}};\nstatic const char *const %s_files[] = {",
                  traces->site_count, table);
    each (trace, files) {
        writer_name_file(out, trace->at);
        writer_put(out, ",");
    }
    writer_format(out,
                  "};\nCAW__EXTENSION static const struct caw__traces %s CAW__UNUSED = {\n"
                  "    %s_sites,",
                  table, table);
    each (trace, traces->all)
        writer_format(out, "%s\"%s\\0\"", trace->index % 8 ? " " : "\n    ", trace->name);
    writer_format(out, ", %s_files};\nCAW__END_TRACES\n#endif\n", table);
}

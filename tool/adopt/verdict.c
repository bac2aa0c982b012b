#include "adopt/verdict.h"

enum { MOST_ERRORS = 20 };

#define WRITE(...) g_string_append_printf(text, __VA_ARGS__)

const char *verdict_kind(const struct slot *slot) {
    if (!slot->name || !slot_has(slot, MARK_ASYNC) || slot_has(slot, MARK_OUTSIDE))
        return NULL;
    if (slot->kind == SLOT_FUNCTION)
        return "function";
    return slot_has(slot, MARK_WAITS) ? "pointer" : "carrier";
}

static char *describe(const struct slot *slot) {
    return g_strdup_printf(
        slot->kind == SLOT_TYPE ? "a pointer that has lost the type '%s'" : "'%s'", slot->name);
}

/* What it has to do with the slot before it, in words that follow its name. */
static char *reason_for(const struct slot *slot, enum mark mark) {
    const struct slot *origin = slot_origin(slot, mark);
    if (!origin)
        return g_strdup(slot_cause(slot, mark) ? "meets a value that is declared async"
                        : slot->is_declared    ? "is declared async"
                                               : "is in the list");
    g_autofree char *other = describe(origin);
    const char *verb = "receives";
    if (slot_cause(slot, mark)->kind == EDGE_DEMAND)
        verb = "has no fixed list of parameters, and is stored with";
    else if (slot->kind == SLOT_FUNCTION)
        verb = origin->kind == SLOT_FUNCTION ? "calls" : "calls through";
    else if (mark == MARK_ASYNC && !slot_has(slot, MARK_WAITS))
        verb = "shares values with";
    return g_strdup_printf("%s %s", verb, other);
}

const struct list_entry *verdict_listed_origin(const struct adoption_list *list,
                                               const struct list_entry *entry, size_t *length) {
    static const char *const kinds[] = {"function", "pointer", "carrier"};
    const char *open = strstr(entry->reason, " '"), *close = strrchr(entry->reason, '\'');
    g_autofree char *name =
        open && close > open + 1 ? g_strndup(open + 2, (size_t)(close - open - 2)) : NULL;
    const struct list_entry *origin = NULL;
    for (size_t i = 0; name && !origin && i < G_N_ELEMENTS(kinds); i++)
        origin = list_find(list, kinds[i], name);
    *length = origin ? (size_t)(open - entry->reason) : strlen(entry->reason);
    return origin;
}

/* Edges that no line of the source makes have no site. */
static struct position site_of(const struct slot *slot, enum mark mark) {
    for (const struct edge *edge; (edge = slot_cause(slot, mark)); slot = edge->from)
        if (edge->site.file)
            return edge->site;
    return (struct position){0};
}

static void begin_line(GString *text, struct position site, const char *level) {
    if (site.file)
        WRITE("%s:%u:%u: %s", site.file, site.line, site.column, level);
    else
        WRITE("cawait: %s", level);
}

static void write_chain(GString *text, const struct slot *slot, enum mark mark, const char *level) {
    for (slot = slot->name ? slot : slot_origin(slot, mark); slot; slot = slot_origin(slot, mark)) {
        if (!slot_cause(slot, mark) && mark != MARK_ASYNC)
            return;
        g_autofree char *subject = describe(slot), *reason = reason_for(slot, mark);
        if (slot_cause(slot, mark))
            begin_line(text, site_of(slot, mark), level);
        else
            WRITE("%s", *level ? "      = " : "");
        WRITE("%s %s\n", subject, reason);
    }
}

static const struct slot *first_on_path(const struct slot *slot, enum mark mark) {
    for (const struct slot *origin; (origin = slot_origin(slot, mark));)
        slot = origin;
    return slot;
}

static const struct slot *nearest_function(const struct slot *slot) {
    while (slot && slot->kind != SLOT_FUNCTION)
        slot = slot_origin(slot, MARK_ASYNC);
    return slot;
}

static void write_plain_fix(GString *text, const struct slot *slot, const char *otherwise) {
    const struct slot *function = nearest_function(slot);
    if (function && !function->is_declared)
        WRITE("      = fix: give --plain %s, so that it stays plain and must not wait; or %s\n",
              function->name, otherwise);
    else
        WRITE("      = fix: %s; or use a plain function there, which can call caw_run or "
              "caw_run_inline\n",
              otherwise);
}

static void refuse_escape(GString *text, const struct slot *slot) {
    const struct slot *outsider = first_on_path(slot, MARK_OUTSIDE);
    const struct slot *function = nearest_function(slot);
    g_autofree char *include = g_strdup_printf("add the file that defines '%s'", outsider->name);
    begin_line(text, site_of(slot, MARK_ASYNC), "error: ");
    if (slot_has(slot, MARK_WAITS) && function)
        WRITE("the coroutine '%s' would reach '%s', which is outside the program\n", function->name,
              outsider->name);
    else
        WRITE("'%s' would have to be async, but it is shared with '%s', which is outside the "
              "program\n",
              slot->name, outsider->name);
    write_chain(text, slot, MARK_ASYNC, "note: ");
    write_plain_fix(text, slot, include);
}

static void refuse_foreign(GString *text, const struct slot *slot, enum mark mark) {
    const struct slot *source = first_on_path(slot, mark);
    begin_line(text, site_of(slot, mark), "error: ");
    WRITE("a pointer from outside the program, '%s', would reach an async pointer\n", source->name);
    write_chain(text, slot, mark, "note: ");
    write_chain(text, slot, MARK_ASYNC, "note: ");
    WRITE("      = fix: build without this code, or call that pointer from a function of your own "
          "and store the function\n");
}

static void refuse_disguise(GString *text, const struct slot *slot) {
    const struct edge *cast = slot_cause(slot, MARK_DISGUISED);
    while (cast->kind != EDGE_CAST)
        cast = slot_cause(cast->from, MARK_DISGUISED);
    begin_line(text, cast->site, "error: ");
    WRITE("this cast changes what a function returns or takes, so its result cannot be called as "
          "an async pointer\n");
    write_chain(text, slot_has(cast->from, MARK_ASYNC) ? cast->from : cast->to, MARK_ASYNC,
                "note: ");
    write_plain_fix(text, slot_has(cast->from, MARK_ASYNC) ? cast->from : cast->to,
                    "call it from a function that has the type of the pointer");
}

static bool is_called(const struct slot *slot) {
    each (edge, slot->edges)
        if (edge->kind == EDGE_CALL || edge->kind == EDGE_BARRIER || edge->kind == EDGE_DEFERRAL)
            return true;
    return slot_has(slot, MARK_OUTSIDE) && slot->kind == SLOT_POINTER;
}

/* Only the first async slot on a path is reported. */
static bool meets_async(const struct slot *slot, enum mark mark) {
    const struct edge *edge = slot_cause(slot, mark);
    return edge && slot_has(slot, MARK_ASYNC) && !slot_has(edge->from, MARK_ASYNC);
}

static void judge(GString *text, const struct slot *slot) {
    if (slot_has(slot, MARK_OUTSIDE) && slot_has(slot, MARK_ASYNC) && !slot->is_declared)
        refuse_escape(text, slot);
    else if (meets_async(slot, MARK_FOREIGN))
        refuse_foreign(text, slot, MARK_FOREIGN);
    else if (meets_async(slot, MARK_UNKNOWN))
        refuse_foreign(text, slot, MARK_UNKNOWN);
    else if (slot_has(slot, MARK_DISGUISED) && is_called(slot))
        refuse_disguise(text, slot);
}

static unsigned add_once(GString *text, GHashTable *seen, const char *message, unsigned most) {
    if (!*message || !g_hash_table_add(seen, g_strdup(message)))
        return 0;
    if (g_hash_table_size(seen) <= most)
        g_string_append(text, message);
    return 1;
}

unsigned verdict_errors(const struct graph *graph, GString *text) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) message = g_string_new(NULL);
    unsigned count = 0;
    each (slot, graph->slots) {
        judge(g_string_truncate(message, 0), slot);
        count += add_once(text, seen, message->str, MOST_ERRORS);
    }
    if (count > MOST_ERRORS)
        WRITE("cawait: %u more are not shown\n", count - MOST_ERRORS);
    return count;
}

static bool is_barrier(const struct edge *edge) {
    return edge->kind == EDGE_BARRIER && slot_has(edge->from, MARK_WAITS);
}

static char *describe_barrier(const struct edge *edge) {
    const struct slot *callee = edge->from->name ? edge->from : slot_origin(edge->from, MARK_ASYNC);
    return g_strdup_printf("%s -> %s", edge->to->name, callee ? callee->name : "a pointer");
}

static int compare_sites(const void *left, const void *right) {
    const struct edge *a = *(struct edge *const *)left, *b = *(struct edge *const *)right;
    if (a->site.file != b->site.file)
        return strcmp(a->site.file, b->site.file);
    return a->site.line != b->site.line ? ORDER(a->site.line, b->site.line)
                                        : ORDER(a->site.column, b->site.column);
}

unsigned verdict_barriers(const struct graph *graph, GString *text) {
    LIST(struct edge) barriers = {0};
    each (slot, graph->slots)
        each (edge, slot->edges)
            if (is_barrier(edge))
                list_add(graph->arena, barriers, edge);
    list_sort(barriers, compare_sites);
    each (edge, barriers) {
        g_autofree char *call = describe_barrier(edge);
        begin_line(text, edge->site, "barrier: ");
        WRITE("%s must not wait, since %s\n", call, edge->reason);
    }
    return barriers.count;
}

void verdict_fill(const struct graph *graph, struct adoption_list *list) {
    each (slot, graph->slots) {
        g_autofree char *reason = verdict_kind(slot) ? reason_for(slot, MARK_ASYNC) : NULL;
        if (reason)
            list_enter(list, verdict_kind(slot), slot->name, reason);
        each (edge, slot->edges) {
            g_autofree char *call = is_barrier(edge) ? describe_barrier(edge) : NULL;
            if (call)
                list_enter(list, "barrier", call, edge->reason);
        }
    }
}

bool verdict_is_named(const struct slot *slot, const char *name) {
    if (!slot->name || !g_str_has_suffix(slot->name, name))
        return false;
    size_t before = strlen(slot->name) - strlen(name);
    return !before || strchr(":/.", slot->name[before - 1]);
}

unsigned verdict_why(const struct graph *graph, const char *name, GString *text) {
    unsigned count = 0;
    each (slot, graph->slots) {
        if (slot->kind == SLOT_OTHER || !verdict_is_named(slot, name))
            continue;
        WRITE("%s", count++ ? "\n" : "");
        if (slot_has(slot, MARK_ASYNC))
            write_chain(text, slot, MARK_ASYNC, "");
        else
            WRITE("'%s' stays plain\n", slot->name);
    }
    return count;
}

static bool is_missing(const struct slot *slot, const struct adoption_list *list) {
    return verdict_kind(slot) && !slot->is_local && !slot->is_declared &&
           !list_find(list, verdict_kind(slot), slot->name);
}

unsigned verdict_staleness(const struct graph *graph, const struct adoption_list *list,
                           GString *text) {
    each (slot, graph->slots) {
        const struct slot *origin = slot;
        while (is_missing(slot, list) && (origin = slot_origin(origin, MARK_ASYNC)) &&
               !is_missing(origin, list)) {
        }
        if (origin)
            continue;
        g_autofree char *subject = describe(slot);
        begin_line(text, site_of(slot, MARK_ASYNC), "error: ");
        WRITE("'%s' is stale: it does not say that %s is async\n", list->path, subject);
        write_chain(text, slot, MARK_ASYNC, "note: ");
        WRITE("      = fix: run 'cawait adopt' again, with the flags of this build\n");
        return 1;
    }
    return 0;
}

/* The top of a body: what gdb needs to find its variables, and the jump to where it suspended. */
#include "emit/catcher.h"

/* The states that save a variable, as runs of numbers. */
struct runs {
    const char *earlier;
    unsigned first, last;
};

static const char *runs_text(struct emitter *emitter, const struct runs *runs) {
    return runs ? FORMAT("%s %u-%u", runs->earlier, runs->first, runs->last) : "";
}

static GHashTable *find_runs(struct emitter *emitter) {
    GHashTable *saves = arena_addresses(emitter->arena);
    each (state, emitter->function->machine->states)
        each (symbol, state->saved) {
            struct runs *runs = g_hash_table_lookup(saves, symbol);
            if (!runs) {
                runs = arena_make(emitter->arena, struct runs, .earlier = "", .first = state->id);
                g_hash_table_insert(saves, symbol, runs);
            } else if (runs->last + 1 != state->id) {
                *runs = (struct runs){.earlier = runs_text(emitter, runs), .first = state->id};
            }
            runs->last = state->id;
        }
    return saves;
}

/* See CAW__VARIABLES. */
static void describe_variables(struct emitter *emitter, GString *text) {
    const struct function *function = emitter->function;
    const struct source *source = emitter->unit->source;
    GHashTable *saves = find_runs(emitter);
    const char *opening = "    CAW__VARIABLES(\"";
    size_t start = text->len;
    each (symbol, function->symbols) {
        if (!symbol->field || symbol->is_temporary || symbol->is_literal)
            continue;
        unsigned end = symbol->is_parameter ? function->body->end : symbol->extent->visible_until;
        g_string_append_printf(text, "%s%s %s %u-%u%s", text->len == start ? opening : ", ",
                               symbol->name, symbol->field->name,
                               symbol->is_parameter ? 0 : source_position(source, symbol->at).line,
                               source_position(source, end).line,
                               runs_text(emitter, g_hash_table_lookup(saves, symbol)));
    }
    if (text->len > start)
        g_string_append(text, "\")\n");
}

/* A body that is awaited is mostly started, so that is its first branch. gcc guesses how often each
 * block runs along the first path that it finds. If that were a rare resume into a loop, it would
 * take the rest of the loop for cold code. */
static const char *resume_test(const struct emitter *emitter) {
    if (!plan_has_entry(emitter->plan, ENTRY_ENTER) || function_is_generator(emitter->function))
        return "if (caw_resumes)";
    return emitter->function->machine->waits ? "if (CAW__LIKELY(!caw_resumes)) {} else"
                                             : "if (CAW__MOSTLY(!caw_resumes)) {} else";
}

void dispatch_print(struct emitter *emitter) {
    const struct machine *machine = emitter->function->machine;
    g_autoptr(GString) text = g_string_new(NULL);
    if (emitter->out->with_lines)
        describe_variables(emitter, text);
    if (function_guards_frame(emitter->function))
        g_string_append(text, "    CAW__GUARD(" FRAME_GUARD ");\n");
    bool has_status = emitter->function->catcher || machine->bundle_count;
    each (state, machine->states)
        has_status |= state->placement.linkage != LINK_NONE;
    g_string_append_printf(text, "%s    (void)%s; (void)caw_cx;%s\n%s",
                           has_status ? "    int caw_status;\n" : "", emitter->plan->co,
                           returns_value(emitter->function->type) ? " (void)caw_result;" : "",
                           catcher_prologue(emitter));
    if (machine->dispatch->inner.count + machine->dispatch->states.count)
        g_string_append_printf(text, "    %s %s\n", resume_test(emitter),
                               bundles_branching(emitter, machine->dispatch));
    else
        g_string_append(text, "    (void)caw_resumes;\n");
    writer_generated(emitter->out, emitter->function->at, text->str);
}

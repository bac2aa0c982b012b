/* The model for a terminal. */
#include "inspect/views.h"

enum { MOST_SHARERS_NAMED = 4, REASON_INDENT = 20 };

enum style { PLAIN, BOLD, FAINT, NAME, WORD, GOOD, COSTLY };

struct printer {
    GString *out;
    bool has_colour;
};

G_GNUC_PRINTF(3, 4)
static void put(const struct printer *printer, enum style style, const char *format, ...) {
    static const char *const codes[] = {
        [BOLD] = "1", [FAINT] = "2", [NAME] = "36", [WORD] = "35", [GOOD] = "32", [COSTLY] = "33"};
    bool is_styled = printer->has_colour && style != PLAIN;
    if (is_styled)
        g_string_append_printf(printer->out, "\033[%sm", codes[style]);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(printer->out, format, arguments);
    va_end(arguments);
    if (is_styled)
        g_string_append(printer->out, "\033[0m");
}

static void print_successors(const struct printer *printer, const struct model_state *state) {
    put(printer, FAINT, "%*snext: ", REASON_INDENT, "");
    for (unsigned i = 0; i < state->next.count; i++) {
        unsigned first = state->next.at[i]->id, run = 0;
        while (i + run + 1 < state->next.count &&
               state->next.at[i + run + 1]->id == first + run + 1)
            run++;
        put(printer, PLAIN, "%s%u", i ? ", " : "", first);
        if (run > 2) {
            put(printer, PLAIN, " to %u", first + run);
            i += run;
        }
    }
    if (state->may_finish)
        put(printer, PLAIN, "%sdone", state->next.count ? ", " : "");
    put(printer, PLAIN, "%s\n", state->next.count || state->may_finish ? "" : "nothing");
}

static void print_state(const struct printer *printer, const struct model_state *state) {
    put(printer, BOLD, "  %6u", state->id);
    put(printer, PLAIN, "  %6u  ", state->place.line);
    put(printer, WORD, "%s", state->id ? state->text : "not started");
    bool names_itself =
        !strchr(state->label, ' ') || (state->call && strstr(state->text, state->call->callee));
    if (state->id && !names_itself)
        put(printer, FAINT, "  (%s)", state->label);
    put(printer, PLAIN, "\n");
    put(printer, FAINT, "%*slive: ", REASON_INDENT, "");
    for (unsigned i = 0; i < state->live.count; i++) {
        put(printer, PLAIN, "%s", i ? ", " : "");
        put(printer, NAME, "%s", state->live.at[i]->name);
    }
    put(printer, PLAIN, "%s\n", state->live.count ? "" : "nothing");
    print_successors(printer, state);
}

static void print_sharers(const struct printer *printer, const struct model_coroutine *coroutine,
                          const struct model_field *field) {
    unsigned count = 0;
    put(printer, FAINT, "%*sshares bytes with ", REASON_INDENT, "");
    each (other, coroutine->fields)
        if (model_fields_overlap(field, other) && ++count <= MOST_SHARERS_NAMED)
            put(printer, FAINT, "%s%s", count > 1 ? ", " : "", other->name);
    if (count > MOST_SHARERS_NAMED)
        put(printer, FAINT, " and %u more", count - MOST_SHARERS_NAMED);
    put(printer, PLAIN, "\n");
}

static void print_field(const struct printer *printer, const struct model_coroutine *coroutine,
                        const struct model_field *field) {
    put(printer, PLAIN, "  %6lld  %6lld  ", field->offset, field->size);
    put(printer, NAME, "%s", field->name);
    put(printer, PLAIN, ": %s\n", field->type);
    put(printer, FAINT, "%*s%s", REASON_INDENT, "", field->purpose);
    put(printer, PLAIN, "\n");
    each (reason, field->reasons) {
        if (reason == field->reasons.at[0])
            put(printer, PLAIN, "%*s", REASON_INDENT, "");
        put(printer, PLAIN, "%s at %u:%u%s", reason->text, reason->place.line, reason->place.column,
            reason == list_last(field->reasons) ? "\n" : ", ");
    }
    if (field->is_shared)
        print_sharers(printer, coroutine, field);
}

/* Prints the gaps that lie below `offset`, starting from the one at `*next`. */
static void print_padding(const struct printer *printer, const struct model_coroutine *coroutine,
                          unsigned *next, long long offset) {
    for (; *next < coroutine->padding.count && coroutine->padding.at[*next]->offset < offset;
         ++*next) {
        const struct model_gap *gap = coroutine->padding.at[*next];
        put(printer, COSTLY, "  %6lld  %6lld  (padding)", gap->offset, gap->size);
        put(printer, PLAIN, "\n");
    }
}

static void print_heading(const struct printer *printer, const char *heading) {
    put(printer, PLAIN, "\n");
    put(printer, BOLD, "%s", heading);
    put(printer, PLAIN, "\n");
}

static void print_frame(const struct printer *printer, const struct model_coroutine *coroutine) {
    unsigned gap = 0;
    print_heading(printer, "  offset    size  field");
    each (field, coroutine->header) {
        print_padding(printer, coroutine, &gap, field->offset);
        print_field(printer, coroutine, field);
    }
    each (field, coroutine->fields) {
        print_padding(printer, coroutine, &gap, field->offset);
        print_field(printer, coroutine, field);
    }
    print_padding(printer, coroutine, &gap, coroutine->size);
}

/* With its file, if that is not the one at hand and the id does not say it. */
static void print_id(const struct printer *printer, const char *id, const char *file,
                     const char *file_at_hand) {
    put(printer, NAME, "%s", id);
    if (!g_str_equal(file, file_at_hand) && !g_str_has_prefix(id, file))
        put(printer, FAINT, " in %s", file);
}

static void print_placement(const struct printer *printer, const struct model_call *call) {
    put(printer, PLAIN, ": ");
    if (call->reason)
        put(printer, COSTLY, "allocated, because %s", call->reason);
    else
        put(printer, GOOD, "embedded");
    put(printer, PLAIN, "\n");
}

static void print_call(const struct printer *printer, const struct model_call *call) {
    put(printer, PLAIN, "  %14u  ", call->place.line);
    if (!call->targets.count)
        put(printer, NAME, "%s", call->callee);
    each (target, call->targets) {
        put(printer, PLAIN, "%s", target == call->targets.at[0] ? "" : " or ");
        print_id(printer, target->id, target->file, call->caller->file);
    }
    print_placement(printer, call);
}

static void print_callers(const struct printer *printer, const struct model_coroutine *coroutine) {
    if (coroutine->callers.count)
        print_heading(printer, "            line  caller, and where it has this frame");
    each (call, coroutine->callers) {
        put(printer, PLAIN, "  %14u  ", call->place.line);
        print_id(printer, call->caller->id, call->caller->file, coroutine->file);
        print_placement(printer, call);
    }
}

static void print_causes(const struct printer *printer, const struct model_coroutine *coroutine) {
    if (coroutine->causes.count)
        print_heading(printer, "  why it is async");
    for (unsigned i = 0; i < coroutine->causes.count; i++) {
        put(printer, NAME, "    %s", coroutine->causes.at[i]->name);
        put(printer, PLAIN, " %s", coroutine->causes.at[i]->reason);
        if (i + 1 < coroutine->causes.count)
            put(printer, NAME, " %s", coroutine->causes.at[i + 1]->name);
        put(printer, PLAIN, "\n");
    }
}

static void print_coroutine(const struct printer *printer,
                            const struct model_coroutine *coroutine) {
    put(printer, PLAIN, "%s:%u: ", coroutine->file, coroutine->place.line);
    put(printer, WORD, "%s ", coroutine->kind);
    put(printer, BOLD, "%s", coroutine->id);
    put(printer, PLAIN, ": %lld bytes, or %lld when embedded\n", coroutine->size,
        coroutine->embedded_size);
    if (coroutine->compiled_in.count > 1)
        each (file, coroutine->compiled_in)
            put(printer, PLAIN, "%s%s%s",
                file == coroutine->compiled_in.at[0] ? "  compiled in " : "", file,
                file == list_last(coroutine->compiled_in) ? "\n" : ", ");
    print_heading(printer, "   state    line  suspended at");
    each (state, coroutine->states)
        print_state(printer, state);
    print_frame(printer, coroutine);
    if (coroutine->calls.count)
        print_heading(printer, "            line  callee's frame");
    each (call, coroutine->calls)
        print_call(printer, call);
    print_callers(printer, coroutine);
    print_causes(printer, coroutine);
}

static void print_function(const struct printer *printer, const struct model_function *function) {
    put(printer, PLAIN, "\n%s:%u: plain function ", function->file, function->place.line);
    put(printer, BOLD, "%s", function->name);
    put(printer, PLAIN, "\n");
    print_heading(printer, "            line  callee's frame");
    each (call, function->calls)
        print_call(printer, call);
}

GString *view_text(const struct model *model, bool has_colour) {
    struct printer printer = {g_string_new(NULL), has_colour};
    each (coroutine, model->coroutines) {
        print_coroutine(&printer, coroutine);
        if (coroutine != list_last(model->coroutines))
            put(&printer, PLAIN, "\n");
    }
    if (!model->coroutines.count)
        put(&printer, PLAIN, "%s defines no coroutine\n",
            model->is_program ? "the program" : model->path);
    each (function, model->functions)
        print_function(&printer, function);
    return printer.out;
}

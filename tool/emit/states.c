/* The code of each suspension, the dispatch that comes back to it, and the table that names it.
 * Variables are written to the frame only on the path that really suspends. */
#include "emit/catcher.h"

static const char *slot(struct emitter *emitter, const struct field *field) {
    return FORMAT("%s->%s", emitter->plan->co, field->name);
}

/* Suspending is no unwinding, so the guards are off while the body is not running. */
static const char *guarding(struct emitter *emitter, const struct suspension *state, bool arms) {
    GString *text = g_string_new(NULL);
    for (const struct cleanup *cleanup = state->pending; cleanup; cleanup = cleanup->outer) {
        const struct guard *guard = cleanup->guard;
        if (guard && arms)
            g_string_append_printf(text, " CAW__ARM(%s, %s, &%s);", guard->name, guard->unwinder,
                                   names_of_variable(emitter, guard->variable));
        else if (guard)
            g_string_append_printf(text, "CAW__DISARM(%s); ", guard->name);
    }
    return arena_take(emitter->arena, text);
}

/* A catcher stays on the native stack until its callee has really suspended. */
static const char *driving(struct emitter *emitter, const struct suspension *state,
                           const char *status) {
    return FORMAT("if ((caw_status = caw__catch_drive(caw_catching, %s))) { %sreturn caw_status; }",
                  status, guarding(emitter, state, false));
}

static void print_save(struct emitter *emitter, const struct suspension *state,
                       const char *status) {
    writer_line(emitter->out, state->begin);
    each (symbol, state->saved)
        if (!symbol->storage->is_stored_once)
            PUTF("%s = %s; ", slot(emitter, symbol->field), symbol->name);
    if (emitter->function->catcher)
        PUTF("%s->caw_state = %u; %s%s", emitter->plan->co, state->id,
             catcher_endings(emitter, state), driving(emitter, state, status));
    else
        PUTF("%s->caw_state = %u; %sreturn %s;", emitter->plan->co, state->id,
             guarding(emitter, state, false), status);
    writer_line(emitter->out, state->begin);
    PUTF("caw_resume%u:%s", state->id, guarding(emitter, state, true));
}

static const char *restoring(struct emitter *emitter, const struct suspension *state) {
    GString *text = g_string_new(NULL);
    each (symbol, state->saved)
        g_string_append_printf(text, " %s = %s;", symbol->name, slot(emitter, symbol->field));
    return arena_take(emitter->arena, text);
}

static void print_yield(struct emitter *emitter, const struct node *node) {
    const struct suspension *state = node->suspension;
    const struct flavor *flavor = emitter->function->flavor;
    if (node->kids.count) {
        writer_line(emitter->out, state->begin);
        PUTF("{ %s = ", SPELL(flavor->yields, "caw_item"));
        print_operand(emitter, KID(node, 0));
        PUTF("; if (CAW__OUT(caw_cx)) %s }",
             initialization_text(emitter,
                                 FORMAT("*(%s)CAW__OUT(caw_cx)", SPELL(flavor->yields, "*")),
                                 flavor->yields, "caw_item"));
    }
    print_save(emitter, state, state->is_receiving ? "CAW__RECEIVING" : "CAW__YIELDED");
    PUT(state->saved.count ? restoring(emitter, state) : ";");
    if (state->result) {
        const char *sent = names_of_variable(emitter, state->result);
        writer_line(emitter->out, state->begin);
        PUTF("if (caw_cx->sent) caw__copy(CAW__ADDRESS(%s), sizeof(%s), caw_cx->sent); else "
             "CAW__ZERO(%s);",
             sent, sent, sent);
    }
}

static const char *result_argument(struct emitter *emitter, const struct suspension *state) {
    return state->result ? FORMAT(", &%s", names_of_variable(emitter, state->result)) : "";
}

static const char *embedded_call(struct emitter *emitter, const struct suspension *state,
                                 const char *verb) {
    return FORMAT("%s_co%s_%s(&%s, caw_cx%s", state->callee->name,
                  state->placement.linkage == LINK_WAIT ? "_wait" : "", verb,
                  slot(emitter, state->callee_frame), result_argument(emitter, state));
}

static void print_start(struct emitter *emitter, const struct node *node) {
    const struct suspension *state = node->suspension;
    const char *closing = ")";
    const char *enter =
        type_takes_argument_list(state->signature) ? "caw__enter_at_once" : "caw__enter";
    switch (state->placement.linkage) {
    case LINK_CALLED:
        PUTF("%s(caw_cx%s", entry_name(emitter->arena, state->callee, ENTRY_CALL),
             result_argument(emitter, state));
        break;
    case LINK_PLACED:
        PUTF("%s(caw_cx, %s(&%s, 0%s", enter,
             entry_name(emitter->arena, state->callee, ENTRY_PLACE),
             slot(emitter, state->callee_frame), result_argument(emitter, state));
        closing = "))";
        break;
    case LINK_MADE:
        if (state->signature->is_variadic) {
            calls_print_maker(emitter, KID(node, 0), state->callee, state->signature);
            PUTF("(caw_cx%s", result_argument(emitter, state));
            break;
        }
        PUTF("%s(caw_cx, caw__need(", enter);
        calls_print_maker(emitter, KID(node, 0), state->callee, state->signature);
        PUTF("(%s%s", state->callee ? "0" : "CAW__AT_ONCE", result_argument(emitter, state));
        closing = ")))";
        break;
    default:
        PUT(embedded_call(emitter, state, state->signature->is_variadic ? "begin" : "start"));
    }
    calls_print_arguments(emitter, node, true);
    PUT(closing);
}

static void print_call(struct emitter *emitter, const struct node *node) {
    const struct suspension *state = node->suspension;
    writer_line(emitter->out, state->begin);
    PUT("caw_status = ");
    print_start(emitter, node);
    PUT(";");
    writer_line(emitter->out, state->begin);
    PUT(state->kind == SUSPEND_AWAIT ? "if (CAW__UNLIKELY(caw_status)) {" : "if (caw_status) {");
    emitter->out->indent += INDENT;
    print_save(emitter, state, "caw_status");
    const char *disarming = guarding(emitter, state, false);
    if (!linkage_joins_chain(state->placement.linkage) && emitter->function->catcher)
        PUTF(" while ((caw_status = %s))) %s", embedded_call(emitter, state, "step"),
             driving(emitter, state, "caw_status"));
    else if (!linkage_joins_chain(state->placement.linkage))
        PUTF(" if ((caw_status = %s))) %s", embedded_call(emitter, state, "step"),
             *disarming ? FORMAT("{ %sreturn caw_status; }", disarming) : "return caw_status;");
    else if (!state->saved.count)
        PUT(";");
    emitter->out->indent -= INDENT;
    if (state->saved.count && !linkage_joins_chain(state->placement.linkage)) {
        writer_line(emitter->out, state->begin);
        PUTF("%*s", INDENT - 1, "");
    }
    PUT(restoring(emitter, state));
    writer_close_brace(emitter->out);
}

void states_print_suspension(struct emitter *emitter, const struct node *node) {
    const struct landing *landing = landing_of(emitter->function, node->suspension);
    if (landing)
        catcher_print_landing(emitter, landing, guarding(emitter, landing->state, true));
    else
        (node->suspension->kind == SUSPEND_YIELD ? print_yield : print_call)(emitter, node);
}

/* See CAW__VARIABLES. */
static void describe_variables(struct emitter *emitter, GString *text) {
    const struct function *function = emitter->function;
    const struct source *source = emitter->unit->source;
    GHashTable *saves = arena_addresses(emitter->arena);
    each (state, function->machine->states)
        each (symbol, state->saved) {
            const char *earlier = g_hash_table_lookup(saves, symbol);
            g_hash_table_insert(saves, symbol, FORMAT("%s %u", earlier ? earlier : "", state->id));
        }
    const char *opening = "    CAW__VARIABLES(\"";
    size_t start = text->len;
    each (symbol, function->symbols) {
        if (!symbol->field || symbol->is_temporary || symbol->is_literal)
            continue;
        const char *states = g_hash_table_lookup(saves, symbol);
        unsigned end = symbol->is_parameter ? function->body->end : symbol->extent->visible_until;
        g_string_append_printf(text, "%s%s %s %u-%u%s", text->len == start ? opening : ", ",
                               symbol->name, symbol->field->name,
                               symbol->is_parameter ? 0 : source_position(source, symbol->at).line,
                               source_position(source, end).line, states ? states : "");
    }
    if (text->len > start)
        g_string_append(text, "\")\n");
}

void states_print_dispatch(struct emitter *emitter) {
    const struct machine *machine = emitter->function->machine;
    g_autoptr(GString) text = g_string_new(NULL);
    if (emitter->out->with_lines)
        describe_variables(emitter, text);
    each (guard, emitter->function->guards)
        if (guard->variable)
            g_string_append_printf(text, "    CAW__GUARD(%s);\n", guard->name);
    bool calls = emitter->function->catcher;
    each (state, machine->states)
        calls |= state->placement.linkage != LINK_NONE;
    g_string_append_printf(text, "%s    (void)%s; (void)caw_cx;%s\n%s    switch (caw_state) {\n",
                           calls ? "    int caw_status;\n" : "", emitter->plan->co,
                           returns_value(emitter->function->type) ? " (void)caw_result;" : "",
                           catcher_prologue(emitter));
    each (state, machine->states) {
        if (landing_of(emitter->function, state))
            continue;
        if (state->id)
            g_string_append_printf(text, "    case %u: goto caw_resume%u;\n", state->id, state->id);
        else
            g_string_append_printf(text, "    case 0:%s break;\n", restoring(emitter, state));
    }
    g_string_append(text, "    default: break;\n    }\n");
    writer_generated(emitter->out, emitter->function->at, text->str);
}

static const char *site_kind(const struct suspension *state) {
    if (state->placement.linkage == LINK_NONE)
        return state->id ? "YIELD" : "START";
    if (state->placement.linkage == LINK_WAIT)
        return g_str_has_prefix(state->callee->name, "caw__agen_") ? "GENERATOR" : "WAIT";
    return state->placement.linkage == LINK_EMBEDDED ? "EMBEDDED" : "LINKED";
}

const char *states_trace(struct emitter *emitter) {
    const struct function *function = emitter->function;
    const struct source *source = emitter->unit->source;
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "static const struct caw__site %s_co_sites[] = {\n",
                           function->name);
    each (state, function->machine->states) {
        enum linkage linkage = state->placement.linkage;
        g_string_append_printf(
            text, "    {%s, %s, %s, %u, CAW__AT_%s},\n",
            state->callee_name ? FORMAT("\"%s\"", state->callee_name) : "NULL",
            linkage == LINK_EMBEDDED ? FORMAT("&%s_co_trace", state->callee->name) : "NULL",
            state->callee_frame ? FORMAT("offsetof(struct %s_co_frame, %s)", function->name,
                                         state->callee_frame->name)
                                : "0",
            source_position(source, state->begin).line, site_kind(state));
    }
    g_string_append_printf(text,
                           "};\nstatic const struct caw__trace %s_co_trace CAW__UNUSED = {\"%s\", ",
                           function->name, function->name);
    writer_name_file(emitter->out, text, source_position(source, function->at).file);
    g_string_append_printf(text, ", %s_co_sites};\n", function->name);
    return arena_take(emitter->arena, text);
}

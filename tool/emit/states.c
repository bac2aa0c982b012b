/* The code of each suspension. Variables are written to the frame only on the path that really
 * suspends. */
#include "emit/catcher.h"

const char *states_slot(struct emitter *emitter, const struct field *field) {
    return FORMAT("%s->%s%s", emitter->plan->co, field->name, NOTE_FIELD(field));
}

/* Suspending is no unwinding, so the guards are off while the body is not running. */
static const char *guarding(struct emitter *emitter, const struct suspension *state, bool arms) {
    const struct guard *guard = guard_innermost(state->pending);
    if (!guard)
        return "";
    return arms ? FORMAT(" CAW__ARM(%s, %s, &%s);", guard->name, guard->unwinder,
                         names_of_variable(emitter, guard->variable))
                : FORMAT("CAW__DISARM(%s); ", guard->name);
}

/* A catcher stays on the native stack until its callee has really suspended. */
static const char *driving(struct emitter *emitter, const struct suspension *state,
                           const char *status) {
    return FORMAT("if ((caw_status = caw__catch_drive(caw_catching, %s))) { %sreturn caw_status; }",
                  status, guarding(emitter, state, false));
}

/* A callee may use the register that a variable names, even if it does not suspend. So such a
 * variable is saved before the call, and loaded after it, unless the arguments could change it. */
static symbol_list own_variables(struct emitter *emitter, const struct node *node,
                                 bool around_call) {
    symbol_list variables = {0};
    each (variable, node->suspension->own)
        if (around_call == (variable->register_name && node->suspension->kind != SUSPEND_YIELD &&
                            !node_holds(node, N_ASSIGN) && !node_holds(node, N_UPDATE) &&
                            !node_holds(node, N_STATEMENT_EXPRESSION)))
            list_add(emitter->arena, variables, variable);
    return variables;
}

static void print_around_call(struct emitter *emitter, const struct node *node, bool saves) {
    const char *copies = bundles_copying(emitter, own_variables(emitter, node, true), saves);
    if (!*copies)
        return;
    writer_line(emitter->out, node->suspension->begin);
    PUT(copies + strlen(" "));
}

static void print_save(struct emitter *emitter, const struct node *node, const char *status) {
    const struct suspension *state = node->suspension;
    writer_line(emitter->out, state->begin);
    PUTF("%s->caw_state%s = %u;%s ", emitter->plan->co, NOTE_HEADER("caw_state"), state->id,
         bundles_copying(emitter, own_variables(emitter, node, false), true));
    if (emitter->function->catcher)
        PUTF("%s%s", catcher_endings(emitter, state), driving(emitter, state, status));
    else if (!state->bundle->outer)
        PUTF("%sreturn %s;", guarding(emitter, state, false), status);
    else
        PUTF("%s%s%s", guarding(emitter, state, false),
             state->kind == SUSPEND_YIELD ? FORMAT("caw_status = %s; ", status) : "",
             bundles_leaving(emitter, state->bundle));
    bundles_print(emitter, state);
    writer_line(emitter->out, state->begin);
    recorder_note_resume(emitter->recorder);
    PUTF("caw_resume%u:%s", state->id, guarding(emitter, state, true));
}

static void print_yield(struct emitter *emitter, const struct node *node) {
    const struct suspension *state = node->suspension;
    const struct coro_kind *coro_kind = emitter->function->coro_kind;
    if (node->kids.count) {
        writer_line(emitter->out, state->begin);
        PUTF("{ %s = ", SPELL(coro_kind->yields, "caw_item"));
        print_operand(emitter, KID(node, 0));
        PUTF("; if (CAW__OUT(caw_cx)) %s }",
             initialization_text(emitter,
                                 FORMAT("*(%s)CAW__OUT(caw_cx)", SPELL(coro_kind->yields, "*")),
                                 coro_kind->yields, "caw_item"));
    }
    print_save(emitter, node, state->is_receiving ? "CAW__RECEIVING" : "CAW__YIELDED");
    const char *loads = bundles_copying(emitter, state->own, false);
    PUT(*loads ? loads : ";");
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
                  states_slot(emitter, state->callee_frame), result_argument(emitter, state));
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
             states_slot(emitter, state->callee_frame), result_argument(emitter, state));
        closing = "))";
        break;
    case LINK_MADE:
        if (state->signature->is_variadic) {
            calls_print_maker(emitter, KID(node, 0), state->callee, state->signature);
            PUTF("(caw_cx%s", result_argument(emitter, state));
            break;
        }
        PUTF("%s(caw_cx, ", type_takes_argument_list(state->signature) ? enter : "caw__await");
        calls_print_maker(emitter, KID(node, 0), state->callee, state->signature);
        PUTF("(CAW__AWAITED_IN(caw_cx)%s", result_argument(emitter, state));
        closing = "))";
        break;
    default:
        PUT(embedded_call(emitter, state, state->signature->is_variadic ? "begin" : "start"));
    }
    calls_print_arguments(emitter, node, true);
    PUT(closing);
}

/* Whether a resume may evaluate it again. */
static bool is_steady(const struct suspension *state, const struct node *argument) {
    const struct node *bare = node_bare(argument);
    for (unsigned i = 0; bare->kind == N_VARIABLE && i < state->saved.count; i++)
        if (state->saved.at[i] == bare->symbol)
            return true;
    return bare->kind == N_CONSTANT;
}

static const char *argument_name(struct emitter *emitter, const struct node *node, unsigned index) {
    return FORMAT("caw_argument%u_%u", node->suspension->id, index);
}

/* Keeps the other arguments in variables. Gives the statements with which a resume sets those. */
static const char *print_arguments_first(struct emitter *emitter, const struct node *node) {
    const struct suspension *state = node->suspension;
    GString *zeros = g_string_new(NULL);
    for (unsigned i = 1; i < node->kids.count; i++) {
        if (is_steady(state, KID(node, i)))
            continue;
        const struct type *type =
            type_passed(emitter->arena, state->callee->type->parameters.at[i - 1]);
        writer_line(emitter->out, state->begin);
        PUTF("%s = ",
             SPELL(type_unqualified(emitter->arena, type), argument_name(emitter, node, i)));
        print_operand(emitter, KID(node, i));
        PUT(";");
        g_string_append_printf(zeros, " %s = 0;", argument_name(emitter, node, i));
    }
    return arena_take(emitter->arena, zeros);
}

static void print_repeated_call(struct emitter *emitter, const struct node *node) {
    const struct suspension *state = node->suspension;
    const char *zeros = print_arguments_first(emitter, node);
    writer_line(emitter->out, state->begin);
    PUTF("caw_resumes = 0; caw_call%u: caw_status = %s, caw_resumes", state->id,
         embedded_call(emitter, state, state->inlines_callee ? "body" : "enter"));
    for (unsigned i = 1; i < node->kids.count; i++) {
        PUT(", ");
        if (is_steady(state, KID(node, i)))
            print_operand(emitter, KID(node, i));
        else
            PUT(argument_name(emitter, node, i));
    }
    PUT(");");
    writer_line(emitter->out, state->begin);
    PUT("if (CAW__SELDOM(caw_status)) {");
    emitter->out->indent += INDENT;
    print_save(emitter, node, "caw_status");
    PUTF("%s%s goto caw_call%u;", bundles_copying(emitter, state->own, false), zeros, state->id);
    emitter->out->indent -= INDENT;
    writer_close_brace(emitter->out);
}

/* A delegate mostly suspends, and an awaitable written by hand often does. */
static const char *suspension_test(const struct suspension *state) {
    if (state->kind != SUSPEND_AWAIT)
        return "caw_status";
    return state->placement.linkage == LINK_WAIT ? "CAW__UNLIKELY(caw_status)"
                                                 : "CAW__SELDOM(caw_status)";
}

static void print_call(struct emitter *emitter, const struct node *node) {
    const struct suspension *state = node->suspension;
    writer_line(emitter->out, state->begin);
    PUT("caw_status = ");
    print_start(emitter, node);
    PUT(";");
    writer_line(emitter->out, state->begin);
    PUTF("if (%s) {", suspension_test(state));
    emitter->out->indent += INDENT;
    print_save(emitter, node, "caw_status");
    const char *disarming = guarding(emitter, state, false),
               *loads = bundles_copying(emitter, state->own, false);
    if (!linkage_joins_chain(state->placement.linkage) && emitter->function->catcher)
        PUTF(" while ((caw_status = %s))) %s", embedded_call(emitter, state, "step"),
             driving(emitter, state, "caw_status"));
    else if (!linkage_joins_chain(state->placement.linkage))
        PUTF(" if ((caw_status = %s))) %s", embedded_call(emitter, state, "step"),
             *disarming ? FORMAT("{ %sreturn caw_status; }", disarming) : "return caw_status;");
    else if (!*loads)
        PUT(";");
    emitter->out->indent -= INDENT;
    if (*loads && !linkage_joins_chain(state->placement.linkage)) {
        writer_line(emitter->out, state->begin);
        PUTF("%*s", INDENT - 1, "");
    }
    PUT(loads);
    writer_close_brace(emitter->out);
}

void states_print_suspension(struct emitter *emitter, const struct node *node) {
    const struct landing *landing = landing_of(emitter->function, node->suspension);
    const struct suspension *outer = recorder_enter_state(emitter->recorder, node->suspension);
    print_around_call(emitter, node, true);
    if (landing)
        catcher_print_landing(emitter, landing, guarding(emitter, landing->state, true));
    else if (node->suspension->kind == SUSPEND_YIELD)
        print_yield(emitter, node);
    else
        (node->suspension->repeats_call ? print_repeated_call : print_call)(emitter, node);
    print_around_call(emitter, node, false);
    recorder_enter_state(emitter->recorder, outer);
}

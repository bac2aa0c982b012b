/* See <cawait/core/jumps.h>. */
#include "emit/catcher.h"

#include "ir/scopes.h"

/* The signal mask is kept in the frame. */
static const char *filling(struct emitter *emitter, const struct landing *landing) {
    return FORMAT("(caw_jumped = %s(caw_catching->marks[%u].buffer%s))",
                  landing->state->callee_name, landing->index, landing->takes_mask ? ", 0" : "");
}

static const char *sealing(struct emitter *emitter, const struct landing *landing) {
    return landing->is_borrowed
               ? FORMAT(" else caw__mark_seal(&caw_catching->marks[%u]);", landing->index)
               : "";
}

/* The jump may have left the scope of any guard. */
static const char *disarming(struct emitter *emitter) {
    return function_guards_frame(emitter->function) ? " CAW__DISARM(" FRAME_GUARD ");" : "";
}

static const char *sparing(struct emitter *emitter, const struct landing *landing) {
    GString *text = g_string_new(NULL);
    each (symbol, emitter->function->symbols) {
        if (!symbol->field || !symbol->usage->escapes || type_is_scalar(symbol->type) ||
            symbol == emitter->function->catcher->jumps || symbol->at > landing->state->begin ||
            !scope_holds(symbol->extent->scope, landing->state->scope))
            continue;
        const char *name = names_of_variable(emitter, symbol);
        g_string_append_printf(text, " caw__catch_spare(caw_catching, %u, &%s, sizeof %s);",
                               landing->index, name, name);
    }
    return arena_take(emitter->arena, text);
}

const char *catcher_prologue(struct emitter *emitter) {
    const struct catcher *catcher = emitter->function->catcher;
    if (!catcher)
        return "";
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "    CAW__CATCH(%s, %s, caw_resumes);\n", emitter->plan->co,
                           names_of_variable(emitter, catcher->jumps));
    g_string_append(text, "    if (caw_resumes) {\n");
    each (landing, catcher->landings)
        g_string_append_printf(text,
                               "        if (caw__mark_is_armed(&caw_catching->marks[%u])) {\n"
                               "            if (%s) goto caw_resume%u;%s\n        }\n",
                               landing->index, filling(emitter, landing), landing->state->id,
                               sealing(emitter, landing));
    g_string_append(text, "        if ((caw_status = caw__catch_resume(caw_catching)))\n"
                          "            return caw_status;\n    }\n");
    return arena_take(emitter->arena, text);
}

void catcher_print_landing(struct emitter *emitter, const struct landing *landing,
                           const char *arming) {
    const struct suspension *state = landing->state;
    writer_line(emitter->out, state->begin);
    recorder_note_resume(emitter->recorder);
    PUTF("if (%s) { caw_resume%u:%s caw__catch_land(caw_catching, %u, \"%s\");%s%s }%s",
         filling(emitter, landing), state->id, sparing(emitter, landing), landing->index,
         emitter->function->name, disarming(emitter), arming, sealing(emitter, landing));
    writer_line(emitter->out, state->begin);
    PUTF("%s = caw_jumped;", names_of_variable(emitter, state->result));
}

const char *catcher_endings(struct emitter *emitter, const struct suspension *state) {
    const char *text = "";
    each (landing, emitter->function->catcher->landings)
        each (ending, landing->endings)
            if (ending == state)
                text = FORMAT("%scaw_catching->marks[%u].buffer = NULL; ", text, landing->index);
    return text;
}

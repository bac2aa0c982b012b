/* Copies the preprocessor directives inside what is rewritten, as plan/directives.c has settled. */
#include "emit/emitter.h"

#define GUARD                                                                                      \
    "#error \"cawait took another branch here: give it the same -D flags and --compiler, or move " \
    "the #if into a plain function\"\n"

static void write_directive(struct emitter *emitter, const struct directive_step *step) {
    writer_end_line(emitter->out);
    if (step->adds_else)
        PUT("#else\n" GUARD);
    writer_copy(emitter->out, step->directive->begin, step->directive->end);
    if (step->guards_branch) {
        writer_end_line(emitter->out);
        PUT(GUARD);
    }
}

static void copy_code(struct emitter *emitter, unsigned begin, unsigned end) {
    if (begin < end &&
        !(emitter->plan->lifts_conditionals && unit_is_skipped(emitter->unit, begin)))
        writer_copy(emitter->out, begin, end);
}

static bool stays(const struct emitter *emitter, const struct directive *directive) {
    /* Text that moves to file scope has had its macros expanded. */
    if (emitter->is_at_file_scope && directive->kind == DIRECTIVE_DEFINE)
        return false;
    return !emitter->plan->lifts_conditionals ||
           (!directive_is_conditional(directive) &&
            !unit_is_skipped(emitter->unit, directive->begin));
}

void directives_copy(struct emitter *emitter, unsigned begin, unsigned end) {
    const struct plan *plan = emitter->plan;
    for (unsigned i = list_search(plan->directives, directive->begin, begin);
         i < plan->directives.count && plan->directives.at[i]->directive->begin < end; i++) {
        const struct directive_step *step = plan->directives.at[i];
        copy_code(emitter, begin, step->directive->begin);
        begin = step->directive->end;
        if (stays(emitter, step->directive))
            write_directive(emitter, step);
    }
    copy_code(emitter, begin, end);
}

void directives_leave_behind(struct emitter *emitter, unsigned begin, unsigned end) {
    each_between (directive, emitter->unit->source->directives, begin, end)
        if (directive->kind == DIRECTIVE_DEFINE)
            directives_copy(emitter, directive->begin, directive->end);
}

static void write_macro_pragmas(struct emitter *emitter, const char *verb) {
    each (step, emitter->plan->directives)
        if (step->directive->kind == DIRECTIVE_DEFINE &&
            !unit_is_skipped(emitter->unit, step->directive->begin)) {
            writer_end_line(emitter->out);
            PUTF("#pragma %s_macro(\"%s\")\n", verb, step->directive->operand);
        }
}

/* A condition may test a macro that the item defines, so those are defined here for a while. */
void directives_write_lifted(struct emitter *emitter) {
    if (!emitter->plan->lifts_conditionals)
        return;
    write_macro_pragmas(emitter, "push");
    each (step, emitter->plan->directives)
        if (directive_is_conditional(step->directive) || step->directive->kind == DIRECTIVE_DEFINE)
            write_directive(emitter, step);
    write_macro_pragmas(emitter, "pop");
}

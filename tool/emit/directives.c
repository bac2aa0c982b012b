/* Preprocessor directives inside what is rewritten.
 *
 * Only the branches that clang took have been lowered, so each other branch gets an #error: a final
 * compiler that chooses differently then stops, and cannot miscompile. If a conditional stands in
 * text that is moved or dropped, all of the item's conditionals are lifted out in front of it. */
#include "emit/emitter.h"

#include "base/token.h"

#define GUARD                                                                                      \
    "#error \"cawait took another branch here: give it the same -D flags and --compiler, or move " \
    "the #if into a plain function\"\n"

struct step {
    const struct directive *directive;
    bool guards_branch, adds_else;
};

struct conditionals {
    LIST(struct step) steps; /* each directive of the item */
    unsigned next;           /* the one that should be copied next */
    bool is_lifted, is_disordered, has_definitions;
    const struct directive *misplaced; /* a #define that text was moved across */
};

static bool is_conditional(const struct directive *directive) {
    return directive->kind <= DIRECTIVE_ENDIF;
}

struct group_state {
    LIST(struct step) branches;
    bool has_code, has_else, has_taken;
};

static bool is_blank(const struct source *source, unsigned begin, unsigned end) {
    return begin + strspn(source->text + begin, " \t\n") >= end;
}

/* What clang skips runs from one directive into another, so the next range may begin at once. */
static bool skips_branch(const struct unit *unit, const struct directive *directive) {
    unsigned after = list_search(unit->skipped, begin, directive->begin + 1);
    return after && directive->end < unit->skipped.at[after - 1]->end;
}

static void close_group(const struct unit *unit, const struct group_state *group,
                        struct step *endif) {
    each (step, group->branches) {
        bool is_never =
            step->directive->kind == DIRECTIVE_IF && g_str_equal(step->directive->operand, "0");
        step->guards_branch = group->has_code && !is_never && skips_branch(unit, step->directive);
    }
    if (endif)
        endif->adds_else = group->has_code && group->has_taken && !group->has_else;
}

static void plan_guards(struct emitter *emitter) {
    const struct unit *unit = emitter->unit;
    const struct conditionals *all = emitter->conditionals;
    LIST(struct group_state) open = {0};
    for (unsigned i = 0; i < all->steps.count; i++) {
        struct step *step = all->steps.at[i];
        const struct directive *directive = step->directive;
        if (directive->kind == DIRECTIVE_IF || (is_conditional(directive) && !open.count))
            list_add(emitter->arena, open, arena_alloc(emitter->arena, sizeof(struct group_state)));
        if (directive->kind == DIRECTIVE_ENDIF) {
            const struct group_state *closed = open.at[--open.count];
            close_group(unit, closed, step);
            if (open.count)
                list_last(open)->has_code |= closed->has_code;
        } else if (is_conditional(directive)) {
            list_add(emitter->arena, list_last(open)->branches, step);
            list_last(open)->has_else |= directive->kind == DIRECTIVE_ELSE;
            list_last(open)->has_taken |= !skips_branch(unit, directive);
        }
        unsigned end =
            i + 1 < all->steps.count ? all->steps.at[i + 1]->directive->begin : emitter->item->end;
        if (open.count)
            list_last(open)->has_code |= !is_blank(unit->source, directive->end, end);
    }
    each (group, open)
        close_group(unit, group, NULL);
}

void directives_begin(struct emitter *emitter) {
    const struct source *source = emitter->unit->source;
    struct conditionals *all = emitter->conditionals = arena_alloc(emitter->arena, sizeof *all);
    each_between (directive, source->directives, emitter->item->begin, emitter->item->end) {
        all->has_definitions |= directive->kind == DIRECTIVE_DEFINE;
        list_add(emitter->arena, all->steps,
                 arena_make(emitter->arena, struct step, .directive = directive));
    }
    if (emitter->function && function_owns_exits(emitter->function))
        plan_guards(emitter);
}

static void write_directive(struct emitter *emitter, const struct step *step) {
    writer_end_line(emitter->out);
    if (step->adds_else)
        PUT("#else\n" GUARD);
    writer_copy(emitter->out, step->directive->begin, step->directive->end);
    if (step->guards_branch) {
        writer_end_line(emitter->out);
        PUT(GUARD);
    }
}

/* Notes what lies between the directive that was due and the one at `index`. */
static void pass_over(struct emitter *emitter, unsigned index, bool matters_to_macros) {
    struct conditionals *all = emitter->conditionals;
    for (unsigned i = MIN(index, all->next); i < MAX(index, all->next); i++) {
        const struct directive *directive = all->steps.at[i]->directive;
        if (directive->kind == DIRECTIVE_DEFINE && matters_to_macros &&
            !unit_is_skipped(emitter->unit, directive->begin))
            all->misplaced = directive;
    }
}

static void copy_code(struct emitter *emitter, unsigned begin, unsigned end, unsigned index) {
    const struct unit *unit = emitter->unit;
    const struct conditionals *all = emitter->conditionals;
    if (begin >= end || (all->is_lifted && unit_is_skipped(unit, begin)))
        return;
    if (all->has_definitions && !emitter->is_at_file_scope && index != all->next) {
        unsigned first = list_search(unit->invocations, end, begin + 1);
        pass_over(emitter, index,
                  first < unit->invocations.count && unit->invocations.at[first]->begin < end);
    }
    writer_copy(emitter->out, begin, end);
}

static void skip_to(struct emitter *emitter, unsigned index) {
    struct conditionals *all = emitter->conditionals;
    pass_over(emitter, index, true);
    for (unsigned i = MIN(index, all->next); i < MAX(index, all->next); i++)
        all->is_disordered |= is_conditional(all->steps.at[i]->directive);
}

void directives_copy(struct emitter *emitter, unsigned begin, unsigned end) {
    struct conditionals *all = emitter->conditionals;
    unsigned index = list_search(all->steps, directive->begin, begin);
    for (; index < all->steps.count && all->steps.at[index]->directive->begin < end; index++) {
        const struct step *step = all->steps.at[index];
        const struct directive *directive = step->directive;
        copy_code(emitter, begin, directive->begin, index);
        begin = directive->end;
        if (!emitter->is_at_file_scope) {
            skip_to(emitter, index);
            all->next = index + 1;
        }
        /* Text that moves to file scope has had its macros expanded. */
        if (emitter->is_at_file_scope && directive->kind == DIRECTIVE_DEFINE)
            continue;
        if (!all->is_lifted ||
            (!is_conditional(directive) && !unit_is_skipped(emitter->unit, directive->begin)))
            write_directive(emitter, step);
    }
    copy_code(emitter, begin, end, index);
}

void directives_leave_behind(struct emitter *emitter, unsigned begin, unsigned end) {
    const struct conditionals *all = emitter->conditionals;
    for (unsigned i = list_search(all->steps, directive->begin, begin);
         i < all->steps.count && all->steps.at[i]->directive->begin < end; i++) {
        const struct directive *directive = all->steps.at[i]->directive;
        if (directive->kind == DIRECTIVE_DEFINE)
            directives_copy(emitter, directive->begin, directive->end);
    }
}

bool directives_review(struct emitter *emitter) {
    struct conditionals *all = emitter->conditionals;
    skip_to(emitter, all->steps.count);
    all->next = 0;
    if (all->misplaced)
        diag_fix(
            unit_error(
                emitter->unit, all->misplaced->begin,
                "a macro is defined or undefined inside a statement that has to be rearranged"),
            "move this directive in front of the statement");
    bool must_lift = all->is_disordered && !all->is_lifted;
    all->is_lifted |= must_lift;
    return must_lift;
}

static void write_macro_pragmas(struct emitter *emitter, const char *verb) {
    each (step, emitter->conditionals->steps)
        if (step->directive->kind == DIRECTIVE_DEFINE &&
            !unit_is_skipped(emitter->unit, step->directive->begin)) {
            writer_end_line(emitter->out);
            PUTF("#pragma %s_macro(\"%s\")\n", verb, step->directive->operand);
        }
}

/* A condition may test a macro that the item defines, so those are defined here for a while. */
void directives_write_lifted(struct emitter *emitter) {
    if (!emitter->conditionals->is_lifted)
        return;
    write_macro_pragmas(emitter, "push");
    each (step, emitter->conditionals->steps)
        if (is_conditional(step->directive) || step->directive->kind == DIRECTIVE_DEFINE)
            write_directive(emitter, step);
    write_macro_pragmas(emitter, "pop");
}

/* Preprocessor directives inside what is rewritten.
 *
 * Only the branches that clang took have been lowered, so each other branch gets an #error: a final
 * compiler that chooses differently then stops, and cannot miscompile. If a conditional stands in
 * text that is moved or dropped, all of the item's conditionals are lifted out in front of it. */
#include "plan/planner.h"

struct group_state {
    LIST(struct directive_step) branches;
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
                        struct directive_step *endif) {
    each (step, group->branches) {
        bool is_never =
            step->directive->kind == DIRECTIVE_IF && g_str_equal(step->directive->operand, "0");
        step->guards_branch = group->has_code && !is_never && skips_branch(unit, step->directive);
    }
    if (endif)
        endif->adds_else = group->has_code && group->has_taken && !group->has_else;
}

static void plan_guards(struct planner *planner) {
    const struct unit *unit = planner->unit;
    const struct plan *plan = planner->plan;
    LIST(struct group_state) open = {0};
    for (unsigned i = 0; i < plan->directives.count; i++) {
        struct directive_step *step = plan->directives.at[i];
        const struct directive *directive = step->directive;
        if (directive->kind == DIRECTIVE_IF || (directive_is_conditional(directive) && !open.count))
            list_add(planner->arena, open, arena_alloc(planner->arena, sizeof(struct group_state)));
        if (directive->kind == DIRECTIVE_ENDIF) {
            const struct group_state *closed = open.at[--open.count];
            close_group(unit, closed, step);
            if (open.count)
                list_last(open)->has_code |= closed->has_code;
        } else if (directive_is_conditional(directive)) {
            list_add(planner->arena, list_last(open)->branches, step);
            list_last(open)->has_else |= directive->kind == DIRECTIVE_ELSE;
            list_last(open)->has_taken |= !skips_branch(unit, directive);
        }
        unsigned end = i + 1 < plan->directives.count ? plan->directives.at[i + 1]->directive->begin
                                                      : planner->item->end;
        if (open.count)
            list_last(open)->has_code |= !is_blank(unit->source, directive->end, end);
    }
    each (group, open)
        close_group(unit, group, NULL);
}

static bool changes_macro(const struct directive *directive) {
    return directive->kind == DIRECTIVE_DEFINE || g_str_equal(directive->operand, "pop_macro");
}

void directives_plan_guards(struct planner *planner) {
    const struct item *item = planner->item;
    each_between (directive, planner->unit->source->directives, item->begin, item->end) {
        planner->has_definitions |= changes_macro(directive);
        list_add(planner->arena, planner->plan->directives,
                 arena_make(planner->arena, struct directive_step, .directive = directive));
    }
    if (planner->function && function_owns_exits(planner->function))
        plan_guards(planner);
}

/* Looks at what lies between the directive that was due and the one at `index`. */
static void pass_over(struct planner *planner, unsigned index, bool is_directive) {
    unsigned due = planner->next_directive;
    for (unsigned i = MIN(index, due); i < MAX(index, due); i++) {
        const struct directive *directive = planner->plan->directives.at[i]->directive;
        if (changes_macro(directive) && !unit_is_skipped(planner->unit, directive->begin))
            planner->misplaced = directive;
        planner->plan->lifts_conditionals |= is_directive && directive_is_conditional(directive);
    }
}

static void note_code(struct planner *planner, unsigned begin, unsigned end, unsigned index) {
    const struct unit *unit = planner->unit;
    unsigned first = list_search(unit->invocations, end, begin + 1);
    if (planner->has_definitions && begin < end && first < unit->invocations.count &&
        unit->invocations.at[first]->begin < end)
        pass_over(planner, index, false);
}

void directives_note_copy(struct planner *planner, struct range text) {
    const struct plan *plan = planner->plan;
    unsigned index = list_search(plan->directives, directive->begin, text.begin);
    for (;
         index < plan->directives.count && plan->directives.at[index]->directive->begin < text.end;
         index++) {
        const struct directive *directive = plan->directives.at[index]->directive;
        note_code(planner, text.begin, directive->begin, index);
        pass_over(planner, index, true);
        planner->next_directive = index + 1;
        text.begin = directive->end;
    }
    note_code(planner, text.begin, text.end, index);
}

void directives_note_hoisted(struct planner *planner, struct range text) {
    each_between (directive, planner->unit->source->directives, text.begin, text.end)
        if (directive->kind == DIRECTIVE_DEFINE)
            directives_note_copy(planner, (struct range){directive->begin, directive->end});
}

void directives_finish(struct planner *planner) {
    pass_over(planner, planner->plan->directives.count, true);
    if (planner->misplaced)
        diag_fix(
            unit_error(
                planner->unit, planner->misplaced->begin,
                "a macro is defined or undefined inside a statement that has to be rearranged"),
            "move this directive in front of the statement");
}

/* gcc's -Wjump-misses-init, for the jumps that the user wrote. gcc cannot be left to give it: every
 * resume is such a jump, and gcc 12 prints the notes of this warning even where a pragma silences
 * the warning itself. So `cawait cc` turns it off for a translation. */
#include "check/check.h"

struct walk {
    struct unit *unit;
    LIST(struct symbol) initialized;
    node_list jumps; /* gotos and cases */
};

static void gather(struct walk *walk, const struct node *node) {
    if (node->kind == N_DECLARATOR && node->has_value && node->symbol->kind == SYMBOL_VARIABLE)
        list_add(walk->unit->arena, walk->initialized, node->symbol);
    if (node->kind == N_GOTO || node->kind == N_CASE)
        list_add(walk->unit->arena, walk->jumps, (struct node *)node);
    each_kid (kid, node)
        gather(walk, kid);
}

static bool is_visible(const struct symbol *variable, unsigned at) {
    return variable->at < at && at < variable->extent->visible_until;
}

void check_skips(struct unit *unit, const struct function *function) {
    struct walk walk = {.unit = unit};
    gather(&walk, function->body);
    each (jump, walk.jumps) {
        unsigned from = jump->kind == N_GOTO ? jump->begin : jump->loop->begin;
        unsigned to = jump->kind == N_GOTO ? jump->label->node->begin : jump->begin;
        each (variable, walk.initialized) {
            if (!is_visible(variable, to) || is_visible(variable, from))
                continue;
            struct diagnostic *warning = unit_warning(unit, WARNING_JUMP_MISSES_INIT, jump->begin,
                                                      "jump skips variable initialization");
            diag_note(warning, unit->source, variable->at, "'%s' is declared here", variable->name);
            diag_fix(warning, "declare it before the jump, or in a block of its own");
        }
    }
}

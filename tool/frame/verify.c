/* Checks the layout against liveness alone, with no regard to how it was planned. */
#include "frame/frame.h"

static bool encloses(const struct group *outer, const struct group *inner) {
    while (inner && inner != outer)
        inner = inner->parent;
    return inner == outer;
}

/* Fields are apart if their groups all lie on one path from the root. */
static bool fits(const struct group **deepest, const struct field *field) {
    if (!field)
        return true;
    if (!encloses(*deepest, field->group))
        return encloses(field->group, *deepest);
    *deepest = field->group;
    return true;
}

void layout_verify(struct unit *unit, const struct function *function) {
    each (state, function->machine->states) {
        const struct group *deepest = function->machine->layout;
        bool is_sound =
            fits(&deepest, state->callee_frame) &&
            fits(&deepest,
                 state->result && state->result->usage->escapes ? state->result->field : NULL);
        each (symbol, state->saved)
            is_sound = is_sound && fits(&deepest, symbol->field);
        if (!is_sound)
            unit_error(unit, state->begin,
                       "internal error: two values that are needed here would share storage");
    }
}

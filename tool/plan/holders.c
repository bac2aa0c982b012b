/* Decides which functions the compiler is to make of a coroutine's body. A body mostly exists once,
 * for starting and for resuming. See <cawait/core/steps.h>. */
#include "plan/planner.h"

/* The last two are weights: see frame/calls.c. */
enum { MOST_AWAITS = 2, SMALL = 80, MODEST = 240 };

void holders_choose(struct plan *plan) {
    const struct function *function = plan->function;
    const struct machine *machine = function->machine;
    unsigned awaits = function->uses[USE_AWAITED];
    bool is_placed = plan_has_entry(plan, ENTRY_PLACE);
    plan->holder = (struct holder){
        .is_code = machine->can_be_inlined && !function_is_generator(function) &&
                   plan_has_entry(plan, ENTRY_ENTER),
        /* A copy at each of many awaits is seldom worth its size. */
        .stays_out_of_line = awaits > MOST_AWAITS && !function->is_inline,
        .may_vanish =
            awaits <= MOST_AWAITS && (awaits + is_placed <= 1 || machine->weight <= SMALL),
        /* A task is resumed in the body that waits, which is worth a copy unless it is large. */
        .step_has_copy = is_placed && machine->waits && machine->weight <= MODEST};
}

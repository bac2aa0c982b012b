/* Checks a planned item as it will be printed, with no regard to how the passes came to it. A fault
 * here is ours, and is reported as an internal error in place of wrong code. */
#ifndef VERIFY_VERIFY_H
#define VERIFY_VERIFY_H

#include "plan/plan.h"

/* Each name means the variable that it stands for, at each place where it is printed. */
void verify_names(struct unit *unit, const struct item *item);
/* What is needed after a suspension is stored, and no store to the frame spoils another value. */
void verify_storage(struct unit *unit, const struct function *coroutine);

#define verify_fail(unit, at, ...)                                                                 \
    diag_fix(unit_error(unit, at, "internal error: " __VA_ARGS__),                                 \
             "it is a fault of cawait: please report it with this file")

#endif

/* Every refusal and warning that the front end does not give. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "ir/unit.h"

/* Before anything is lowered, since it looks into callees. */
void check_loans(struct unit *unit);
/* Before lowering, for each top-level declaration. */
void check_words(struct unit *unit, const struct item *item);
/* For a value that reaches a place without a conversion in the tree. */
void check_words_agree(struct unit *unit, unsigned at, const struct type *given,
                       const struct type *wanted, const struct coro_kind *declared);
void check_conversions(struct unit *unit, const struct item *item);
/* Before lowering, for each function with a body. */
void check_signature(struct unit *unit, const struct function *function);
void check_constructs(struct unit *unit, const struct function *function);
void check_jumps(struct unit *unit, const struct function *function);
void check_skips(struct unit *unit, const struct function *function);
void check_blocking(struct unit *unit, const struct function *function);
void check_hazards(struct unit *unit, const struct function *function);
void check_longjmps(struct unit *unit, const struct function *function);
void check_borrows(struct unit *unit, const struct function *function);
void check_argument_uses(struct unit *unit, const struct function *function);
void check_pragmas(struct unit *unit, const struct function *function);

/* After liveness: what is tied to the native stack must not meet a suspension. */
void check_stack(struct unit *unit, const struct function *function);
void check_argument_lives(struct unit *unit, const struct function *function);
void check_pragma_variables(struct unit *unit, const struct function *function);
/* After the frames have been measured. */
void check_frame_size(struct unit *unit, const struct function *function, long long limit);

/* For the files of this room: `value` goes where `type` is wanted, as by assignment. */
void check_value(struct unit *unit, const struct type *type, const struct node *value,
                 const char *role);

#endif

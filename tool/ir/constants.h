/* Compilers let a `const` local with a constant value stand where C wants a constant, as in a case
 * label. A variable that is saved or lives in the frame cannot, so such a one is kept as a
 * constexpr is. */
#ifndef IR_CONSTANTS_H
#define IR_CONSTANTS_H

#include "ir/unit.h"

bool constants_are_declared(const struct source *source, const struct node *declaration);
/* Sets `is_constexpr` on each that is so used, and on those that its value names. */
void constants_find(const struct function *function);

#endif

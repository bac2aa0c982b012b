/* The functions whose calls are more than the evaluation of their arguments. Every other builtin
 * is treated as a call is: it reads each operand, and may keep the address of one that is a place.
 */
#ifndef IR_BUILTINS_H
#define IR_BUILTINS_H

#include "ir/tree.h"

enum builtin_trait {
    INSPECTS_OPERAND = 1, /* its first operand does not run */
    GIVES_STACK = 2,      /* memory of the native stack */
    RETURNS_TWICE = 4,    /* so the native frame must still be there */
    NEEDS_OWN_CALLER = 8, /* it works on the arguments or the return of its function */
    STARTS_LIST = 16,     /* the three that work on the va_list which is their first operand */
    COPIES_LIST = 32,
    ENDS_LIST = 64,
    FILLS_JUMP_BUFFER = 128, /* a setjmp, which a resume can call again */
    JUMPS = 256
};

/* Of an N_CALL; 0 for an ordinary one. */
unsigned builtin_traits(const struct node *call);

#endif

/* What the translation takes for granted about macros, for the final compiler to check. */
#ifndef IR_ASSUMPTIONS_H
#define IR_ASSUMPTIONS_H

#include "base/arena.h"

/* The output depends on how a macro of the user's is defined. */
struct assumed_definition {
    unsigned item; /* the index of the first that depends on it */
    const char *name;
    const char *parameters, *arguments; /* with their parentheses; empty if it is object-like */
    const char *body;
    LIST(const char) inner; /* macros in the body that must not expand while it is compared */
};

/* The output holds something that `name` may have chosen. */
struct assumed_condition {
    unsigned item;
    const char *subject; /* how the message starts */
    const char *name;
    bool is_defined;
};

struct assumptions {
    LIST(struct assumed_definition) definitions;
    LIST(struct assumed_condition) flags;     /* as the command line leaves them */
    LIST(struct assumed_condition) platforms; /* as the headers above the item leave them */
    GHashTable *known;                        /* so that each is checked once */
};

#endif

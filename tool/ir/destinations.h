/* Where values go: each place at which C converts one as by assignment. */
#ifndef IR_DESTINATIONS_H
#define IR_DESTINATIONS_H

#include "ir/unit.h"

struct destination {
    const struct type *type;
    const struct coro_kind *coro_kind; /* from its declaration; its type may have one instead */
    const struct member *member;       /* the innermost that an initialiser list is at, or NULL */
};

typedef void destination_visitor(void *context, const struct destination *to,
                                 const struct node *value);

/* Visits what this one node assigns, initialises, returns or passes. `function` holds the node. */
void destinations_visit(const struct function *function, const struct node *node,
                        destination_visitor *visitor, void *context);

#endif

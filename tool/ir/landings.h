/* Calls of setjmp that a suspension or a `foreach` may follow. Each is a state of the machine,
 * which a longjmp resumes. <cawait/core/jumps.h> says how they run. */
#ifndef IR_LANDINGS_H
#define IR_LANDINGS_H

#include "ir/machine.h"

enum { MOST_WITNESSES = 4 }; /* CAW__MOST_WITNESSES */

struct landing {
    unsigned index;
    struct suspension *state;
    const struct node *buffer;
    bool takes_mask;
    bool is_borrowed;    /* the buffer is not evidently part of a variable */
    node_list witnesses; /* the pointers that lead to the buffer, as places, outermost first */
    LIST(struct suspension) endings; /* where the buffer may be gone, from frame/buffers.c */
};

/* A point of the control flow graph that calls, assigns, or reads a pointer. */
struct deed {
    const struct point *point;
    const struct node *node;
};

/* What a coroutine with landings has. */
struct catcher {
    unsigned site_count;
    struct symbol *jumps; /* its CAW__CATCHER */
    LIST(struct landing) landings;
    LIST(struct deed) deeds;
};

/* Marks those calls as awaited, and gives the function its catcher if there are any. */
void landings_find(struct arena *arena, struct function *function);
bool node_is_landing(const struct node *node);
/* NULL if the state is a real suspension. */
const struct landing *landing_of(const struct function *function, const struct suspension *state);

#endif

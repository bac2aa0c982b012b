/* What a call does to the object that one of its arguments points at. */
#ifndef FRAME_RELEASES_H
#define FRAME_RELEASES_H

#include "ir/machine.h"

enum fate {
    FATE_KEPT,
    FATE_UNKNOWN,
    FATE_RELEASED, /* going by the callee's body or name, though perhaps not on every path */
    FATE_FREED
};

/* For an N_CALL, or the N_SUSPEND of one. `place` is a pointer; it is kept if it is not passed. */
enum fate releases_fate(const struct node *call, const struct node *place);

/* Whether the callee is named as a function that frees something is. */
bool releases_by_name(const struct node *call);

/* Looks through parentheses, conversions and casts. */
const struct node *releases_uncast(const struct node *node);
/* Whether the two are written alike, so that they designate one object if nothing has changed. */
bool releases_same_place(const struct node *a, const struct node *b);

#endif

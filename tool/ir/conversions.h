/* A plain function's name converts to an async pointer wherever one is wanted. */
#ifndef IR_CONVERSIONS_H
#define IR_CONVERSIONS_H

#include "ir/unit.h"

/* Gives each such N_FUNCTION in the item the coro_kind that its function lacks. */
void conversions_mark(const struct item *item);

#endif

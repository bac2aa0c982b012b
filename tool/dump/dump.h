/* What --dump-after shows: the result of one pass on one item, as lines of text. */
#ifndef DUMP_DUMP_H
#define DUMP_DUMP_H

#include "plan/plan.h"

/* The variables and the tree. */
void dump_tree(GString *out, const struct unit *unit, const struct item *item);
/* The others are for coroutines, but for the plan. */
void dump_flow(GString *out, const struct unit *unit, const struct item *item);
void dump_liveness(GString *out, const struct unit *unit, const struct item *item);
void dump_layout(GString *out, const struct unit *unit, const struct item *item);
void dump_plan(GString *out, const struct unit *unit, const struct item *item);

#define DUMP(...) g_string_append_printf(out, __VA_ARGS__)
#define DUMP_FLAG(is_set, name) ((is_set) ? DUMP(" %s", name) : (void)0)

#endif

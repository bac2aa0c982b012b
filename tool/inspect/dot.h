/* What the two kinds of graph for Graphviz share. */
#ifndef INSPECT_DOT_H
#define INSPECT_DOT_H

#include "inspect/model.h"

/* For the inside of a quoted string. */
void dot_append_escaped(GString *out, const char *text);

/* call_graph.c: the model's coroutines, their callers and callees, and why each is async. */
void dot_write_calls(GString *out, const struct model *model);

#endif

/* The translation: the source text, with edits where the passes have changed something. */
#ifndef EMIT_EMIT_H
#define EMIT_EMIT_H

#include "ir/unit.h"

/* Needs every rewritten item to have been lowered, and every coroutine laid out. */
GString *emit_unit(struct unit *unit, bool with_lines);

/* Declares the entry points of the coroutines that other files can call. Needs emit_unit to have
 * run, and the frames to have been measured. */
GString *emit_header(struct unit *unit);

#endif

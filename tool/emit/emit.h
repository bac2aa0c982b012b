/* The translation: the source text, with edits where the passes have changed something. */
#ifndef EMIT_EMIT_H
#define EMIT_EMIT_H

#include "ir/unit.h"

/* Needs every rewritten item to have been planned. It prints each once, and changes nothing. */
GString *emit_unit(const struct unit *unit, bool with_lines);

/* For each coroutine, the listed_line_list (ir/listing.h) of its translation without #line. */
GHashTable *emit_listings(const struct unit *unit);

/* Has the final compiler check that each frame fits what the header says. Needs them measured. */
void emit_frame_checks(const struct unit *unit, GString *code);

/* Declares the entry points of the coroutines that other files can call. Needs the frames to have
 * been measured. */
GString *emit_header(struct unit *unit);

#endif

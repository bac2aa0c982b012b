/* Notes what each line is for while it is written. Each function does nothing without a recorder.
 *
 * Text is often put together long before it is written. So a use of a member is a note inside the
 * text, between two control characters, which the writer takes out again. */
#ifndef EMIT_RECORDER_H
#define EMIT_RECORDER_H

#include "ir/listing.h"

#define RECORDER_NOTE_BEGIN '\1'

struct recorder *recorder_new(struct arena *arena);

/* The lines from the next text on belong to this coroutine, or with NULL to none. */
void recorder_enter(struct recorder *recorder, const struct function *function);
/* Likewise for a state. Gives the one before. */
const struct suspension *recorder_enter_state(struct recorder *recorder,
                                              const struct suspension *state);
/* Likewise for a place in the source, or 0. */
void recorder_follow(struct recorder *recorder, unsigned offset);
/* The line that is being written is where the state goes on. */
void recorder_note_resume(struct recorder *recorder);

/* The note for a use of a member, or "". `field` is NULL for a part of the header. */
const char *recorder_note(struct recorder *recorder, const struct field *field, const char *name);
/* Takes the note at the start of `text`, and gives its length. */
size_t recorder_take_note(struct recorder *recorder, const char *text);
/* For all that is written, without notes. */
void recorder_take_text(struct recorder *recorder, const char *text, size_t length);

/* A listed_line_list for each coroutine, given the whole text. */
GHashTable *recorder_finish(struct recorder *recorder, const char *text);

#endif

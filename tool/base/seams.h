/* Where the text of a header has been spliced into the main file (front/headers.c). A seam is a
 * line marker with a comment of ours, so it survives every later edit of the text. */
#ifndef BASE_SEAMS_H
#define BASE_SEAMS_H

#include "base/source.h"

/* Opens a text that includes for itself what -include names. */
#define SEAMS_HOLDS_FORCED "/* This file holds what -include named. Compile it without that. */\n"

enum seam_kind { SEAM_ENTER = '<', SEAM_LEAVE = '>', SEAM_STAY = '=' };

/* All but `partner` describe the text that follows. */
struct seam {
    unsigned begin, end; /* of the directive */
    enum seam_kind kind;
    unsigned line;
    bool is_system;
    unsigned depth;
    const char *operand;        /* of the main file's #include that led here; NULL at depth 0 */
    const struct seam *partner; /* at the other end of the header */
};

/* `operand` is for SEAM_ENTER. */
void seams_append(GString *text, enum seam_kind kind, struct position position, bool is_system,
                  const char *operand);
void seams_find(struct arena *arena, struct source *source);

/* The last one that ends at or before `offset`. The start of the file counts as one. */
const struct seam *seams_before(const struct source *source, unsigned offset);
/* The one whose directive begins there, or NULL. */
const struct seam *seams_at(const struct source *source, unsigned offset);
/* The line of the file that this text came from, counted from 1, whatever #line says. */
unsigned seams_row(const struct source *source, unsigned offset);

#endif

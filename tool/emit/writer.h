/* Output that knows which line of the source a compiler takes it to be on, and corrects that with
 * #line only where it is wrong. */
#ifndef EMIT_WRITER_H
#define EMIT_WRITER_H

#include "emit/recorder.h"

enum { INDENT = 4 };

struct writer {
    GString *text;
    const struct unit *unit;
    struct traces *traces;     /* to be written last */
    struct recorder *recorder; /* or NULL */
    bool with_lines;
    const char *file; /* NULL while unknown */
    unsigned line;
    unsigned indent;    /* of the lines that we start */
    bool stays_on_line; /* what would start a line follows a space instead */
    unsigned shift;     /* added to the indentation of copied lines */
};

void writer_put(struct writer *writer, const char *text);
/* Parts two names that have come to touch at this offset of the text. */
void writer_keep_apart(struct writer *writer, size_t seam);
void writer_format(struct writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Ends the line, unless it is blank so far. */
void writer_end_line(struct writer *writer);
/* Starts an indented line that counts as the source's line at `offset`. */
void writer_line(struct writer *writer, unsigned offset);
/* On a line of its own, which needs no #line since it has no code. */
void writer_close_brace(struct writer *writer);
/* Moves to the line of the token at `offset`, if this is not it, for text that replaces it. */
void writer_keep_line(struct writer *writer, unsigned offset);
/* Copies source text, keeping each token on the line that it had. */
void writer_copy(struct writer *writer, unsigned begin, unsigned end);
/* seams.c: what stands for a seam of the source. */
void writer_seam(struct writer *writer, const struct seam *seam);
/* Generated lines that all count as the one at `offset`. */
void writer_generated(struct writer *writer, unsigned offset, const char *lines);

/* An expression for the name of the file that `offset` lies in. */
void writer_name_file(struct writer *writer, unsigned offset);

/* The indentation of the source's line at `offset`, in columns. */
unsigned writer_source_indent(const struct writer *writer, unsigned offset);

#endif

/* One parse by libclang, and small helpers over its cursors. */
#ifndef FRONT_PARSE_H
#define FRONT_PARSE_H

#include "base/diag.h"

#include <clang-c/Index.h>

struct impersonation;

struct parse {
    CXIndex index;
    CXTranslationUnit unit;
    CXFile main_file;
    const char *const *flags;
};

/* Parses the source's text as if its file held it. False if clang could not even begin.
 * `impersonation` may be NULL. */
bool parse_source(struct parse *parse, const struct source *source, const char *const *flags,
                  const struct impersonation *impersonation);
/* Adds the flags, but for any -include whose file `text` has taken over. */
void parse_add_flags(GPtrArray *arguments, const char *const *flags, const char *text);
void parse_free(struct parse *parse);

bool parse_is_error(CXDiagnostic diagnostic);
/* Whether there is an error whose message holds `text`, which may be empty. */
bool parse_has_error(const struct parse *parse, const char *text);

/* The source that a file of the parse stands for; NULL if there is none. */
const struct source *parse_file_source(const struct parse *parse, struct arena *arena,
                                       const struct source *main_source, CXFile file);

/* Disposes of `string`. */
char *parse_text(struct arena *arena, CXString string);
/* An array of CXCursor, for the caller to free. */
GArray *cursor_children(CXCursor parent);
#define CURSOR_AT(array, i) g_array_index(array, CXCursor, i)
/* The same for every declaration of one entity. */
const void *cursor_key(CXCursor declaration);
bool cursor_is_expression(CXCursor cursor);
bool cursor_is_in(CXCursor cursor, CXFile file);

#endif

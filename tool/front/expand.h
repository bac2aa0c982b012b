/* Expands chosen macro invocations with the real preprocessor, and checks the outcome. */
#ifndef FRONT_EXPAND_H
#define FRONT_EXPAND_H

#include "front/impersonation.h"
#include "front/reader.h"

struct expansion {
    bool keeps_macros; /* nested ones that are better left for the final compiler stay */
    bool keeps_lines;  /* see front/line_tags.h */
};

/* One edit for each invocation that must be expanded, keeping its number of lines. Gives no edits
 * if clang fails, which without `keeps_macros` is an error. */
edit_list expand_edits(struct reader *reader, const char *clang, const char *const *flags,
                       struct expansion how);

/* Whether `keeps_lines` makes any difference. */
bool expand_spans_lines(const struct unit *unit);

/* What `clang -E` makes of `marked` in place of the unit's source, and `headers` in place of
 * theirs. The caller frees it. NULL if clang fails. */
char *expand_preprocess(const struct unit *unit, const char *clang, const char *const *flags,
                        const char *marked, overlay_list headers, GError **error);

/* Once those edits have proved right. */
void expand_note_assumptions(struct reader *reader, bool keeps_macros);

/* What each top-level declaration of the main file means, as clang prints it. */
GPtrArray *expand_meanings(const struct reader *reader);
/* The index of the first that differs, or -1. */
int expand_first_difference(const GPtrArray *before, const GPtrArray *after);

#endif

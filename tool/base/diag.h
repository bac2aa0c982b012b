/* Errors and warnings: gathered from every pass, then printed in the order of the source. */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include "base/source.h"

struct diagnostic;

struct diagnostics {
    struct arena *arena;
    const char *const *flags; /* the -W flags, NULL-terminated */
    LIST(struct diagnostic) reported;
    unsigned errors;
};

struct diagnostic *diag_error(struct diagnostics *all, const struct source *source, unsigned offset,
                              const char *format, ...) G_GNUC_PRINTF(4, 5);
/* NULL if -Wno-NAME or -w silences it. An error under -Werror or -Werror=NAME. */
struct diagnostic *diag_warning(struct diagnostics *all, const char *name,
                                const struct source *source, unsigned offset, const char *format,
                                ...) G_GNUC_PRINTF(5, 6);

/* Both do nothing to NULL. A note points at a second place, and a fix says what to do. */
void diag_note(struct diagnostic *to, const struct source *source, unsigned offset,
               const char *format, ...) G_GNUC_PRINTF(4, 5);
void diag_fix(struct diagnostic *to, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* To stderr. */
void diag_print(struct diagnostics *all);

#endif

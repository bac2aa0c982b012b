/* Errors and warnings: gathered from every pass, then printed in the order of the source. */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include "base/source.h"
#include "base/warnings.h"

struct diagnostic;

/* What the diagnostic pragmas say from `begin` on, in the source that warnings are given for. */
struct setting {
    unsigned begin;
    bool is_set[WARNING_COUNT]; /* otherwise the flags decide */
    enum severity severity[WARNING_COUNT];
};

struct diagnostics {
    struct arena *arena;
    const char *const *flags;      /* the -W flags, NULL-terminated */
    LIST(struct setting) settings; /* in order */
    bool pragma_names_ours;        /* a warning that the final compiler does not know */
    LIST(struct diagnostic) reported;
    unsigned errors;
};

struct diagnostic *diag_error(struct diagnostics *all, const struct source *source, unsigned offset,
                              const char *format, ...) G_GNUC_PRINTF(4, 5);
/* NULL if a flag or a pragma silences it. Either may also make an error of it. */
struct diagnostic *diag_warning(struct diagnostics *all, enum warning warning,
                                const struct source *source, unsigned offset, const char *format,
                                ...) G_GNUC_PRINTF(5, 6);

/* Both do nothing to NULL. A note points at a second place, and a fix says what to do. */
void diag_note(struct diagnostic *to, const struct source *source, unsigned offset,
               const char *format, ...) G_GNUC_PRINTF(4, 5);
void diag_fix(struct diagnostic *to, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* To stderr. */
void diag_print(struct diagnostics *all);

#endif

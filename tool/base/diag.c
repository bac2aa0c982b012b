#include "base/diag.h"

#include "base/seams.h"
#include "base/token.h"

#include <stdio.h>

enum { MOST_PRINTED = 200, WIDEST_EXCERPT = 160 };

struct diagnostic {
    const char *path;
    unsigned offset, order;
    GString *text;
};

static void append_excerpt(GString *text, const struct source *source, unsigned offset,
                           unsigned line) {
    const char *caret = source->text + offset;
    const char *begin = source->text + source->line_starts[source_line_index(source, offset)];
    if (caret - begin > WIDEST_EXCERPT)
        begin = caret - WIDEST_EXCERPT / 2;
    size_t after = strcspn(caret, "\n");
    g_string_append_printf(text, "%5u | ", line);
    g_string_append_len(text, begin, caret - begin + (gssize)MIN(after, WIDEST_EXCERPT));
    g_string_append(text, "\n      | ");
    for (const char *at = begin; at < caret; at++)
        if (((unsigned char)*at & 0xc0) != 0x80)
            g_string_append_c(text, *at == '\t' ? '\t' : ' ');
    g_string_append(text, "^\n");
}

static void append_message(GString *text, const struct source *source, unsigned offset,
                           const char *level, const char *message) {
    source = token_original(source, &offset, &(bool){false});
    offset = MIN(offset, source->size);
    struct position at = source_position(source, offset);
    g_string_append_printf(text, "%s:%u:%u: %s: %s\n", at.file, at.line, at.column, level, message);
    append_excerpt(text, source, offset, at.line);
}

static struct diagnostic *report(struct diagnostics *all, const struct source *source,
                                 unsigned offset, bool is_error, const char *message) {
    struct diagnostic *diagnostic = arena_make(all->arena, struct diagnostic, source->path, offset,
                                               all->reported.count, g_string_new(NULL));
    token_original(source, &diagnostic->offset, &(bool){false});
    append_message(diagnostic->text, source, offset, is_error ? "error" : "warning", message);
    list_add(all->arena, all->reported, diagnostic);
    all->errors += is_error;
    return diagnostic;
}

#define FORMAT_MESSAGE(format)                                                                     \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    g_autofree char *message = g_strdup_vprintf(format, arguments);                                \
    va_end(arguments)

struct diagnostic *diag_error(struct diagnostics *all, const struct source *source, unsigned offset,
                              const char *format, ...) {
    FORMAT_MESSAGE(format);
    return report(all, source, offset, true, message);
}

static enum severity severity_at(const struct diagnostics *all, enum warning warning,
                                 unsigned offset) {
    if (all->flags && g_strv_contains(all->flags, "-w"))
        return SEVERITY_IGNORED;
    unsigned after = list_search(all->settings, begin, offset + 1);
    const struct setting *setting = after ? all->settings.at[after - 1] : NULL;
    return setting && setting->is_set[warning] ? setting->severity[warning]
                                               : warning_severity(warning, all->flags);
}

struct diagnostic *diag_warning(struct diagnostics *all, enum warning warning,
                                const struct source *source, unsigned offset, const char *format,
                                ...) {
    enum severity severity = severity_at(all, warning, offset);
    if (severity == SEVERITY_IGNORED || seams_before(source, offset)->is_system)
        return NULL;
    FORMAT_MESSAGE(format);
    return report(all, source, offset, severity == SEVERITY_ERROR,
                  arena_format(all->arena, "%s [-W%s]", message, warning_name(warning)));
}

void diag_note(struct diagnostic *to, const struct source *source, unsigned offset,
               const char *format, ...) {
    FORMAT_MESSAGE(format);
    if (to)
        append_message(to->text, source, offset, "note", message);
}

void diag_fix(struct diagnostic *to, const char *format, ...) {
    FORMAT_MESSAGE(format);
    if (to)
        g_string_append_printf(to->text, "      = fix: %s\n", message);
}

static int compare(const void *left, const void *right) {
    const struct diagnostic *a = *(struct diagnostic *const *)left;
    const struct diagnostic *b = *(struct diagnostic *const *)right;
    int by_path = strcmp(a->path, b->path);
    if (by_path)
        return by_path;
    return a->offset != b->offset ? ORDER(a->offset, b->offset) : ORDER(a->order, b->order);
}

void diag_print(struct diagnostics *all) {
    list_sort(all->reported, compare);
    const GString *previous = NULL;
    unsigned distinct = 0;
    each (diagnostic, all->reported) {
        /* A macro that uses its argument twice has its faults twice. */
        if (!(previous && g_string_equal(previous, diagnostic->text)) && ++distinct <= MOST_PRINTED)
            (void)fputs(diagnostic->text->str, stderr);
        previous = diagnostic->text;
    }
    if (distinct > MOST_PRINTED)
        (void)fprintf(stderr, "cawait: %u more are not shown\n", distinct - MOST_PRINTED);
    each (diagnostic, all->reported)
        g_string_free(diagnostic->text, TRUE);
    all->reported.count = 0;
}

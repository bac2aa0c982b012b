#include "patch/unified.h"

enum { CONTEXT = 3 };

/* Up to and with a line feed, since that is all that `patch` takes for the end of a line. */
struct line {
    const char *old; /* empty where lines are added */
    const char *new; /* NULL if it stays; may be several lines */
};
typedef LIST(struct line) line_list;

static const char *newline_of(const char *line) {
    const char *end = strpbrk(line, "\r\n");
    return !end || *end == '\n' ? "\n" : end[1] == '\n' ? "\r\n" : "\r";
}

struct progress {
    edit_list edits;
    unsigned next;    /* among the edits */
    unsigned offset;  /* in the loaded text, which has no BOM and no carriage returns */
    unsigned removed; /* the offset up to which an edit has taken the text away */
    const char *newline;
};

static void make_edits(struct progress *progress, GString *text) {
    for (; progress->next < progress->edits.count; progress->next++) {
        const struct edit *edit = progress->edits.at[progress->next];
        if (edit->begin != progress->offset)
            return;
        for (const char *at = edit->text; *at; at++)
            g_string_append(text, *at == '\n' ? progress->newline : (char[]){*at, 0});
        progress->removed = MAX(progress->removed, edit->end);
    }
}

static const char *edit_line(struct arena *arena, struct progress *progress, const char *line) {
    GString *text = g_string_new(NULL);
    const char *at = line;
    if (!progress->offset && g_str_has_prefix(line, "\xef\xbb\xbf")) {
        g_string_append_len(text, at, 3);
        at += 3;
    }
    for (; *at; at++) {
        make_edits(progress, text);
        if (at[0] == '\r' && at[1] == '\n')
            g_string_append_c(text, *at++);
        if (progress->offset++ >= progress->removed)
            g_string_append_c(text, *at);
    }
    if (at[-1] != '\n')
        make_edits(progress, text);
    return arena_take(arena, text);
}

static size_t line_length(const char *text) {
    size_t length = strcspn(text, "\n");
    return length + (text[length] == '\n');
}

static unsigned append_lines(GString *out, char mark, const char *text) {
    unsigned count = 0;
    for (const char *at = text; *at; at += line_length(at), count++) {
        g_string_append_len(g_string_append_c(out, mark), at, (gssize)line_length(at));
        if (!strchr(at, '\n'))
            g_string_append(out, "\n\\ No newline at end of file\n");
    }
    return count;
}

/* Gives the number of new lines. */
static unsigned append_body(GString *out, line_list lines, unsigned from, unsigned to) {
    g_autoptr(GString) added = g_string_new(NULL);
    unsigned count = 0;
    for (unsigned i = from; i < to; i++) {
        const struct line *line = lines.at[i];
        if (line->new) {
            append_lines(out, '-', line->old);
            count += append_lines(added, '+', line->new);
        } else {
            count += append_lines(g_string_append(out, added->str), ' ', line->old);
            g_string_truncate(added, 0);
        }
    }
    g_string_append(out, added->str);
    return count;
}

static unsigned count_old(line_list lines, unsigned from, unsigned to) {
    unsigned count = 0;
    for (unsigned i = from; i < to; i++)
        count += *lines.at[i]->old != 0;
    return count;
}

static void append_hunks(GString *out, line_list lines) {
    g_autoptr(GString) body = g_string_new(NULL);
    unsigned done = 0, old_line = 1, gained = 0;
    for (unsigned first = 0; first < lines.count; first++) {
        if (!lines.at[first]->new)
            continue;
        unsigned last = first;
        for (unsigned i = first; i < lines.count && i <= last + 2 * CONTEXT + 1; i++)
            last = lines.at[i]->new ? i : last;
        unsigned from = first - MIN(first, CONTEXT), to = MIN(last + CONTEXT + 1, lines.count);
        unsigned old_count = count_old(lines, from, to);
        unsigned new_count = append_body(g_string_truncate(body, 0), lines, from, to);
        old_line += count_old(lines, done, from);
        g_string_append_printf(out, "@@ -%u,%u +%u,%u @@\n%s", old_line, old_count,
                               old_line + gained, new_count, body->str);
        gained += new_count - old_count;
        done = from;
        first = last;
    }
}

static void add_change(struct arena *arena, line_list *lines, const char *old, const char *new) {
    if (*old || *new)
        list_add(arena, *lines, arena_make(arena, struct line, old, new));
}

/* A line that only has others put next to it is kept. */
static void add_line(struct arena *arena, line_list *lines, const char *old, const char *new) {
    const char *kept = new;
    while (*kept && !(line_length(kept) == strlen(old) && g_str_has_prefix(kept, old)))
        kept += line_length(kept);
    add_change(arena, lines, *kept ? "" : old, arena_copy(arena, new, (size_t)(kept - new)));
    if (*kept) {
        add_change(arena, lines, old, NULL);
        add_change(arena, lines, "", kept + strlen(old));
    }
}

/* As git writes it: a tab ends a name that has spaces, and an odd one is quoted. */
static void append_name(GString *out, const char *mark, const char *name) {
    g_string_append(out, mark);
    if (strpbrk(name, "\"\\\t\r\n"))
        source_quote(out, name);
    else
        g_string_append_printf(out, "%s%s", name, strchr(name, ' ') ? "\t" : "");
    g_string_append_c(out, '\n');
}

bool unified_append(struct arena *arena, GString *out, const struct file *file, edit_list edits) {
    g_autofree char *bytes = NULL;
    if (!g_file_get_contents(file->path, &bytes, NULL, NULL))
        return false;
    struct progress progress = {edits, .newline = newline_of(bytes)};
    line_list lines = {0};
    for (const char *at = bytes; *at; at += line_length(at)) {
        const char *old = arena_copy(arena, at, line_length(at));
        add_line(arena, &lines, old, edit_line(arena, &progress, old));
    }
    append_name(out, "--- ", arena_format(arena, "a/%s", file->name));
    append_name(out, "+++ ", arena_format(arena, "b/%s", file->name));
    append_hunks(out, lines);
    return progress.next == edits.count && file->text->size - progress.offset <= 1;
}

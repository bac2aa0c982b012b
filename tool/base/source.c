#include "base/source.h"

#include "base/seams.h"
#include "base/token.h"

#include <errno.h>
#include <stdio.h>

static void index_lines(struct arena *arena, struct source *source) {
    unsigned count = 1;
    for (unsigned at = 0; at < source->size; at++)
        count += source->text[at] == '\n';
    source->line_starts = arena_alloc(arena, count * sizeof(unsigned));
    source->line_count = 1;
    for (unsigned at = 0; at < source->size; at++)
        if (source->text[at] == '\n')
            source->line_starts[source->line_count++] = at + 1;
}

struct source *source_from_text(struct arena *arena, const char *path, const char *text) {
    struct source *source = arena_make(arena, struct source, .path = path, .text = text,
                                       .size = (unsigned)strlen(text));
    index_lines(arena, source);
    token_scan(arena, source);
    seams_find(arena, source);
    return source;
}

static const char *read_bytes(const char *path, GString *bytes) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return g_strerror(errno);
    char block[1 << 16];
    while (bytes->len <= SOURCE_MAX_BYTES && !feof(file) && !ferror(file))
        g_string_append_len(bytes, block, (gssize)fread(block, 1, sizeof block, file));
    const char *problem = ferror(file) ? g_strerror(errno) : NULL;
    (void)fclose(file);
    if (!problem && bytes->len > SOURCE_MAX_BYTES)
        return "it is larger than the limit of 64 MiB";
    if (!problem && strlen(bytes->str) != bytes->len)
        return "it holds NUL bytes, as UTF-16 and binary files do; save it as UTF-8";
    return problem;
}

static _Atomic size_t bytes_loaded;

size_t source_bytes_loaded(void) {
    return bytes_loaded;
}

struct source *source_load(struct arena *arena, const char *path, const char **problem) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    *problem = read_bytes(path, bytes);
    if (*problem)
        return NULL;
    bytes_loaded += bytes->len;
    char *text = arena_alloc(arena, bytes->len + 2), *to = text;
    const char *from = bytes->str + (g_str_has_prefix(bytes->str, "\xef\xbb\xbf") ? 3 : 0);
    for (; *from; from++)
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    if (to > text && to[-1] != '\n')
        *to = '\n';
    return source_from_text(arena, path, text);
}

struct edit *edit_new(struct arena *arena, unsigned begin, unsigned end, const char *text) {
    return arena_make(arena, struct edit, .begin = begin, .end = end, .text = text);
}

static int compare_edits(const void *left, const void *right) {
    const struct edit *a = *(struct edit *const *)left, *b = *(struct edit *const *)right;
    return a->begin != b->begin ? ORDER(a->begin, b->begin) : ORDER(a->new_begin, b->new_begin);
}

struct source *source_edit(struct arena *arena, const struct source *source, edit_list edits) {
    for (unsigned i = 0; i < edits.count; i++)
        edits.at[i]->new_begin = i;
    list_sort(edits, compare_edits);
    GString *text = g_string_sized_new(source->size);
    unsigned done = 0;
    each (edit, edits) {
        g_string_append_len(text, source->text + done, edit->begin - done);
        edit->new_begin = (unsigned)text->len;
        g_string_append(text, edit->text);
        edit->new_end = (unsigned)text->len;
        done = edit->end;
    }
    g_string_append(text, source->text + done);
    struct source *copy = source_from_text(arena, source->path, arena_take(arena, text));
    copy->parent = source;
    copy->edits = edits;
    copy->has_origins = source->has_origins;
    each (edit, edits)
        copy->has_origins |= edit->origins.count > 0;
    return copy;
}

/* Moves `*offset` to the parent. True if it was in the text of an edit, and had an origin. */
static bool step_back(const struct source *source, unsigned *offset) {
    unsigned after = list_search(source->edits, new_begin, *offset + 1);
    if (after == 0)
        return false;
    const struct edit *edit = source->edits.at[after - 1];
    if (*offset >= edit->new_end) {
        *offset = *offset - edit->new_end + edit->end;
        return false;
    }
    after = list_search(edit->origins, at, *offset - edit->new_begin + 1);
    *offset = after ? edit->origins.at[after - 1]->from : edit->begin;
    return after > 0;
}

const struct source *source_original(const struct source *source, unsigned *offset) {
    for (; source->parent; source = source->parent)
        step_back(source, offset);
    return source;
}

unsigned source_original_end(const struct source *source, unsigned end) {
    for (; source->parent; source = source->parent) {
        unsigned after = list_search(source->edits, new_begin, end);
        const struct edit *edit = after ? source->edits.at[after - 1] : NULL;
        if (edit)
            end = MAX(end, edit->new_end) - edit->new_end + edit->end;
    }
    return end;
}

unsigned source_line_index(const struct source *source, unsigned offset) {
    unsigned low = 0, high = source->line_count;
    while (high - low > 1) {
        unsigned middle = (low + high) / 2;
        if (source->line_starts[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

unsigned source_newlines(const struct source *source, unsigned begin, unsigned end) {
    return source_line_index(source, end) - source_line_index(source, begin);
}

struct position source_position(const struct source *source, unsigned offset) {
    unsigned index = source_line_index(source, offset);
    struct position position = {source->path, index + 1, offset - source->line_starts[index] + 1};
    /* A macro may repeat or reorder its arguments, which line breaks cannot show. */
    unsigned from = offset;
    for (const struct source *copy = source; copy->has_origins; copy = copy->parent)
        if (step_back(copy, &from)) {
            struct position written = source_position(copy->parent, from);
            return (struct position){written.file, written.line, position.column};
        }
    unsigned after = list_search(source->marks, begin, offset + 1);
    if (after > 0) {
        const struct line_mark *mark = source->marks.at[after - 1];
        position.file = mark->file;
        position.line = mark->line + source_newlines(source, mark->begin, offset);
    }
    return position;
}

bool directive_is_conditional(const struct directive *directive) {
    enum directive_kind kind = directive->kind;
    return kind == DIRECTIVE_IF || kind == DIRECTIVE_ELIF || kind == DIRECTIVE_ELSE ||
           kind == DIRECTIVE_ENDIF;
}

void source_quote(GString *out, const char *text) {
    g_string_append_c(out, '"');
    for (const char *at = text; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        bool starts_trigraph = byte == '?' && at > text && at[-1] == '?';
        if (byte == '"' || byte == '\\' || starts_trigraph)
            g_string_append_printf(out, "\\%c", byte);
        else if (byte < ' ' || byte >= 0x7f)
            g_string_append_printf(out, "\\%03o", byte);
        else
            g_string_append_c(out, *at);
    }
    g_string_append_c(out, '"');
}

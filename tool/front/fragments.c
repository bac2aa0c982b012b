/* An #include inside something that is rewritten is replaced by its text, since only the main file
 * can be edited. What that would change is mended (splice.c) or refused. */
#include "front/splice.h"

#include "base/seams.h"

static unsigned times_included(struct reader *reader, const char *path) {
    CXFile file = clang_getFile(reader->parse.unit, path);
    unsigned count = 0;
    for (unsigned i = 0; i < reader->top_level->len; i++) {
        CXCursor cursor = CURSOR_AT(reader->top_level, i);
        count += cursor.kind == CXCursor_InclusionDirective &&
                 clang_File_isEqual(clang_getIncludedFile(cursor), file);
    }
    return count;
}

static const char *moved_text(struct reader *reader, const struct source *file, unsigned level) {
    edit_list edits = {0};
    each (directive, file->directives) {
        const char *text = splice_directive(reader, file, directive, level);
        if (text)
            list_add(reader->arena, edits, splice_replace(reader->arena, file, directive, text));
    }
    return splice_text(reader->arena, file, edits);
}

static void add_include_edit(struct reader *reader, edit_list *edits,
                             const struct inclusion *inclusion) {
    const struct source *source = reader->unit->source;
    const struct directive *directive =
        source->directives.at[list_search(source->directives, end, inclusion->at + 1)];
    const struct source *included = splice_load(reader, inclusion->path, source, inclusion->at);
    if (!included)
        return;
    if (splice_is_once(included) && times_included(reader, inclusion->path) > 1) {
        diag_fix(unit_error(reader->unit, inclusion->at,
                            "this file has to be copied into the function, which would change what "
                            "its '#pragma once' does"),
                 "include it outside the function, or do without that");
        return;
    }
    const struct seam *around = seams_before(source, inclusion->at);
    GString *text = g_string_new(NULL);
    seams_append(text, SEAM_ENTER, source_position(included, 0), around->is_system,
                 inclusion->operand);
    g_string_append(text, moved_text(reader, included, around->depth + 1));
    seams_append(text, SEAM_LEAVE, source_position(source, directive->end), around->is_system,
                 NULL);
    list_add(
        reader->arena, *edits,
        edit_new(reader->arena, directive->begin, directive->end, arena_take(reader->arena, text)));
}

edit_list fragments_edits(struct reader *reader) {
    const struct unit *unit = reader->unit;
    edit_list edits = {0};
    each (inclusion, reader->inclusions) {
        unsigned after = list_search(unit->items, begin, inclusion->at + 1);
        const struct item *item = after ? unit->items.at[after - 1] : NULL;
        if (item && item->node && inclusion->at < item->end && item->is_rewritten)
            add_include_edit(reader, &edits, inclusion);
    }
    return edits;
}

/* An #include inside something that is rewritten is replaced by its text, since only the main file
 * can be edited. What that would change is mended or refused. */
#include "front/reader.h"

#include "base/token.h"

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

/* What in the text depends on its being a file of its own, or NULL. */
static const char *need_of_own_file(struct reader *reader, const struct source *text) {
    static const char *const needs[] = {"__INCLUDE_LEVEL__", "include_next"};
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++)
        if (strstr(text->text, needs[i]))
            return needs[i];
    bool is_once = false;
    each (directive, text->directives)
        is_once |= directive->kind == DIRECTIVE_OTHER && g_str_equal(directive->operand, "once");
    each_token (token, text, 0, text->size)
        is_once |= token_is(text, token, "\"once\"");
    return is_once && times_included(reader, text->path) > 1 ? "#pragma once" : NULL;
}

/* A quoted name is looked for beside the file that holds it. */
static const struct source *keep_neighbours(struct arena *arena, const struct source *text,
                                            const char *operand) {
    const char *slash = strrchr(operand, '/');
    g_autofree char *directory = g_path_get_dirname(text->path);
    edit_list edits = {0};
    each (directive, text->directives) {
        if (!slash || directive->kind != DIRECTIVE_INCLUDE || *directive->operand != '"')
            continue;
        const char *name = directive->operand + 1;
        const char *path = arena_format(arena, "%s/%.*s", directory, (int)strlen(name) - 1, name);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            list_add(arena, edits,
                     arena_make(arena, struct edit, directive->begin, directive->end,
                                arena_format(arena, "#include \"%.*s%s\n", (int)(slash - operand),
                                             operand + 1, name),
                                0, 0));
    }
    return source_edit(arena, text, edits);
}

static void add_include_edit(struct reader *reader, edit_list *edits,
                             const struct inclusion *inclusion) {
    const struct source *source = reader->unit->source;
    const struct directive *directive =
        source->directives.at[list_search(source->directives, end, inclusion->at + 1)];
    const char *problem = NULL;
    const struct source *included = source_load(reader->arena, inclusion->path, &problem);
    if (!included) {
        unit_error(reader->unit, inclusion->at, "cannot read '%s': %s", inclusion->path, problem);
        return;
    }
    const char *need = need_of_own_file(reader, included);
    if (need) {
        diag_fix(unit_error(reader->unit, inclusion->at,
                            "this file has to be copied into the function, which would change what "
                            "its '%s' does",
                            need),
                 "include it outside the function, or do without that");
        return;
    }
    included = keep_neighbours(reader->arena, included, inclusion->operand);
    struct position after = source_position(source, directive->end);
    GString *text = g_string_new("#line 1 ");
    source_quote(text, inclusion->path);
    g_string_append_printf(text, "\n%s#line %u ", included->text, after.line);
    source_quote(text, after.file);
    g_string_append_c(text, '\n');
    list_add(reader->arena, *edits,
             arena_make(reader->arena, struct edit, directive->begin, directive->end,
                        arena_take(reader->arena, text), 0, 0));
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

/* Only the main file can be edited, so a header that holds something to rewrite (needs.c) is
 * spliced into it, in the place of each #include that read it and between two seams. So are the
 * headers that lead to it. From then on that text is the main file, and its line markers say where
 * each part came from.
 *
 * The compiler never reads such a header, so its `#pragma once` is ours to carry out: every file
 * that includes it is spliced too, and loses the #include that did nothing. */
#include "front/splice.h"

#include "base/seams.h"

struct file {
    const char *path;
    const struct source *text;   /* once it is needed; NULL if that failed */
    LIST(struct file) enterers;  /* the files whose #include read it */
    LIST(struct file) includers; /* those, and the ones whose #include was without effect */
    GHashTable *targets;         /* by line: the file that an #include there names */
    bool is_exempt, is_spliced, is_once;
    const struct visit *first_visit;
};

/* One reading of a file. */
struct visit {
    struct file *file;
    CXFile handle;
    CXSourceLocation cause; /* in the #include */
    unsigned line;          /* of that; 0 for -include */
    unsigned level;
    LIST(struct visit) children;
};

struct survey {
    struct reader *reader;
    struct arena *arena;
    GHashTable *by_handle, *by_identity; /* one file may have many names */
    struct file *main;
    LIST(struct visit) open; /* the last visit, and those that led to it */
};

static struct file *file_for(struct survey *survey, CXFile handle) {
    struct file *file = g_hash_table_lookup(survey->by_handle, handle);
    CXFileUniqueID id;
    if (file || clang_getFileUniqueID(handle, &id))
        return file;
    const struct reader *reader = survey->reader;
    char *identity = arena_format(survey->arena, "%llx %llx", id.data[0], id.data[1]);
    file = g_hash_table_lookup(survey->by_identity, identity);
    if (!file) {
        const char *path = parse_text(survey->arena, clang_getFileName(handle));
        file = arena_make(survey->arena, struct file, .path = path,
                          .targets = arena_addresses(survey->arena),
                          .is_exempt = g_str_has_prefix(path, reader->our_directory) ||
                                       g_str_has_prefix(path, reader->resource_directory));
        g_hash_table_insert(survey->by_identity, identity, file);
    }
    g_hash_table_insert(survey->by_handle, handle, file);
    return file;
}

/* NULL on the command line. `line`, if it is wanted, is one of the file's `text`. */
static struct file *locate(struct survey *survey, CXSourceLocation location, unsigned *line) {
    CXFile handle = NULL;
    unsigned offset = 0;
    clang_getExpansionLocation(location, &handle, line, NULL, &offset);
    struct file *file = file_for(survey, handle);
    if (line && file == survey->main) {
        const struct source *original = source_original(survey->reader->unit->source, &offset);
        *line = source_line_index(original, offset) + 1;
    }
    return file;
}

static void add_visit(CXFile handle, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    struct survey *survey = data;
    if (!depth)
        return;
    struct visit *visit =
        arena_make(survey->arena, struct visit, file_for(survey, handle), handle, .cause = *stack);
    CXFile includer = NULL;
    clang_getExpansionLocation(*stack, &includer, NULL, NULL, NULL);
    if (includer)
        locate(survey, *stack, &visit->line);
    /* The stack also has the line markers of preprocessed text, so `depth` may be too much. */
    while (survey->open.count > 1 && (survey->open.count > depth ||
                                      list_last(survey->open)->file != file_for(survey, includer)))
        survey->open.count--;
    struct visit *parent = list_last(survey->open);
    visit->level = survey->open.count;
    list_add(survey->arena, parent->children, visit);
    list_add(survey->arena, visit->file->enterers, parent->file);
    list_add(survey->arena, survey->open, visit);
    if (!visit->file->first_visit)
        visit->file->first_visit = visit;
}

static void add_include(struct survey *survey, CXCursor include) {
    unsigned line = 0;
    struct file *includer = locate(survey, clang_getCursorLocation(include), &line);
    struct file *file = file_for(survey, clang_getIncludedFile(include));
    if (!includer || !file)
        return;
    list_add(survey->arena, file->includers, includer);
    g_hash_table_insert(includer->targets, GUINT_TO_POINTER(line), file);
}

static const struct source *load(struct survey *survey, const struct file *file) {
    struct reader *reader = survey->reader;
    CXFile handle = NULL;
    unsigned at = 0;
    clang_getExpansionLocation(file->first_visit->cause, &handle, NULL, NULL, &at);
    const struct source *main = reader->unit->source;
    const struct source *includer =
        handle ? parse_file_source(&reader->parse, survey->arena, main, handle) : NULL;
    return splice_load(reader, file->path, includer ? includer : main, includer ? at : 0);
}

static void choose(struct survey *survey, struct file *first) {
    LIST(struct file) chosen = {0};
    list_add(survey->arena, chosen, first);
    each (file, chosen) {
        if (file->is_spliced || !file->first_visit)
            continue;
        file->is_spliced = true;
        file->text = load(survey, file);
        file->is_once = file->text && splice_is_once(file->text);
        each (enterer, file->enterers)
            list_add(survey->arena, chosen, enterer);
        if (file->is_once)
            each (includer, file->includers)
                list_add(survey->arena, chosen, includer);
    }
}

static const char *text_of(struct survey *survey, const struct visit *visit);

/* The header between its seams. The text after it counts from `after`. */
static const char *enclosed(struct survey *survey, const struct visit *visit, const char *operand,
                            struct position after) {
    CXSourceLocation start =
        clang_getLocationForOffset(survey->reader->parse.unit, visit->handle, 0);
    GString *text = g_string_new(NULL);
    seams_append(text, SEAM_ENTER, (struct position){visit->file->text->path, 1, 1},
                 clang_Location_isInSystemHeader(start), operand);
    g_string_append(text, text_of(survey, visit));
    seams_append(text, SEAM_LEAVE, after,
                 visit->line && clang_Location_isInSystemHeader(visit->cause), NULL);
    return arena_take(survey->arena, text);
}

static const char *spliced(struct survey *survey, const struct source *file,
                           const struct directive *include, const struct visit *visit) {
    struct reader *reader = survey->reader;
    struct position after = {0};
    CXString name;
    clang_getPresumedLocation(visit->cause, &name, &after.line, NULL);
    after.file = splice_name(reader, parse_text(survey->arena, name));
    after.line += source_line_index(file, include->end) + 1 - visit->line;
    return enclosed(survey, visit, g_hash_table_lookup(reader->headers, visit->handle), after);
}

/* What stands for an #include that stays one, or NULL. `child` is what it read, if anything. */
static const char *kept_include(struct survey *survey, const struct visit *visit,
                                const struct directive *include, const struct visit *child) {
    const struct source *text = visit->file->text;
    unsigned line = source_line_index(text, include->begin) + 1;
    const struct file *target = g_hash_table_lookup(visit->file->targets, GUINT_TO_POINTER(line));
    bool is_computed = visit->level && target && !strchr("\"<", *include->operand);
    if (target && !child && (is_computed || target->is_once))
        return "";
    if (is_computed && !child->file->is_exempt &&
        splice_is_local(survey->reader, text, child->handle))
        return splice_include(survey->reader, child->file->path);
    return NULL;
}

static const char *text_of(struct survey *survey, const struct visit *visit) {
    const struct source *file = visit->file->text;
    edit_list edits = {0};
    unsigned next = list_search(visit->children, line, 1);
    each (directive, file->directives) {
        const struct visit *child = NULL;
        if (next < visit->children.count &&
            visit->children.at[next]->line <= source_line_index(file, directive->end))
            child = visit->children.at[next++];
        const char *text = child && child->file->is_spliced
                               ? spliced(survey, file, directive, child)
                               : kept_include(survey, visit, directive, child);
        if (!text && visit->level)
            text = splice_directive(survey->reader, file, directive, visit->level);
        if (child && child->file->is_spliced)
            list_add(survey->arena, edits,
                     edit_new(survey->arena, directive->begin, directive->end, text));
        else if (text)
            list_add(survey->arena, edits, splice_replace(survey->arena, file, directive, text));
    }
    return splice_text(survey->arena, file, edits);
}

static bool is_only_for_macros(const struct survey *survey, const struct visit *visit) {
    for (const char *const *flag = survey->reader->parse.flags; *flag; flag++)
        if (g_str_equal(*flag, "-imacros") && flag[1] && flag[2] &&
            g_str_has_suffix(visit->file->path, flag[2]))
            return true;
    return false;
}

/* If one of the files that -include names is spliced, the text takes over all, to keep the order.
 */
static const char *forced_text(struct survey *survey, const struct visit *root) {
    LIST(const struct visit) forced = {0};
    bool is_needed = false;
    each (child, root->children)
        if (!child->line && !is_only_for_macros(survey, child)) {
            list_add(survey->arena, forced, child);
            is_needed |= child->file->is_spliced;
        }
    if (!is_needed)
        return "";
    struct position start = {root->file->text->path, 1, 1};
    GString *text = g_string_new(SEAMS_HOLDS_FORCED);
    each (child, forced) {
        const char *include = splice_include(survey->reader, child->file->path);
        if (child->file->is_spliced)
            g_string_append(text, enclosed(survey, child, strchr(include, '"'), start));
        else
            g_string_append_printf(text, "%s\n", include);
    }
    seams_append(text, SEAM_STAY, start, false, NULL);
    return arena_take(survey->arena, text);
}

bool headers_splice(struct reader *reader, struct source **result) {
    struct arena *arena = reader->arena;
    struct survey survey = {reader, arena, arena_addresses(arena),
                            .by_identity = arena_names(arena)};
    struct visit root = {.file = survey.main = file_for(&survey, reader->parse.main_file)};
    survey.main->text = source_original(reader->unit->source, &(unsigned){0});
    survey.main->is_spliced = true; /* where it includes itself */
    list_add(arena, survey.open, &root);
    clang_getInclusions(reader->parse.unit, add_visit, &survey);
    for (unsigned i = 0; i < reader->top_level->len; i++)
        if (CURSOR_AT(reader->top_level, i).kind == CXCursor_InclusionDirective)
            add_include(&survey, CURSOR_AT(reader->top_level, i));
    unsigned errors = reader->unit->diagnostics->errors;
    for (unsigned i = 0; i < reader->top_level->len; i++) {
        CXCursor cursor = CURSOR_AT(reader->top_level, i);
        struct file *file = clang_isDeclaration(cursor.kind)
                                ? locate(&survey, clang_getCursorLocation(cursor), NULL)
                                : NULL;
        if (file && !file->is_exempt && !file->is_spliced && needs_rewriting(reader, cursor))
            choose(&survey, file);
    }
    if (reader->unit->diagnostics->errors > errors)
        return false;
    bool has_any = false;
    each (child, root.children)
        has_any |= child->file->is_spliced;
    if (has_any)
        *result = source_from_text(
            arena, survey.main->text->path,
            arena_format(arena, "%s%s", forced_text(&survey, &root), text_of(&survey, &root)));
    return true;
}

#include "front/origins.h"

#include "base/seams.h"
#include "base/token.h"
#include "patch/words.h"

static struct file *file_named(struct origins *origins, const void *key, const char *path) {
    struct file *file = files_get(&origins->patch->files, path);
    if (file && g_str_has_prefix(path, origins->reader->our_directory))
        file->name = NULL;
    g_hash_table_insert(origins->files, (void *)key, file);
    return file;
}

static struct file *header_of(struct origins *origins, CXFile handle) {
    struct file *file = g_hash_table_lookup(origins->files, handle);
    return file || !handle
               ? file
               : file_named(origins, handle,
                            parse_text(origins->reader->arena, clang_getFileName(handle)));
}

/* The file whose text follows a seam, whatever a #line has called it. */
static struct file *file_after(struct origins *origins, const struct source *source,
                               const struct seam *seam) {
    struct file *file = g_hash_table_lookup(origins->files, seam);
    if (file)
        return file;
    const struct seam *start = seam;
    while (start->depth && start->kind != SEAM_ENTER)
        start = seams_before(source, (start->partner ? start->partner : start)->begin);
    return file_named(origins, seam,
                      start->depth ? source_position(source, start->end).file : source->path);
}

static struct spot spot_in_main(struct origins *origins, unsigned offset) {
    const struct source *source = source_original(origins->reader->unit->source, &offset);
    const struct seam *seam = seams_before(source, offset);
    unsigned row = source_newlines(source, seam->end, offset);
    /* A seam has the number that a #line has given to the text after a header. */
    bool has_line_directives = source->marks.count > source->seams.count;
    for (; has_line_directives && seam->kind == SEAM_LEAVE; row++) {
        unsigned include = seam->partner->begin;
        seam = seams_before(source, include);
        row += source_newlines(source, seam->end, include);
    }
    return spot_at(file_after(origins, source, seam), seam->line + row,
                   offset - source->line_starts[source_line_index(source, offset)] + 1);
}

typedef void locator(CXSourceLocation, CXFile *, unsigned *, unsigned *, unsigned *);

static struct spot spot_of(struct origins *origins, CXSourceLocation location, locator *locate) {
    const struct parse *parse = &origins->reader->parse;
    CXFile file = NULL;
    unsigned line = 0, column = 0, offset = 0;
    locate(location, &file, &line, &column, &offset);
    if (file && clang_File_isEqual(file, parse->main_file))
        return spot_in_main(origins, offset);
    const char *contents = file && line == 1 ? clang_getFileContents(parse->unit, file, NULL) : "";
    bool follows_mark = contents && g_str_has_prefix(contents, "\xef\xbb\xbf");
    return spot_at(header_of(origins, file), line, column - (follows_mark ? 3 : 0));
}

/* The name in the #define of the macro that is invoked there. */
static struct spot definition_of(struct origins *origins, CXSourceLocation location,
                                 locator *locate) {
    CXTranslationUnit unit = origins->reader->parse.unit;
    CXFile file = NULL;
    unsigned offset = 0;
    locate(location, &file, NULL, NULL, &offset);
    CXCursor invocation = clang_getCursor(unit, clang_getLocationForOffset(unit, file, offset));
    if (invocation.kind != CXCursor_MacroExpansion)
        return (struct spot){0};
    return spot_of(origins, clang_getCursorLocation(clang_getCursorReferenced(invocation)),
                   clang_getFileLocation);
}

static void find_taker(struct origins *origins, struct origin *origin) {
    struct spot spot = spot_step(origin->written, -1);
    while (spot.file && !spot_is(spot, "("))
        spot = spot_step(spot_is(spot, ")") ? spot_partner(spot) : spot, -1);
    origin->taker = spot_step(spot, -1);
    const struct macro *macro =
        macros_find(origins->reader, spot_text(origins->reader->arena, origin->taker));
    if (origin->taker.token == origin->expanded.token)
        origin->takers_macro = origin->outermost_macro;
    else if (macro && macro->definitions.count == 1)
        origin->takers_macro =
            spot_of(origins, clang_getCursorLocation(macro->definitions.at[0]->cursor),
                    clang_getFileLocation);
}

struct origin origins_find(struct origins *origins, CXSourceLocation location) {
    struct origin origin = {spot_of(origins, location, clang_getSpellingLocation),
                            spot_of(origins, location, clang_getFileLocation),
                            .expanded = spot_of(origins, location, clang_getExpansionLocation)};
    if (origin.written.token != origin.spelled.token)
        origin.macro = definition_of(origins, location, clang_getFileLocation);
    if (origin.expanded.token != origin.spelled.token)
        origin.outermost_macro = definition_of(origins, location, clang_getExpansionLocation);
    if (origin.expanded.token != origin.written.token)
        find_taker(origins, &origin);
    return origin;
}

static bool has_short_word(const struct file *file) {
    each_token (token, file->open, 0, file->open->size)
        for (const char *const *word = SHORT_WORDS; token->kind == TOKEN_NAME && *word; word++)
            if (token_is(file->open, token, *word))
                return true;
    return false;
}

static bool is_ours(const struct reader *reader, CXFile file) {
    return g_str_has_prefix(parse_text(reader->arena, clang_getFileName(file)),
                            reader->our_directory);
}

struct scan {
    struct origins *origins;
    struct file *main;
    bool has_words;   /* the short ones, so that they are no names */
    GHashTable *met;  /* the set of headers */
    unsigned reached; /* the offset of the main file's latest macro */
};

static void meet(struct scan *scan, struct file *file) {
    if (!file || file == scan->main || !g_hash_table_add(scan->met, file))
        return;
    file->is_included = true;
    scan->main->meets_namesake |= !scan->has_words && has_short_word(file);
}

static void precede_features(void *file, void *value, void *chooser) {
    (void)value;
    if (file != chooser)
        ((struct file *)file)->features_chosen = UINT_MAX;
}

static void scan_cursor(struct scan *scan, CXCursor cursor) {
    struct reader *reader = scan->origins->reader;
    CXSourceLocation location = clang_getCursorLocation(cursor);
    CXFile handle = NULL;
    clang_getExpansionLocation(location, &handle, NULL, NULL, NULL);
    if (!handle || clang_Location_isInSystemHeader(location) || is_ours(reader, handle))
        return;
    struct spot spot = spot_of(scan->origins, location, clang_getExpansionLocation);
    meet(scan, spot.file);
    if (spot.file == scan->main)
        scan->reached = spot.token->begin;
    CXFile included =
        cursor.kind == CXCursor_InclusionDirective ? clang_getIncludedFile(cursor) : NULL;
    if (included && !is_ours(reader, included) &&
        !clang_Location_isInSystemHeader(
            clang_getLocationForOffset(reader->parse.unit, included, 0)))
        meet(scan, header_of(scan->origins, included));
    if (cursor.kind != CXCursor_MacroDefinition || !spot.file ||
        !words_chooses_features(spot_text(reader->arena, spot)))
        return;
    g_hash_table_foreach(scan->met, precede_features, spot.file);
    spot.file->features_chosen = MAX(spot.file->features_chosen, spot.token->begin);
    scan->main->features_chosen = MAX(scan->main->features_chosen, scan->reached);
}

/* The preprocessor's cursors come first, in the order in which it met them. */
void origins_note_files(struct origins *origins) {
    struct reader *reader = origins->reader;
    struct scan scan = {origins, files_get(&origins->patch->files, reader->unit->source->path),
                        macros_find(reader, "CAWAIT_KEYWORDS_H") != NULL,
                        arena_addresses(reader->arena), 0};
    if (!scan.main)
        return;
    scan.main->meets_namesake |= !scan.has_words && has_short_word(scan.main);
    for (unsigned i = 0; i < reader->top_level->len; i++)
        scan_cursor(&scan, CURSOR_AT(reader->top_level, i));
}

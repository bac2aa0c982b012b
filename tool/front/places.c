/* From libclang's locations to offsets in the main file. */
#include "front/reader.h"

#include "base/seams.h"

#include <limits.h>

unsigned place_offset(const struct reader *reader, CXSourceLocation location) {
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getFileLocation(location, &file, NULL, NULL, &offset);
    return file && clang_File_isEqual(file, reader->parse.main_file) ? offset : UINT_MAX;
}

bool place_is_in_header(const struct reader *reader, CXCursor cursor) {
    if (!cursor_is_in(cursor, reader->parse.main_file))
        return true;
    const struct source *source = reader->unit->source;
    unsigned at = 0;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), NULL, NULL, NULL, &at);
    return seams_before(source, at)->depth &&
           !g_str_has_prefix(source->text + at, "CAW__PLACEHOLDER");
}

/* Inside a macro's argument, an extent that ends with another macro stops before that one. */
static unsigned end_offset(const struct reader *reader, CXSourceLocation location) {
    unsigned end = place_offset(reader, location), spelled = 0;
    void *invocation_end = g_hash_table_lookup(reader->invocation_ends, OFFSET_KEY(end));
    if (!invocation_end)
        return end;
    CXFile file = NULL;
    clang_getSpellingLocation(location, &file, NULL, NULL, &spelled);
    bool is_written_there = spelled == end && clang_File_isEqual(file, reader->parse.main_file);
    return is_written_there ? end : GPOINTER_TO_UINT(invocation_end);
}

struct range place_snap(const struct reader *reader, struct range range) {
    const struct invocation *first = unit_invocation_at(reader->unit, range.begin);
    const struct invocation *last =
        unit_invocation_at(reader->unit, MAX(range.end, range.begin + 1) - 1);
    bool is_argument = first && first == last && first->is_compilers &&
                       first->begin < range.begin && range.end < first->end;
    if (first && !is_argument)
        range.begin = first->begin;
    if (last && !is_argument)
        range.end = last->end;
    range.end = MAX(range.begin, range.end);
    return range;
}

struct range place_range(const struct reader *reader, CXCursor cursor) {
    CXSourceRange extent = clang_getCursorExtent(cursor);
    struct range range = {place_offset(reader, clang_getRangeStart(extent)),
                          end_offset(reader, clang_getRangeEnd(extent))};
    /* Text from an #include is brought into the main file before anything relies on its place. */
    if (range.begin == UINT_MAX || range.end == UINT_MAX) {
        unsigned anywhere = reader->item ? reader->item->begin : 0;
        return (struct range){anywhere, anywhere};
    }
    return place_snap(reader, range);
}

bool place_is_whole_macro(const struct reader *reader, struct range range) {
    const struct invocation *outermost = unit_invocation_at(reader->unit, range.begin);
    void *end = g_hash_table_lookup(reader->invocation_ends, OFFSET_KEY(range.begin));
    return outermost && outermost->is_compilers && GPOINTER_TO_UINT(end) == range.end;
}

bool place_spells(const struct reader *reader, CXSourceLocation location, const char *text) {
    CXFile file = NULL;
    unsigned offset = 0;
    size_t size = 0, length = strlen(text);
    clang_getSpellingLocation(location, &file, NULL, NULL, &offset);
    const char *contents = file ? clang_getFileContents(reader->parse.unit, file, &size) : NULL;
    return contents && offset + length <= size && memcmp(contents + offset, text, length) == 0;
}

bool place_is_followed_by_name(const struct reader *reader, CXSourceLocation keyword) {
    CXFile file = NULL;
    unsigned at = 0;
    size_t size = 0;
    clang_getSpellingLocation(keyword, &file, NULL, NULL, &at);
    const char *text = file ? clang_getFileContents(reader->parse.unit, file, &size) : NULL;
    while (at < size && g_ascii_isalpha(text[at]))
        at++;
    while (at < size && (text[at] == ' ' || text[at] == '\t'))
        at++;
    return at < size && (g_ascii_isalpha(text[at]) || text[at] == '_');
}

bool place_is_in_users_macro(struct reader *reader, CXSourceLocation location) {
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getSpellingLocation(location, &file, NULL, NULL, &offset);
    if (file && clang_File_isEqual(file, reader->parse.main_file))
        return offset != place_offset(reader, location);
    return !g_str_has_prefix(parse_text(reader->arena, clang_getFileName(file)),
                             reader->resource_directory);
}

bool place_is_in_words(const struct reader *reader, CXSourceLocation location) {
    CXFile file = NULL;
    clang_getSpellingLocation(location, &file, NULL, NULL, NULL);
    return file && clang_File_isEqual(file, reader->words_file);
}

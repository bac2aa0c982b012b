#include "front/parse.h"

#include "base/seams.h"
#include "front/impersonation.h"

void parse_add_flags(GPtrArray *arguments, const char *const *flags, const char *text) {
    bool holds_forced = strstr(text, SEAMS_HOLDS_FORCED);
    for (; *flags; flags++)
        if (holds_forced && g_str_equal(*flags, "-Xclang") && !g_strcmp0(flags[1], "-include"))
            flags += 3; /* -Xclang -include -Xclang FILE */
        else
            g_ptr_array_add(arguments, (char *)*flags);
}

bool parse_source(struct parse *parse, const struct source *source, const char *const *flags,
                  const struct impersonation *impersonation) {
    /* Warnings are the final compiler's business, also those that clang alone makes errors of. */
    static const char *const ours[] = {"-xc",
                                       "-D__CAWAIT__=1",
                                       "-Wno-everything",
                                       "-fbracket-depth=4096",
                                       "-ferror-limit=50",
                                       "-fno-spell-checking"};
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    parse_add_flags(arguments, flags, source->text);
    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++)
        g_ptr_array_add(arguments, (char *)ours[i]);
    g_autofree char *text = g_strdup(source->text);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(struct CXUnsavedFile));
    g_array_append_vals(files, &(struct CXUnsavedFile){source->path, text, source->size}, 1);
    if (impersonation) {
        impersonation_rename(impersonation, text);
        each (flag, impersonation->flags)
            g_ptr_array_add(arguments, (char *)flag);
        each (header, impersonation->headers)
            g_array_append_vals(
                files, &(struct CXUnsavedFile){header->path, header->text, strlen(header->text)},
                1);
    }
    *parse = (struct parse){.index = clang_createIndex(0, 0), .flags = flags};
    clang_toggleCrashRecovery(0);
    enum CXErrorCode failure = clang_parseTranslationUnit2(
        parse->index, source->path, (const char *const *)arguments->pdata, (int)arguments->len,
        (struct CXUnsavedFile *)(void *)files->data, files->len,
        CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_VisitImplicitAttributes,
        &parse->unit);
    if (failure)
        return false;
    parse->main_file = clang_getFile(parse->unit, source->path);
    return true;
}

void parse_free(struct parse *parse) {
    clang_disposeTranslationUnit(parse->unit);
    clang_disposeIndex(parse->index);
    *parse = (struct parse){0};
}

bool parse_is_error(CXDiagnostic diagnostic) {
    CXString message = clang_getDiagnosticSpelling(diagnostic);
    /* Our stand-in for a frame does not have its size, so the final compiler judges that. */
    bool is_of_frame = g_str_has_prefix(clang_getCString(message), "static assertion failed") &&
                       strstr(clang_getCString(message), "_co)");
    clang_disposeString(message);
    return clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error && !is_of_frame;
}

bool parse_has_error(const struct parse *parse, const char *text) {
    bool found = false;
    for (unsigned i = 0; !found && i < clang_getNumDiagnostics(parse->unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(parse->unit, i);
        CXString message = clang_getDiagnosticSpelling(diagnostic);
        found = parse_is_error(diagnostic) && strstr(clang_getCString(message), text);
        clang_disposeString(message);
        clang_disposeDiagnostic(diagnostic);
    }
    return found;
}

const struct source *parse_file_source(const struct parse *parse, struct arena *arena,
                                       const struct source *main_source, CXFile file) {
    if (!file)
        return NULL;
    if (clang_File_isEqual(file, parse->main_file))
        return main_source;
    size_t size = 0;
    const char *text = clang_getFileContents(parse->unit, file, &size);
    if (!text)
        return NULL;
    return source_from_text(arena, parse_text(arena, clang_getFileName(file)),
                            arena_copy(arena, text, size));
}

char *parse_text(struct arena *arena, CXString string) {
    const char *text = clang_getCString(string);
    char *copy = text ? arena_copy(arena, text, strlen(text)) : arena_alloc(arena, 1);
    clang_disposeString(string);
    return copy;
}

static enum CXChildVisitResult collect(CXCursor child, CXCursor parent, CXClientData children) {
    (void)parent;
    g_array_append_val((GArray *)children, child);
    return CXChildVisit_Continue;
}

GArray *cursor_children(CXCursor parent) {
    GArray *children = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    clang_visitChildren(parent, collect, children);
    return children;
}

const void *cursor_key(CXCursor declaration) {
    return clang_getCanonicalCursor(declaration).data[0];
}

/* libclang numbers __builtin_bit_cast among the statements. */
bool cursor_is_expression(CXCursor cursor) {
    return clang_isExpression(cursor.kind) || cursor.kind == CXCursor_BuiltinBitCastExpr;
}

bool cursor_is_in(CXCursor cursor, CXFile file) {
    CXFile found = NULL;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &found, NULL, NULL, NULL);
    return found && clang_File_isEqual(found, file);
}

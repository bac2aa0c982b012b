/* Finds the user's declarations that a rewritten function rests on, however indirectly. If a flag
 * chooses among several of one, all that the passes conclude from its type holds for that choice.
 */
#include "front/reader.h"

#include "base/token.h"

struct search {
    struct reader *reader;
    const struct function *function;
    GHashTable *seen;      /* declarations and macros */
    GHashTable *includers; /* by file: the location of the #include that read it */
};

static void note_includer(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    const struct search *search = data;
    if (depth && !clang_File_isEqual(file, search->reader->parse.main_file) &&
        !g_hash_table_contains(search->includers, file))
        g_hash_table_insert(search->includers, file, g_memdup2(stack, sizeof *stack));
}

/* Gives the text of its file, or NULL if that is not the user's. */
static const struct source *rely_on_text(const struct search *search, CXSourceRange extent,
                                         struct range *range) {
    CXFile file = NULL;
    CXSourceLocation start = clang_getRangeStart(extent);
    clang_getExpansionLocation(start, &file, NULL, NULL, &range->begin);
    clang_getExpansionLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &range->end);
    CXSourceLocation place =
        clang_getLocationForOffset(search->reader->parse.unit, file, range->begin);
    if (!file || clang_Location_isInSystemHeader(place))
        return NULL;
    const char *path = parse_text(search->reader->arena, clang_getFileName(file));
    if (g_str_has_prefix(path, search->reader->our_directory))
        return NULL;
    const struct source *source = macros_file_source(search->reader, file);
    if (source)
        assumptions_add_choices(search->reader, search->function, source, *range);
    const CXSourceLocation *includer = g_hash_table_lookup(search->includers, file);
    if (includer)
        rely_on_text(search, clang_getRange(*includer, *includer), &(struct range){0});
    return source;
}

static void rely_on_macro(const struct search *search, const char *name) {
    struct macro *macro = macros_find(search->reader, name);
    if (!macro || macro->is_system || !g_hash_table_add(search->seen, macro))
        return;
    each (definition, macro->definitions)
        rely_on_text(search, clang_getCursorExtent(definition->cursor), &(struct range){0});
    each (inner, macro->names)
        rely_on_macro(search, inner);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

/* The body of another function is not ours to know. */
static enum CXChildVisitResult visit_head(CXCursor cursor, CXCursor parent, CXClientData data) {
    return cursor.kind == CXCursor_CompoundStmt ? CXChildVisit_Continue
                                                : visit(cursor, parent, data);
}

static void rely_on_declaration(struct search *search, CXCursor declaration) {
    if (declaration.kind == CXCursor_FieldDecl || declaration.kind == CXCursor_EnumConstantDecl)
        declaration = clang_getCursorSemanticParent(declaration);
    if (!clang_isDeclaration(declaration.kind) || declaration.kind == CXCursor_ParmDecl ||
        symbols_is_local(declaration) ||
        !g_hash_table_add(search->seen, (void *)declaration.data[0]))
        return;
    struct range range;
    const struct source *source = rely_on_text(search, clang_getCursorExtent(declaration), &range);
    if (!source)
        return;
    for (const struct token *token = token_at(source, range.begin);
         token->begin < range.end && token->kind != TOKEN_END; token++) {
        if (token->sign == '{' && declaration.kind == CXCursor_FunctionDecl)
            break;
        if (token->kind == TOKEN_NAME)
            rely_on_macro(search, token_text(search->reader->arena, source, token));
    }
    clang_visitChildren(declaration, visit_head, search);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    if (clang_isReference(cursor.kind) || cursor.kind == CXCursor_DeclRefExpr ||
        cursor.kind == CXCursor_MemberRefExpr)
        rely_on_declaration(data, clang_getCursorReferenced(cursor));
    return CXChildVisit_Recurse;
}

void reliance_find(struct reader *reader) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) includers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct search search = {reader, NULL, seen, includers};
    clang_getInclusions(reader->parse.unit, note_includer, &search);
    for (unsigned i = 0; i < reader->top_level->len; i++) {
        CXCursor cursor = CURSOR_AT(reader->top_level, i);
        search.function = cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor)
                              ? g_hash_table_lookup(reader->functions, cursor.data[0])
                              : NULL;
        if (search.function && search.function->body && search.function->item->is_rewritten)
            clang_visitChildren(cursor, visit, &search);
    }
}

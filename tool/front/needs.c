/* Whether a declaration in a header may have to be rewritten, or checked. This is asked of clang's
 * tree, before ours exists. A yes too many costs only time. */
#include "front/reader.h"

static bool is_marked(CXCursor declaration) {
    return symbols_has_mark(declaration, "caw_async") ||
           symbols_has_mark(declaration, "caw_generator");
}

static bool holds_coroutine(struct reader *reader, CXCursor declaration);

struct search {
    struct reader *reader;
    bool found;
};

static enum CXVisitorResult search_field(CXCursor field, CXClientData data) {
    struct search *search = data;
    search->found = holds_coroutine(search->reader, field);
    return search->found ? CXVisit_Break : CXVisit_Continue;
}

/* A struct's members count if it is there itself, as an initialiser could then reach them. */
static bool type_holds_coroutine(struct reader *reader, CXType type, bool is_pointed_at) {
    struct search search = {reader, false};
    switch (type.kind) {
    case CXType_Elaborated:
        return type_holds_coroutine(reader, clang_Type_getNamedType(type), is_pointed_at);
    case CXType_Typedef: {
        CXCursor name = clang_getTypeDeclaration(type);
        return is_marked(name) ||
               type_holds_coroutine(reader, clang_getTypedefDeclUnderlyingType(name),
                                    is_pointed_at);
    }
    case CXType_Pointer:
        return type_holds_coroutine(reader, clang_getPointeeType(type), true);
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
        return type_holds_coroutine(reader, clang_getElementType(type), is_pointed_at);
    case CXType_FunctionProto:
        return type_holds_coroutine(reader, clang_getResultType(type), true);
    case CXType_Record:
        if (!is_pointed_at)
            clang_Type_visitFields(type, search_field, &search);
        return search.found;
    default:
        return false;
    }
}

/* Whether it is a coroutine, or holds, takes or returns a pointer to one. */
static bool holds_coroutine(struct reader *reader, CXCursor declaration) {
    void *known = NULL;
    if (g_hash_table_lookup_extended(reader->holders, declaration.data[0], NULL, &known))
        return known;
    bool holds = is_marked(declaration) ||
                 type_holds_coroutine(reader, clang_getCursorType(declaration), false);
    for (int i = 0; !holds && i < clang_Cursor_getNumArguments(declaration); i++)
        holds = holds_coroutine(reader, clang_Cursor_getArgument(declaration, (unsigned)i));
    g_hash_table_insert(reader->holders, (void *)declaration.data[0], GINT_TO_POINTER(holds));
    return holds;
}

static bool is_reason(struct reader *reader, CXCursor cursor) {
    if (place_is_in_words(reader, clang_getCursorLocation(cursor)))
        return true;
    if (cursor.kind == CXCursor_InitListExpr || cursor.kind == CXCursor_CStyleCastExpr)
        return type_holds_coroutine(reader, clang_getCursorType(cursor), false);
    if (cursor.kind == CXCursor_VarDecl)
        return holds_coroutine(reader, cursor);
    if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_MemberRefExpr)
        return false;
    CXCursor named = clang_getCursorReferenced(cursor);
    return clang_isDeclaration(named.kind) &&
           (holds_coroutine(reader, named) ||
            (named.kind == CXCursor_FunctionDecl &&
             placeholders_stand_for(reader,
                                    parse_text(reader->arena, clang_getCursorSpelling(named)))));
}

static enum CXChildVisitResult find_reason(CXCursor cursor, CXCursor parent, CXClientData reader) {
    (void)parent;
    if (clang_isAttribute(cursor.kind))
        return CXChildVisit_Continue;
    return is_reason(reader, cursor) ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static enum CXChildVisitResult find_function(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    struct reader *reader = data;
    bool is_found =
        clang_isExpression(cursor.kind) && cursor.kind != CXCursor_UnexposedExpr &&
        type_leads_to_function(types_of(reader, cursor)) &&
        !g_str_has_prefix(parse_text(reader->arena, clang_getCursorSpelling(cursor)), "__builtin_");
    return is_found ? CXChildVisit_Break : CXChildVisit_Recurse;
}

/* The C library's `extern inline` is only a copy of what the library itself has. */
static bool is_copy(CXCursor function) {
    return clang_Cursor_isFunctionInlined(function) &&
           clang_Cursor_getStorageClass(function) == CX_SC_Extern &&
           clang_Location_isInSystemHeader(clang_getCursorLocation(function));
}

/* Any function or pointer may turn out to be async, and other files may rely on a definition. */
static bool matters_to_adoption(struct reader *reader, CXCursor declaration) {
    bool is_defined = declaration.kind == CXCursor_VarDecl
                          ? clang_Cursor_getStorageClass(declaration) != CX_SC_Extern ||
                                clang_isCursorDefinition(declaration)
                          : declaration.kind == CXCursor_FunctionDecl &&
                                clang_isCursorDefinition(declaration) && !is_copy(declaration);
    return is_defined && (clang_getCursorLinkage(declaration) == CXLinkage_External ||
                          clang_visitChildren(declaration, find_function, reader));
}

bool needs_rewriting(struct reader *reader, CXCursor declaration) {
    if (reader->adoption && matters_to_adoption(reader, declaration))
        return true;
    return (declaration.kind == CXCursor_FunctionDecl || declaration.kind == CXCursor_VarDecl) &&
           clang_isCursorDefinition(declaration) &&
           (holds_coroutine(reader, declaration) ||
            clang_visitChildren(declaration, find_reason, reader));
}

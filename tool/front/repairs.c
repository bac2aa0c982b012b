/* Two forms are edited into ones that clang accepts:
 *
 *     take(count(1), 3)          take(caw__lent(count(1)), 3)
 *     foreach (auto x, g())      foreach (__typeof__(Y) x, g())
 *
 * Both are found in the tree, where clang keeps a call that it has rejected as an unexposed
 * expression, with the callee and the arguments as its children. */
#include "front/repairs.h"

#include "base/token.h"
#include "ir/spelling.h"

struct search {
    struct reader *reader;
    bool has_errors;
    struct repairs found;
};

/* A null cursor if there are too few. */
static CXCursor operand(CXCursor parent, unsigned index) {
    g_autoptr(GArray) children = cursor_children(parent);
    for (unsigned i = 0; i < children->len; i++)
        if (!clang_isReference(CURSOR_AT(children, i).kind) && !index--)
            return CURSOR_AT(children, i);
    return clang_getNullCursor();
}

static bool same_extent(CXCursor a, CXCursor b) {
    return clang_equalRanges(clang_getCursorExtent(a), clang_getCursorExtent(b));
}

/* In a macro, extents cannot tell an implicit conversion from a rejected call. */
static bool is_conversion(CXCursor cursor) {
    return cursor.kind == CXCursor_UnexposedExpr && clang_Cursor_isNull(operand(cursor, 1)) &&
           same_extent(cursor, operand(cursor, 0));
}

/* Looks through parentheses and implicit conversions. */
static CXCursor bare(CXCursor cursor) {
    while (cursor.kind == CXCursor_ParenExpr || is_conversion(cursor))
        cursor = operand(cursor, 0);
    return cursor;
}

static CXType pointee(CXType type) {
    return clang_getPointeeType(clang_getCanonicalType(type));
}

static bool is_handle(const struct search *search, CXType type) {
    CXType phantom = pointee(pointee(type));
    if (clang_getNumArgTypes(phantom) != 2)
        return false;
    CXCursor kind = clang_getTypeDeclaration(pointee(clang_getArgType(phantom, 0)));
    const char *name = parse_text(search->reader->arena, clang_getCursorSpelling(kind));
    return g_str_equal(name, "caw__sync") || g_str_equal(name, "caw__async");
}

/* The type of the function that it calls, or an invalid one if it is no call. */
static CXType signature_of(const struct search *search, CXCursor cursor) {
    CXType type = {0};
    if (cursor.kind == CXCursor_CallExpr ||
        (cursor.kind == CXCursor_UnexposedExpr && search->has_errors && !is_conversion(cursor) &&
         !same_extent(operand(cursor, 0), operand(cursor, 1))))
        type = clang_getCanonicalType(clang_getCursorType(operand(cursor, 0)));
    if (type.kind == CXType_Pointer)
        type = pointee(type);
    bool is_function = type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto;
    return is_function ? type : (CXType){0};
}

/* A null cursor if it has no name. */
static CXCursor declaration_of(CXCursor callee) {
    callee = bare(callee);
    if (callee.kind == CXCursor_UnaryOperator || callee.kind == CXCursor_ArraySubscriptExpr)
        return declaration_of(operand(callee, 0));
    if (callee.kind == CXCursor_ConditionalOperator)
        return declaration_of(operand(callee, 1));
    bool is_name = callee.kind == CXCursor_DeclRefExpr || callee.kind == CXCursor_MemberRefExpr;
    return is_name ? clang_getCursorReferenced(callee) : clang_getNullCursor();
}

/* A call that gives no handle can only be meant as a generator. The checks see whether it is. */
static bool stands_for_handle(const struct search *search, CXCursor argument) {
    CXType signature = signature_of(search, argument);
    if (signature.kind == CXType_Invalid)
        return false;
    CXType result = clang_getResultType(signature);
    bool gives_handle = is_handle(search, result) || pointee(result).kind == CXType_Void ||
                        is_handle(search, clang_getCursorType(argument));
    return !gives_handle || symbols_has_mark(declaration_of(operand(argument, 0)), "caw_generator");
}

/* Gives whether a macro hides the place, and so has to be expanded. */
static bool mark_for_expansion(struct search *search, unsigned offset) {
    struct invocation *invocation = unit_invocation_at(search->reader->unit, offset);
    if (!invocation || invocation->is_compilers)
        return false;
    return invocation->must_expand = search->found.must_expand = true;
}

static void add_edit(struct search *search, unsigned begin, unsigned end, const char *text) {
    struct arena *arena = search->reader->arena;
    list_add(arena, search->found.edits, edit_new(arena, begin, end, text));
}

static void repair_arguments(struct search *search, CXCursor call) {
    CXType signature = signature_of(search, call);
    for (int i = 0; i < clang_getNumArgTypes(signature); i++) {
        if (!is_handle(search, clang_getArgType(signature, (unsigned)i)))
            continue;
        CXCursor argument = bare(operand(call, (unsigned)i + 1));
        if (!stands_for_handle(search, argument))
            continue;
        struct range range = place_range(search->reader, argument);
        if (range.begin == range.end || mark_for_expansion(search, range.begin) ||
            mark_for_expansion(search, range.end - 1))
            continue;
        add_edit(search, range.begin, range.begin, "caw__lent(");
        add_edit(search, range.end, range.end, ")");
    }
}

/* NULL if the source of the loop is no generator. */
static const struct type *yielded_type(const struct search *search, CXCursor source) {
    struct reader *reader = search->reader;
    if (clang_getCursorBinaryOperatorKind(source) == CXBinaryOperator_Assign)
        source = bare(operand(source, 1));
    CXType type = clang_getCursorType(source);
    if (signature_of(search, source).kind != CXType_Invalid) {
        CXCursor callee = operand(source, 0), declaration = declaration_of(callee);
        const struct coro_kind *coro_kind = symbols_coro_kind(reader, declaration);
        if (!coro_kind)
            coro_kind = types_of(reader, bare(callee))->coro_kind;
        if (!coro_kind && !clang_Cursor_isNull(declaration))
            coro_kind = types_of(reader, declaration)->coro_kind;
        if (coro_kind)
            return coro_kind->yields;
        if (!is_handle(search, type))
            type = clang_getResultType(signature_of(search, source));
    }
    struct coro_kind handle = {0};
    if (is_handle(search, type))
        type_is_handle(types_read(reader, type), &handle);
    return handle.yields;
}

static bool is_one_of(const struct source *source, const struct token *token,
                      const char *const *words) {
    while (*words && !token_is(source, token, *words))
        words++;
    return *words;
}

/* The tokens from `first` to `name` are the variable's type, as in `const auto *`. */
static void deduce(struct search *search, const struct token *first, const struct token *name,
                   CXCursor generator) {
    static const char *const deducers[] = {"auto", "__auto_type", NULL};
    static const char *const others[] = {"const", "volatile", "register", "*", NULL};
    struct arena *arena = search->reader->arena;
    const struct source *source = search->reader->unit->source;
    const struct token *deducer = NULL;
    for (const struct token *token = first; token < name; token++) {
        if (is_one_of(source, token, deducers))
            deducer = token;
        else if (!is_one_of(source, token, others))
            return;
    }
    const struct type *type = deducer ? yielded_type(search, generator) : NULL;
    for (const struct token *token = first; type && token < name; token++)
        if (token->sign == '*')
            type = type->kind == TYPE_POINTER ? type->target : NULL;
    if (type)
        add_edit(search, deducer->begin, deducer->end,
                 arena_format(arena, "__typeof__(%s)",
                              spell(&(struct spelling){.arena = arena}, type, "")));
}

/* for (caw__foreach(((void)(source), 0)); caw__more();) for (T x = {0}; caw__more();) body */
static void repair_variable(struct search *search, CXCursor loop) {
    struct reader *reader = search->reader;
    if (!place_is_in_words(reader, clang_getCursorLocation(loop)))
        return;
    CXCursor variable = operand(operand(operand(loop, 2), 0), 0);
    /* Before C23, `auto x` is an int. */
    if (!search->has_errors && clang_Cursor_getStorageClass(variable) != CX_SC_Auto)
        return;
    CXCursor marker = operand(loop, 0);
    unsigned at = place_offset(reader, clang_getCursorLocation(loop));
    bool is_plain = variable.kind == CXCursor_VarDecl && !clang_isInvalidDeclaration(variable) &&
                    clang_Cursor_getStorageClass(variable) != CX_SC_Auto;
    if (marker.kind == CXCursor_DeclStmt || is_plain || at == UINT_MAX ||
        mark_for_expansion(search, at))
        return;
    const struct token *open = token_at(reader->unit->source, at) + 1, *comma = open;
    for (; comma->kind != TOKEN_END && comma->sign != ','; comma++)
        mark_for_expansion(search, comma->begin);
    CXCursor cast = operand(bare(operand(marker, 1)), 0);
    deduce(search, open + 1, comma - 1, bare(operand(cast, 0)));
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData search) {
    (void)parent;
    if (cursor.kind == CXCursor_ForStmt)
        repair_variable(search, cursor);
    else
        repair_arguments(search, cursor);
    return CXChildVisit_Recurse;
}

struct repairs repairs_find(struct reader *reader) {
    struct search search = {reader, parse_has_error(&reader->parse, ""), {{0}, false}};
    each (item, reader->unit->items)
        if (item->function)
            clang_visitChildren(CURSOR_AT(reader->top_level, item->order - 1), visit, &search);
    return search.found;
}

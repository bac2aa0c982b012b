/* Declarations as symbols and functions, with the marks that our words leave on them. */
#include "front/reader.h"

#include "base/token.h"
#include "ir/spelling.h"

#include <limits.h>

bool symbols_is_local(CXCursor declaration) {
    CXCursor parent = clang_getCursorLexicalParent(declaration);
    while (clang_isDeclaration(parent.kind) && parent.kind != CXCursor_FunctionDecl)
        parent = clang_getCursorLexicalParent(parent);
    return parent.kind == CXCursor_FunctionDecl;
}

struct mark_search {
    const char *mark;
    CXCursor found;
};

static enum CXChildVisitResult match_mark(CXCursor child, CXCursor parent, CXClientData data) {
    (void)parent;
    struct mark_search *search = data;
    if (!clang_isAttribute(child.kind))
        return CXChildVisit_Break; /* attributes come first */
    CXString spelling = clang_getCursorSpelling(child);
    if (child.kind == CXCursor_AnnotateAttr &&
        g_str_equal(clang_getCString(spelling), search->mark))
        search->found = child;
    clang_disposeString(spelling);
    return CXChildVisit_Continue;
}

static CXCursor find_mark(CXCursor declaration, const char *mark) {
    struct mark_search search = {mark, clang_getNullCursor()};
    if (clang_Cursor_hasAttrs(declaration))
        clang_visitChildren(declaration, match_mark, &search);
    return search.found;
}

bool symbols_has_mark(CXCursor declaration, const char *mark) {
    return !clang_Cursor_isNull(find_mark(declaration, mark));
}

/* (__typeof__(Y) *)0. libclang sees through the typeof, so a typedef's name is put back. */
static const struct type *operand_type(struct reader *reader, CXCursor cast) {
    const struct type *pointer = types_read(reader, clang_getCursorType(cast));
    if (pointer->kind != TYPE_POINTER)
        return reader->unit->void_type;
    const struct type *type = pointer->target;
    g_autoptr(GArray) children = cursor_children(cast);
    if (children->len && CURSOR_AT(children, 0).kind == CXCursor_TypeRef) {
        const struct type *named = types_read(reader, clang_getCursorType(CURSOR_AT(children, 0)));
        if (type_same(named, type))
            type = named;
    }
    return type_unqualified(reader->arena, type);
}

const struct coro_kind *symbols_coro_kind(struct reader *reader, CXCursor declaration) {
    CXCursor generator = find_mark(declaration, "caw_generator");
    struct coro_kind coro_kind = {symbols_has_mark(declaration, "caw_async"), false, NULL, NULL};
    if (!clang_Cursor_isNull(generator)) {
        g_autoptr(GArray) operands = cursor_children(generator);
        coro_kind.is_generator = true;
        coro_kind.yields = coro_kind.receives = reader->unit->void_type;
        if (operands->len == 2) {
            coro_kind.yields = operand_type(reader, CURSOR_AT(operands, 0));
            coro_kind.receives = operand_type(reader, CURSOR_AT(operands, 1));
        }
    }
    if (!coro_kind.is_async && !coro_kind.is_generator)
        return NULL;
    return memcpy(arena_alloc(reader->arena, sizeof coro_kind), &coro_kind, sizeof coro_kind);
}

/* In the parameter `int a[const 2]` they are the pointer's, and libclang does not show them. */
static unsigned qualifiers_in_brackets(const struct reader *reader, const struct symbol *symbol) {
    static const struct {
        const char *word;
        unsigned qualifier;
    } words[] = {{"const", QUALIFIER_CONST},
                 {"volatile", QUALIFIER_VOLATILE},
                 {"restrict", QUALIFIER_RESTRICT},
                 {"__restrict", QUALIFIER_RESTRICT}};
    const struct source *source = reader->unit->source;
    const struct token *token = token_at(source, symbol->at);
    unsigned qualifiers = 0;
    if (token->kind == TOKEN_END || token[1].sign != '[')
        return 0;
    for (token += 2; token->kind == TOKEN_NAME; token++)
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
            qualifiers |= token_is(source, token, words[i].word) ? words[i].qualifier : 0;
    return qualifiers;
}

static void read_variable(struct reader *reader, struct symbol *symbol, CXCursor declaration) {
    symbol->is_parameter = declaration.kind == CXCursor_ParmDecl;
    bool is_automatic = symbol->is_parameter || !clang_Cursor_hasVarDeclGlobalStorage(declaration);
    symbol->kind = is_automatic ? SYMBOL_VARIABLE : SYMBOL_STATIC;
    symbol->type = types_of(reader, declaration);
    if (symbol->is_parameter)
        symbol->type = type_qualified(reader->arena, type_decayed(reader->arena, symbol->type),
                                      qualifiers_in_brackets(reader, symbol));
    if (!is_automatic && !symbols_is_local(declaration))
        types_lend_name(reader, symbol->type, symbol->name);
    symbol->is_initialized =
        !is_automatic && !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(
                             clang_getCursorDefinition(declaration)));
    enum CXLinkageKind linkage = clang_getCursorLinkage(declaration);
    symbol->linkage = linkage == CXLinkage_External   ? LINKAGE_EXTERNAL
                      : linkage == CXLinkage_Internal ? LINKAGE_INTERNAL
                                                      : LINKAGE_NONE;
    symbol->is_defined =
        symbol->is_initialized || clang_Cursor_getStorageClass(declaration) != CX_SC_Extern;
    symbol->is_deduced = clang_getCursorType(declaration).kind == CXType_Auto;
    symbol->has_attributes = clang_Cursor_hasAttrs(declaration);
    if (symbol->has_attributes) {
        symbol->coro_kind = symbols_coro_kind(reader, declaration);
        symbol->forbids_yield = symbols_has_mark(declaration, "caw_no_yield");
    }
}

static void read_local_tag(struct reader *reader, struct symbol *symbol, CXCursor declaration) {
    symbol->kind = SYMBOL_TAG;
    symbol->is_anonymous_member = clang_Cursor_isAnonymousRecordDecl(declaration);
    CXCursor first = clang_getCanonicalCursor(declaration);
    if (!place_spells(reader, clang_getCursorLocation(first), symbol->name) ||
        strchr(symbol->name, '('))
        symbol->name = "";
    symbol->at = place_offset(reader, clang_getCursorLocation(first));
    CXCursor definition = clang_getCursorDefinition(declaration);
    if (clang_Cursor_isNull(definition))
        return;
    const struct source *source = reader->unit->source;
    symbol->definition = place_range(reader, definition);
    symbol->has_attributes = clang_Cursor_hasAttrs(definition);
    const struct token *next = token_at(source, symbol->definition.end);
    for (; token_is_attribute(source, next); next = token_at(source, symbol->definition.end))
        symbol->definition.end = token_closer(next + 1)->end;
}

struct symbol *symbols_get(struct reader *reader, CXCursor declaration) {
    /* A block's `extern` is a name of its own, which may hide a local. */
    bool has_linkage =
        declaration.kind == CXCursor_VarDecl || declaration.kind == CXCursor_FunctionDecl;
    const void *key = has_linkage ? declaration.data[0] : cursor_key(declaration);
    struct symbol *symbol = g_hash_table_lookup(reader->symbols, key);
    if (symbol)
        return symbol;
    symbol = symbol_make(reader->arena, .kind = SYMBOL_STATIC,
                         .name = parse_text(reader->arena, clang_getCursorSpelling(declaration)),
                         .at = place_offset(reader, clang_getCursorLocation(declaration)));
    g_hash_table_insert(reader->symbols, (void *)key, symbol);
    switch (declaration.kind) {
    case CXCursor_VarDecl:
    case CXCursor_ParmDecl:
        read_variable(reader, symbol, declaration);
        return symbol;
    case CXCursor_TypedefDecl:
        symbol->kind = SYMBOL_TYPEDEF;
        break;
    case CXCursor_EnumConstantDecl:
        symbol->kind = SYMBOL_ENUMERATOR;
        symbol->owner = symbols_get(reader, clang_getCursorSemanticParent(declaration));
        break;
    case CXCursor_FunctionDecl:
        break;
    default:
        read_local_tag(reader, symbol, declaration);
    }
    symbol->type = types_of(reader, declaration);
    return symbol;
}

/* It may be in a header. */
static void refuse_declaration(struct reader *reader, CXCursor declaration, const char *message,
                               const char *fix) {
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getExpansionLocation(clang_getCursorLocation(declaration), &file, NULL, NULL, &offset);
    const struct source *source =
        parse_file_source(&reader->parse, reader->arena, reader->unit->source, file);
    if (source)
        diag_fix(diag_error(reader->unit->diagnostics, source, offset, "%s", message), "%s", fix);
}

static bool has_assembler_name(CXCursor declaration) {
    g_autoptr(GArray) children = cursor_children(declaration);
    for (unsigned i = 0; i < children->len; i++)
        if (CURSOR_AT(children, i).kind == CXCursor_AsmLabelAttr)
            return true;
    return false;
}

/* What the callers of an old-style definition pass for a parameter (C11 6.5.2.2p6). */
static const struct type *promoted(struct reader *reader, const struct type *type) {
    const struct type *integer = reader->unit->int_type;
    if (type->kind == TYPE_INTEGER && type->size < integer->size && !type->is_bit_precise)
        return integer;
    return type->identity == g_intern_string("float")
               ? type_basic(reader->arena, TYPE_FLOATING, "double", 2 * (int)type->size)
               : type;
}

/* `async` on a parameter is no part of the function's type, as clang has it. */
static const struct type *read_signature(struct reader *reader, CXCursor function,
                                         bool is_coroutine) {
    struct type *type = arena_alloc(reader->arena, sizeof *type);
    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++)
        types_of(reader, clang_Cursor_getArgument(function, (unsigned)i));
    *type = *types_of(reader, function);
    bool is_definition = clang_isCursorDefinition(function);
    if (!is_definition && !type->has_prototype)
        return type;
    const struct type declared = *type;
    type->has_prototype = true;
    type->parameters.count = type->parameters.room = 0;
    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
        CXCursor declaration = clang_Cursor_getArgument(function, (unsigned)i);
        const struct type *written = types_of(reader, declaration);
        if (is_coroutine && type_is_arithmetic(written)) {
            const struct type *passed = (unsigned)i < declared.parameters.count
                                            ? declared.parameters.at[i]
                                            : promoted(reader, written);
            written = type_same(passed, written) ? written : passed;
        }
        const struct coro_kind *coro_kind = symbols_coro_kind(reader, declaration);
        struct type *parameter = arena_alloc(reader->arena, sizeof *parameter);
        *parameter = *type_unqualified(reader->arena, type_decayed(reader->arena, written));
        parameter->coro_kind = coro_kind ? coro_kind : written->coro_kind;
        list_add(reader->arena, type->parameters, parameter);
    }
    return type;
}

/* A result with no tag is written as the type of a call. */
static void lend_name_to_result(struct reader *reader, const struct function *function) {
    const struct type *result = type_innermost(function->type->target);
    if (!result->tag || result->meaning || result->tag->spelling)
        return;
    GString *call = g_string_new(NULL);
    g_string_printf(call, "(%s)(", function->name);
    for (unsigned i = 0; i < function->type->parameters.count; i++) {
        const struct type *type = function->type->parameters.at[i];
        g_string_append(call, i ? ", " : "");
        if (type_is_scalar(type))
            g_string_append_c(call, '0');
        else
            g_string_append_printf(call, "*(%s *)0", describe_type(reader->arena, type));
    }
    g_string_append_c(call, ')');
    types_lend_name(reader, function->type->target, arena_take(reader->arena, call));
}

/* A library's header may declare a function as plain that the user defines as async. */
static const struct coro_kind *
coro_kind_in_adoption(struct function *function, const struct coro_kind *written, bool is_listed) {
    if (written && written->is_generator)
        return written;
    function->is_adopted = !written && (function->type ? function->is_adopted : is_listed);
    if ((written || is_listed) && !function->coro_kind)
        function->coro_kind = &CORO_KIND_ASYNC;
    return written || function_is_generator(function) ? written : function->coro_kind;
}

struct function *symbols_function(struct reader *reader, CXCursor declaration) {
    struct function *function = g_hash_table_lookup(reader->functions, declaration.data[0]);
    if (function)
        return function;
    const char *name = parse_text(reader->arena, clang_getCursorSpelling(declaration));
    const struct coro_kind *coro_kind = symbols_coro_kind(reader, declaration);
    bool is_static = clang_getCursorLinkage(declaration) == CXLinkage_Internal;
    bool is_listed = reader->adoption && adoption_takes(reader->adoption, name, is_static);
    const struct type *type = read_signature(reader, declaration, coro_kind || is_listed);
    if (!coro_kind)
        coro_kind = type->coro_kind;
    function = g_hash_table_lookup(reader->unit->functions_by_name, name);
    if (!function) {
        function = arena_make(reader->arena, struct function, .name = name);
        g_hash_table_insert(reader->unit->functions_by_name, (char *)name, function);
    }
    g_hash_table_insert(reader->functions, (void *)declaration.data[0], function);
    CXCursor first = clang_getCanonicalCursor(declaration);
    if (!function->type && !clang_equalCursors(first, declaration))
        symbols_function(reader, first);
    if (reader->adoption)
        coro_kind = coro_kind_in_adoption(function, coro_kind, is_listed);
    if (function->type && !coro_kind_same(function->coro_kind, coro_kind))
        refuse_declaration(
            reader, declaration,
            arena_format(reader->arena,
                         "the declarations of '%s' disagree about 'async' or 'generator'", name),
            "put the same words on every prototype and on the definition");
    if (coro_kind && has_assembler_name(declaration))
        refuse_declaration(reader, declaration, "a coroutine cannot have an assembler name",
                           "give it that name in C, with a macro if need be");
    if (!function->type || (!function->item && type->has_prototype))
        function->type = type;
    if (coro_kind && !(function->coro_kind && function->first_type))
        function->coro_kind = coro_kind;
    if (!function->first_type && type->has_prototype &&
        clang_getCursorLexicalParent(declaration).kind == CXCursor_TranslationUnit)
        function->first_type = type;
    lend_name_to_result(reader, function);
    function->is_inline |= clang_Cursor_isFunctionInlined(declaration) != 0;
    attributes_of_function(reader, function, declaration);
    function->is_static = is_static;
    function->is_blocking |= symbols_has_mark(declaration, "caw_blocking");
    function->holds_call |= symbols_has_mark(declaration, "caw_holds_call");
    function->detaches_call |= symbols_has_mark(declaration, "caw_detaches_call");
    return function;
}

/* The top-level declarations: first their signatures, which survive errors, then their bodies. */
#include "front/reader.h"

#include "adopt/facts.h"
#include "base/token.h"
#include "ir/conversions.h"
#include "ir/constants.h"
#include "ir/embeddings.h"
#include "ir/rewrites.h"
#include "ir/scopes.h"
#include "ir/usage.h"

static struct function *function_named(struct reader *reader, const char *name, size_t length) {
    char *key = arena_copy(reader->arena, name, length);
    struct function *function = g_hash_table_lookup(reader->unit->functions_by_name, key);
    if (!function) {
        function = arena_make(reader->arena, struct function, .name = key);
        g_hash_table_insert(reader->unit->functions_by_name, key, function);
    }
    return function;
}

static void note_size(struct function *function, CXCursor record) {
    function->outer_size += clang_Type_getSizeOf(clang_getCursorType(record));
    function->outer_align =
        MAX(function->outer_align, clang_Type_getAlignOf(clang_getCursorType(record)));
}

/* Awaitables written by hand, and frames from generated headers, are known by their names. */
static void note_name(struct reader *reader, CXCursor cursor, unsigned order) {
    const char *name = parse_text(reader->arena, clang_getCursorSpelling(cursor));
    size_t length = strlen(name);
    g_hash_table_add(reader->unit->global_names, (char *)name);
    if (cursor.kind == CXCursor_FunctionDecl && g_str_has_suffix(name, "_co_wait_step")) {
        struct function *function = function_named(reader, name, length - strlen("_co_wait_step"));
        if (!function->wait_order)
            function->wait_order = order;
    } else if (cursor.kind == CXCursor_StructDecl && g_str_has_suffix(name, "_co") &&
               place_is_in_header(reader, cursor) && clang_isCursorDefinition(cursor)) {
        struct function *function = function_named(reader, name, length - strlen("_co"));
        function->header_order = order;
        note_size(function, cursor);
    } else if (cursor.kind == CXCursor_StructDecl && g_str_has_suffix(name, "_co_weak")) {
        function_named(reader, name, length - strlen("_co_weak"))->is_weak_elsewhere = true;
    } else if (cursor.kind == CXCursor_StructDecl && g_str_has_suffix(name, "_co_wait") &&
               clang_isCursorDefinition(cursor)) {
        note_size(function_named(reader, name, length - strlen("_co_wait")), cursor);
    }
}

static struct item *add_item(struct reader *reader, CXCursor cursor, unsigned order) {
    struct range range = place_range(reader, cursor);
    const struct source *source = reader->unit->source;
    /* Clang's extent leaves out a leading [[attribute]] and __extension__. */
    for (const struct token *before; (before = token_before(source, range.begin));) {
        for (int depth = before->sign == ']'; depth > 0 && before > source->tokens;) {
            before--;
            depth += (before->sign == ']') - (before->sign == '[');
        }
        if (before->sign != '[' && !token_is(source, before, "__extension__"))
            break;
        range.begin = before->begin;
    }
    struct item *item = arena_make(reader->arena, struct item, .begin = range.begin,
                                   .end = range.end, .order = order);
    list_add(reader->arena, reader->unit->items, item);
    return item;
}

static enum CXChildVisitResult find_effect(CXCursor cursor, CXCursor parent, CXClientData found) {
    (void)parent;
    enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(cursor);
    *(bool *)found = cursor.kind == CXCursor_CallExpr ||
                     cursor.kind == CXCursor_CompoundAssignOperator ||
                     clang_getCursorBinaryOperatorKind(cursor) == CXBinaryOperator_Assign ||
                     (unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_PreDec);
    return *(bool *)found ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static void add_variable_arguments(struct reader *reader, struct function *function) {
    const struct type *list = type_basic(reader->arena, TYPE_OTHER, "__builtin_va_list", 0);
    function->variable_arguments = symbol_make(
        reader->arena, .name = "caw_arguments", .at = function->at,
        .type = type_pointer(reader->arena, list), .is_parameter = true, .is_temporary = true);
    list_add(reader->arena, function->parameters, function->variable_arguments);
    list_add(reader->arena, function->symbols, function->variable_arguments);
}

static void define(struct reader *reader, struct item *item, CXCursor cursor) {
    struct function *function = item->function;
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++) {
        CXCursor declaration = clang_Cursor_getArgument(cursor, (unsigned)i);
        struct symbol *parameter = symbols_get(reader, declaration);
        if (clang_getCursorType(declaration).kind == CXType_VariableArray)
            clang_visitChildren(declaration, find_effect, &parameter->bound_has_effect);
        if (function->coro_kind && parameter->type->is_variably_modified) {
            parameter->written_type = types_of(reader, declaration);
            parameter->type = type_passed(reader->arena, parameter->type);
        }
        if (!*parameter->name)
            parameter->name = arena_format(reader->arena, "caw_unnamed%d", i + 1);
        list_add(reader->arena, function->parameters, parameter);
        list_add(reader->arena, function->symbols, parameter);
    }
    function->item = item;
    function->at = place_offset(reader, clang_getCursorLocation(cursor));
    if (function->coro_kind && function->type->is_variadic)
        add_variable_arguments(reader, function);
    list_add(reader->arena, reader->unit->functions, function);
}

/* In `handler f;` the words are on the typedef. */
static bool may_be_coroutine(struct reader *reader, CXCursor function) {
    return symbols_coro_kind(reader, function) ||
           clang_getCursorType(function).kind != CXType_FunctionProto;
}

void items_read_signatures(struct reader *reader) {
    for (unsigned i = 0; i < reader->top_level->len; i++) {
        CXCursor cursor = CURSOR_AT(reader->top_level, i);
        if (!clang_isDeclaration(cursor.kind))
            continue;
        bool in_main_file = cursor_is_in(cursor, reader->parse.main_file);
        note_name(reader, cursor, i + 1);
        struct item *item = in_main_file ? add_item(reader, cursor, i + 1) : NULL;
        if (cursor.kind != CXCursor_FunctionDecl || (!item && !may_be_coroutine(reader, cursor)))
            continue;
        struct function *function = symbols_function(reader, cursor);
        if (!function->first_order)
            function->first_order = i + 1;
        if (!item)
            continue;
        item->function = function;
        if (clang_isCursorDefinition(cursor) && !function->item &&
            !function_is_adopted_alias(function))
            define(reader, item, cursor);
    }
}

static void read_body(struct reader *reader, struct function *function, CXCursor cursor) {
    g_autoptr(GArray) children = cursor_children(cursor);
    CXCursor body = CURSOR_AT(children, children->len - 1);
    if (body.kind != CXCursor_CompoundStmt)
        return; /* an alias */
    reader->function = function;
    function->item->node = function->body = statements_read(reader, body);
    reader->function = NULL;
}

static void study_body(struct reader *reader, struct function *function) {
    bool may_change = function->coro_kind || function->has_words;
    if (may_change)
        pragmas_read(reader, function);
    temporaries_find(reader->arena, function);
    scopes_find(reader->unit, function);
    pragmas_resolve(reader, function);
    if (may_change)
        mentions_complete(reader, function);
    if (may_change)
        constants_find(function);
    usage_find(reader->unit, function);
}

void items_read_bodies(struct reader *reader) {
    each (item, reader->unit->items) {
        CXCursor cursor = CURSOR_AT(reader->top_level, item->order - 1);
        reader->item = item;
        if (item->function && item->function->item == item) {
            read_body(reader, item->function, cursor);
        } else if (!item->function) {
            item->node = node_new(reader->arena, N_DECLARATION, item->begin, item->end);
            if (cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_StaticAssert ||
                cursor.kind == CXCursor_TypedefDecl)
                statements_read_declaration(reader, item->node, cursor);
        }
    }
    reader->item = NULL;
    const struct adoption *adoption = reader->adoption;
    if (adoption && adoption->survey) {
        struct facts facts =
            facts_read(adoption->survey, reader->unit, adoption->list, adoption->file);
        if (adoption->patch)
            wishes_read(reader, &facts);
        return;
    }
    if (adoption)
        adoption_apply(adoption, reader->unit);
    each (item, reader->unit->items) {
        reader->item = item;
        if (item->function && item->node)
            study_body(reader, item->function);
        conversions_mark(item);
        embeddings_mark(item);
        rewrites_mark(reader->arena, item);
    }
    reader->item = NULL;
}

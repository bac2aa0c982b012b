/* libclang's types as ours. Typedef names are kept, since what they stand for is not always
 * something that another compiler can spell.
 *
 * libclang shows what __typeof__ and __auto_type stand for only with every typedef resolved, which
 * loses an `aligned` or a `may_alias`. So their operands are looked up, to put those names back. */
#include "front/reader.h"

#include "ir/spelling.h"

#include <limits.h>

static struct type *copy_of(struct reader *reader, const struct type *type) {
    return memcpy(arena_alloc(reader->arena, sizeof *type), type, sizeof *type);
}

static void lend_to_members(struct reader *reader, const struct tag *tag, const char *object) {
    each (member, tag->members) {
        if (*member->name)
            types_lend_name(reader, member->type,
                            arena_format(reader->arena, "%s.%s", object, member->name));
        else if (member->type->kind == TYPE_RECORD)
            lend_to_members(reader, member->type->tag, object);
    }
}

void types_lend_name(struct reader *reader, const struct type *type, const char *expression) {
    const struct type *core = type_innermost(type);
    if (core->meaning || core->local || !core->tag || core->tag->spelling)
        return;
    for (; type != core; type = type->target)
        expression = arena_format(reader->arena, "%s[0]", expression);
    /* The comma drops the qualifiers. */
    core->tag->spelling = arena_format(reader->arena, "__typeof__(((void)0, %s))", expression);
    lend_to_members(reader, core->tag, expression);
}

static const char *object_of(struct reader *reader, const char *type_name) {
    return arena_format(reader->arena, "(*(%s *)0)", type_name);
}

struct field_visit {
    struct reader *reader;
    struct tag *tag;
};

static enum CXVisitorResult add_member(CXCursor field, CXClientData data) {
    struct field_visit *visit = data;
    struct reader *reader = visit->reader;
    struct member *member = arena_make(
        reader->arena, struct member,
        .name = parse_text(reader->arena, clang_getCursorSpelling(field)), .owner = visit->tag,
        .is_bit_field = clang_Cursor_isBitField(field), .width = clang_getFieldDeclBitWidth(field));
    if (strchr(member->name, '('))
        member->name = "";
    g_hash_table_insert(reader->members, (void *)cursor_key(field), member);
    member->type = types_of(reader, field);
    CXType record = clang_getCursorType(clang_getCursorSemanticParent(field));
    member->is_packed = clang_Type_getAlignOf(record) < member->type->align ||
                        clang_Cursor_getOffsetOfField(field) % (member->type->align * CHAR_BIT);
    member->coro_kind = symbols_coro_kind(reader, field);
    list_add(reader->arena, visit->tag->members, member);
    return CXVisit_Continue;
}

static const char *tag_spelling(struct reader *reader, CXCursor declaration) {
    if (clang_Cursor_isAnonymous(declaration))
        return declaration.kind == CXCursor_EnumDecl
                   ? types_read(reader,
                                clang_getCanonicalType(clang_getEnumDeclIntegerType(declaration)))
                         ->name
                   : NULL;
    const char *spelling =
        parse_text(reader->arena, clang_getTypeSpelling(clang_getCursorType(declaration)));
    if (g_str_equal(spelling, "struct __va_list_tag"))
        return "__typeof__((*(__builtin_va_list *)0)[0])";
    const char *nested = g_strrstr(spelling, "::");
    return nested ? arena_format(reader->arena, "%.*s %s", (int)strcspn(spelling, " "), spelling,
                                 nested + 2)
                  : spelling;
}

static void read_tag(struct reader *reader, struct type *type, CXType written) {
    CXCursor declaration = clang_getTypeDeclaration(written);
    type->kind = written.kind == CXType_Enum ? TYPE_INTEGER : TYPE_RECORD;
    if (symbols_is_local(declaration))
        type->local = symbols_get(reader, declaration);
    type->identity = type->tag = g_hash_table_lookup(reader->tags, cursor_key(declaration));
    if (type->tag)
        return;
    const char *keyword = declaration.kind == CXCursor_UnionDecl ? "union" : "struct";
    struct tag *tag = arena_make(reader->arena, struct tag,
                                 .keyword = written.kind == CXType_Enum ? "enum" : keyword,
                                 .spelling = tag_spelling(reader, declaration),
                                 .header = macros_header_of(reader, declaration));
    type->identity = type->tag = tag;
    g_hash_table_insert(reader->tags, (void *)cursor_key(declaration), tag);
    if (type->kind == TYPE_RECORD)
        clang_Type_visitFields(written, add_member, &(struct field_visit){reader, tag});
    if (tag->spelling && !type->local)
        lend_to_members(reader, tag, object_of(reader, tag->spelling));
}

static unsigned qualifiers_of(CXType canonical) {
    unsigned space = canonical.kind == CXType_Invalid ? 0 : clang_getAddressSpace(canonical);
    return (clang_isConstQualifiedType(canonical) ? QUALIFIER_CONST : 0) |
           (clang_isVolatileQualifiedType(canonical) ? QUALIFIER_VOLATILE : 0) |
           (clang_isRestrictQualifiedType(canonical) ? QUALIFIER_RESTRICT : 0) |
           space << QUALIFIER_SPACE_SHIFT;
}

/* `type`, with `named` in the place of the part that is the same type. */
static const struct type *with_name(struct reader *reader, const struct type *type,
                                    const struct type *named) {
    struct type *copy = NULL;
    if (type_same(type, named) && type->size == named->size) {
        while (named->meaning && (named->meaning->qualifiers & ~type->qualifiers))
            named = named->meaning;
        copy = copy_of(reader, named);
        copy->qualifiers = type->qualifiers;
    } else if (type->target) {
        copy = copy_of(reader, type);
        copy->target = with_name(reader, type->target, named);
    }
    return copy ? copy : type;
}

static bool needs_names(const struct type *type) {
    return type->has_attributes || (type->target && needs_names(type->target));
}

/* The __typeof__ or __auto_type that a type is derived from; else an invalid type. */
static CXType deduced_part(CXType type) {
    while (type.kind != CXType_Unexposed && type.kind != CXType_Auto &&
           type.kind != CXType_Invalid) {
        if (type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto)
            type = clang_getResultType(type);
        else if (type.kind == CXType_Atomic)
            type = clang_Type_getValueType(type);
        else
            type = type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                               : clang_getArrayElementType(type);
    }
    return type;
}

static enum CXChildVisitResult take_operand(CXCursor child, CXCursor parent, CXClientData found) {
    (void)parent;
    if (clang_isAttribute(child.kind))
        return CXChildVisit_Continue;
    if (child.kind == CXCursor_TypeRef || child.kind == CXCursor_ParenExpr)
        *(CXCursor *)found = child;
    return CXChildVisit_Break;
}

static enum CXChildVisitResult find_operands(CXCursor cursor, CXCursor parent, CXClientData data);

/* An expression only repeats a type that is written inside it, or in what it names. */
static void find_operand(struct reader *reader, CXCursor cursor, CXType written) {
    CXType deduced = deduced_part(written);
    if (deduced.kind == CXType_Invalid || g_hash_table_contains(reader->operands, deduced.data[0]))
        return;
    if (!clang_isDeclaration(cursor.kind) && cursor.kind != CXCursor_CStyleCastExpr &&
        cursor.kind != CXCursor_CompoundLiteralExpr) {
        CXCursor named = clang_getCursorReferenced(cursor);
        if (clang_isDeclaration(named.kind))
            find_operand(reader, named, clang_getCursorType(named));
        if (!g_hash_table_contains(reader->operands, deduced.data[0]))
            clang_visitChildren(cursor, find_operands, reader);
        if (!g_hash_table_contains(reader->operands, deduced.data[0]))
            g_hash_table_insert(reader->operands, deduced.data[0], NULL);
        return;
    }
    g_hash_table_insert(reader->operands, deduced.data[0], NULL);
    CXCursor operand = clang_Cursor_getVarDeclInitializer(cursor);
    if (deduced.kind != CXType_Auto) {
        operand = clang_getNullCursor();
        clang_visitChildren(cursor, take_operand, &operand);
    }
    const struct type *type = clang_Cursor_isNull(operand) ? NULL : types_of(reader, operand);
    if (!type || !needs_names(type))
        return;
    g_hash_table_insert(reader->operands, deduced.data[0], (void *)type);
    g_hash_table_insert(reader->operands, clang_getUnqualifiedType(deduced).data[0], (void *)type);
}

static enum CXChildVisitResult find_operands(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    if (clang_isStatement(cursor.kind))
        return CXChildVisit_Recurse;
    find_operand(data, cursor, clang_getCursorType(cursor));
    return CXChildVisit_Continue;
}

const struct type *types_of(struct reader *reader, CXCursor cursor) {
    CXType written = clang_getCursorType(cursor);
    find_operand(reader, cursor, written);
    return types_read(reader, written);
}

static struct type *read_typedef(struct reader *reader, CXType written) {
    CXCursor declaration = clang_getTypeDeclaration(written);
    find_operand(reader, declaration, clang_getTypedefDeclUnderlyingType(declaration));
    const struct type *meaning =
        types_read(reader, clang_getTypedefDeclUnderlyingType(declaration));
    struct type *type = copy_of(reader, meaning);
    type->meaning = meaning;
    type->has_attributes |= clang_Cursor_hasAttrs(declaration) != 0;
    type->name = parse_text(reader->arena, clang_getCursorSpelling(declaration));
    type->is_va_list |= g_str_equal(type->name, "__builtin_va_list");
    type->header = macros_header_of(reader, declaration);
    type->local = symbols_is_local(declaration) ? symbols_get(reader, declaration) : NULL;
    const struct coro_kind *coro_kind = symbols_coro_kind(reader, declaration);
    if (coro_kind)
        type->coro_kind = coro_kind;
    if (!type->local)
        types_lend_name(reader, meaning, object_of(reader, type->name));
    return type;
}

static void derive(struct reader *reader, struct type *type, enum type_kind kind, CXType target) {
    type->kind = kind;
    type->target = types_read(reader, target);
    type->is_variably_modified = type->target->is_variably_modified;
    if (kind != TYPE_FUNCTION)
        type->coro_kind = type->target->coro_kind;
}

static void read_function(struct reader *reader, struct type *type, CXType written) {
    derive(reader, type, TYPE_FUNCTION, clang_getResultType(written));
    attributes_of_signature(reader, type, written);
    type->has_prototype = written.kind == CXType_FunctionProto;
    type->is_variadic = type->has_prototype && clang_isFunctionTypeVariadic(written);
    for (int i = 0; i < clang_getNumArgTypes(written); i++) {
        const struct type *parameter = types_read(reader, clang_getArgType(written, (unsigned)i));
        list_add(reader->arena, type->parameters,
                 type_unqualified(reader->arena, type_decayed(reader->arena, parameter)));
    }
}

static void read_basic(struct reader *reader, struct type *type, CXType written) {
    enum CXTypeKind kind = written.kind;
    type->name =
        parse_text(reader->arena, clang_getTypeSpelling(clang_getUnqualifiedType(written)));
    /* libclang has no kind for it. */
    type->is_bit_precise = g_str_has_prefix(type->name, "_BitInt(") ||
                           g_str_has_prefix(type->name, "unsigned _BitInt(");
    if (kind == CXType_NullPtr)
        type->name = "__typeof__(nullptr)";
    type->is_complex = kind == CXType_Complex;
    type->is_bool = kind == CXType_Bool;
    if (type->is_bool)
        type->name = "_Bool";
    if (kind == CXType_Void) {
        type->kind = TYPE_VOID;
    } else if ((kind >= CXType_Bool && kind <= CXType_Int128) || type->is_bit_precise) {
        type->kind = TYPE_INTEGER;
    } else if ((kind >= CXType_Float && kind <= CXType_LastBuiltin) || kind == CXType_Complex) {
        type->kind = TYPE_FLOATING;
    } else {
        type->kind = TYPE_OTHER;
        type->name = arena_format(reader->arena, "__typeof__(%s)", type->name);
    }
    type->identity = g_intern_string(type->name);
}

static struct type *read_deduced(struct reader *reader, CXType written, CXType canonical) {
    const struct type *type = types_read(reader, canonical);
    const struct type *operand = g_hash_table_lookup(reader->operands, written.data[0]);
    return copy_of(reader, operand ? with_name(reader, type, operand) : type);
}

static struct type *read_unqualified(struct reader *reader, CXType written, CXType canonical) {
    if (written.kind == CXType_Elaborated)
        return copy_of(reader, types_read(reader, clang_Type_getNamedType(written)));
    if (written.kind == CXType_Typedef)
        return read_typedef(reader, written);
    struct type *type = arena_alloc(reader->arena, sizeof *type);
    switch (written.kind) {
    case CXType_Record:
    case CXType_Enum:
        read_tag(reader, type, written);
        break;
    case CXType_Pointer:
        derive(reader, type, TYPE_POINTER, clang_getPointeeType(written));
        /* libclang drops the qualifiers around a type that has an attribute. */
        type->target = type_qualified(reader->arena, type->target,
                                      qualifiers_of(clang_getPointeeType(canonical)));
        break;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
        derive(reader, type, TYPE_ARRAY, clang_getArrayElementType(written));
        type->is_variably_modified |= written.kind == CXType_VariableArray;
        type->length =
            written.kind == CXType_VariableArray ? LENGTH_VARIABLE : clang_getArraySize(written);
        break;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        read_function(reader, type, written);
        break;
    case CXType_Atomic:
        derive(reader, type, TYPE_ATOMIC, clang_Type_getValueType(written));
        type->identity = type->target->identity;
        break;
    default:
        if (written.data[0] != canonical.data[0])
            return read_deduced(reader, written, canonical);
        read_basic(reader, type, written);
    }
    return type;
}

static bool has_layout(const struct type *type, CXType canonical) {
    bool is_placeholder = canonical.kind == CXType_Unexposed || canonical.kind == CXType_Invalid ||
                          canonical.kind == CXType_Dependent || canonical.kind == CXType_Overload ||
                          canonical.kind == CXType_Auto;
    return !is_placeholder && type->kind != TYPE_VOID && type->kind != TYPE_FUNCTION;
}

const struct type *types_read(struct reader *reader, CXType written) {
    if (written.kind == CXType_Invalid)
        return reader->unit->void_type;
    struct type *type = g_hash_table_lookup(reader->types, written.data[0]);
    if (type)
        return type;
    CXType canonical = clang_getCanonicalType(written);
    type = read_unqualified(reader, written, canonical);
    type->qualifiers = qualifiers_of(canonical);
    type->size = has_layout(type, canonical) ? MAX(clang_Type_getSizeOf(written), 0) : 0;
    type->align = has_layout(type, canonical) ? MAX(clang_Type_getAlignOf(written), 1) : 1;
    g_hash_table_insert(reader->types, written.data[0], type);
    return type;
}

const struct member *types_member(struct reader *reader, CXCursor field) {
    if (field.kind != CXCursor_FieldDecl)
        return NULL;
    types_read(reader, clang_getCursorType(clang_getCursorSemanticParent(field)));
    return g_hash_table_lookup(reader->members, cursor_key(field));
}

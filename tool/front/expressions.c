/* libclang's expressions as nodes. */
#include "front/reader.h"

#include "base/token.h"
#include "ir/builtins.h"

static const struct {
    enum CXCursorKind cursor;
    enum node_kind node;
} SIMPLE_KINDS[] = {
    {CXCursor_IntegerLiteral, N_CONSTANT},
    {CXCursor_FloatingLiteral, N_CONSTANT},
    {CXCursor_ImaginaryLiteral, N_CONSTANT},
    {CXCursor_FixedPointLiteral, N_CONSTANT},
    {CXCursor_StringLiteral, N_CONSTANT},
    {CXCursor_CharacterLiteral, N_CONSTANT},
    {CXCursor_CXXBoolLiteralExpr, N_CONSTANT},
    {CXCursor_CXXNullPtrLiteralExpr, N_CONSTANT},
    {CXCursor_ParenExpr, N_PAREN},
    {CXCursor_ArraySubscriptExpr, N_SUBSCRIPT},
    {CXCursor_CompoundAssignOperator, N_UPDATE},
    {CXCursor_ConditionalOperator, N_CONDITIONAL},
    {CXCursor_CallExpr, N_CALL},
    {CXCursor_MemberRefExpr, N_MEMBER},
    {CXCursor_CStyleCastExpr, N_CAST},
    {CXCursor_CompoundLiteralExpr, N_LITERAL},
    {CXCursor_InitListExpr, N_INITIALIZERS},
    {CXCursor_UnaryExpr, N_SIZEOF},
    {CXCursor_GenericSelectionExpr, N_SELECTION},
    {CXCursor_StmtExpr, N_STATEMENT_EXPRESSION},
    {CXCursor_AddrLabelExpr, N_LABEL_ADDRESS},
    {CXCursor_DeclRefExpr, N_STATIC},
    {CXCursor_BuiltinBitCastExpr, N_BUILTIN},
    {CXCursor_UnexposedExpr, N_BUILTIN},
};

static struct node *wrap(struct reader *reader, struct node *kid, enum evaluation evaluation) {
    struct node *part = node_new(reader->arena, N_TYPE_PART, kid->begin, kid->end);
    part->evaluation = evaluation;
    list_add(reader->arena, part->kids, kid);
    return part;
}

static void note_name(struct reader *reader, CXCursor reference) {
    CXCursor declaration = clang_getCursorReferenced(reference);
    CXSourceLocation location = clang_getCursorLocation(reference);
    if (reference.kind == CXCursor_TypeRef && symbols_is_local(declaration))
        mentions_add(reader, symbols_get(reader, declaration), location);
    else
        mentions_exclude(reader, place_offset(reader, location));
}

/* The operand of typeof runs only if its type has a variable length (C23 6.7.3.6). */
static bool gives_only_its_type(const struct reader *reader, const struct node *operand) {
    static const char *const words[] = {"typeof",        "__typeof",          "__typeof__",
                                        "typeof_unqual", "__typeof_unqual__", NULL};
    const struct source *source = reader->unit->source;
    const struct token *before = token_before(source, operand->begin);
    return before && before->kind == TOKEN_NAME && !operand->type->is_variably_modified &&
           g_strv_contains(words, token_text(reader->arena, source, before));
}

void expressions_read_type_part(struct reader *reader, struct node *parent, CXCursor child,
                                bool is_evaluated) {
    if (clang_isReference(child.kind)) {
        note_name(reader, child);
    } else if (clang_isDeclaration(child.kind)) {
        statements_read_declaration(reader, parent, child);
    } else if (cursor_is_expression(child)) {
        struct node *kid = expressions_read(reader, child);
        is_evaluated = is_evaluated && !gives_only_its_type(reader, kid);
        list_add(reader->arena, parent->kids,
                 wrap(reader, kid, is_evaluated ? EVALUATED : UNEVALUATED));
    }
}

static void read_operands(struct reader *reader, struct node *node, GArray *children) {
    for (unsigned i = 0; i < children->len; i++) {
        CXCursor child = CURSOR_AT(children, i);
        if (cursor_is_expression(child))
            list_add(reader->arena, node->kids, expressions_read(reader, child));
        else
            expressions_read_type_part(reader, node, child, false);
    }
}

/* libclang does not tell an operand from an expression inside a type that is one. */
static void read_builtin(struct reader *reader, struct node *node, GArray *children) {
    read_operands(reader, node, children);
    for (unsigned i = 0; i < node->kids.count; i++)
        if (KID(node, i)->type && gives_only_its_type(reader, KID(node, i)))
            KID(node, i) = wrap(reader, KID(node, i), UNEVALUATED);
    if (!unit_invocation_at(reader->unit, node->begin))
        list_sort(node->kids, node_compare); /* atomics' operands come out of order */
}

struct capture {
    struct reader *reader;
    struct node *node;
};

static enum CXChildVisitResult capture(CXCursor child, CXCursor parent, CXClientData data) {
    (void)parent;
    struct reader *reader = ((struct capture *)data)->reader;
    struct node *node = ((struct capture *)data)->node;
    CXCursor declaration = clang_getCursorReferenced(child);
    bool names = child.kind == CXCursor_DeclRefExpr || child.kind == CXCursor_TypeRef;
    unsigned declared = place_offset(reader, clang_getCursorLocation(declaration));
    if (!names || (node->begin <= declared && declared < node->end)) {
        mentions_exclude(reader, place_offset(reader, clang_getCursorLocation(child)));
        return CXChildVisit_Recurse;
    }
    unsigned known = node->kids.count;
    expressions_read_type_part(reader, node, child, false);
    if (node->kids.count == known || KID(LAST_KID(node), 0)->kind != N_VARIABLE) {
        node->kids.count = known;
        return CXChildVisit_Continue;
    }
    LAST_KID(node)->evaluation = INSPECTED;
    mentions_capture_last(reader);
    return CXChildVisit_Continue;
}

/* (type) operand */
static void read_typed(struct reader *reader, struct node *node, GArray *children) {
    for (unsigned i = 0; i + 1 < children->len; i++)
        expressions_read_type_part(reader, node, CURSOR_AT(children, i),
                                   node->type->is_variably_modified);
    list_add(reader->arena, node->kids,
             expressions_read(reader, CURSOR_AT(children, children->len - 1)));
    /* Clang wraps an argument for a transparent union in a literal that nobody wrote. */
    if (node->kind == N_LITERAL && LAST_KID(node)->kids.count == 1 &&
        !place_spells(reader, clang_getCursorLocation(CURSOR_AT(children, children->len - 1)),
                      "{") &&
        !place_spells(reader, clang_getCursorLocation(CURSOR_AT(children, children->len - 1)),
                      "<%")) {
        *node = *KID(LAST_KID(node), 0);
        return;
    }
    if (node->kind == N_LITERAL && reader->function && reader->function->coro_kind)
        node->symbol = symbol_make(reader->arena, .name = "caw_literal", .type = node->type,
                                   .at = node->begin, .is_literal = true);
}

static bool evaluate(CXCursor cursor, long long *value) {
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    bool is_integer = result && clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *value = clang_EvalResult_getAsLongLong(result);
    if (result)
        clang_EvalResult_dispose(result);
    return is_integer;
}

/* Its operand is evaluated only if that has a variable length (C11 6.5.3.4). */
static void read_sizeof(struct reader *reader, struct node *node, CXCursor cursor,
                        GArray *children) {
    long long size = 0;
    bool is_evaluated = !evaluate(cursor, &size);
    for (unsigned i = 0; i < children->len; i++) {
        CXCursor child = CURSOR_AT(children, i);
        bool is_repeat = false;
        for (unsigned j = 0; j < i; j++)
            is_repeat |= cursor_is_expression(child) &&
                         clang_equalRanges(clang_getCursorExtent(child),
                                           clang_getCursorExtent(CURSOR_AT(children, j)));
        if (!is_repeat)
            expressions_read_type_part(reader, node, child, is_evaluated);
    }
}

/* libclang does not say which arm is chosen, but one of another type cannot be. In C2y a type may
 * take the place of the first operand, and inside a macro we cannot see whether one does. */
static void read_generic(struct reader *reader, struct node *node, GArray *children) {
    read_operands(reader, node, children);
    const struct token *before = token_before(reader->unit->source, KID(node, 0)->begin);
    bool is_hidden = unit_invocation_at(reader->unit, node->begin);
    bool has_operand = is_hidden || before->sign != ':';
    for (unsigned i = 0; i < node->kids.count; i++) {
        struct node *arm = KID(node, i);
        bool may_be_chosen = arm->type && type_same(type_decayed(reader->arena, arm->type),
                                                    type_decayed(reader->arena, node->type));
        if (i == 0 && has_operand)
            KID(node, i) = wrap(reader, arm, is_hidden && may_be_chosen ? INSPECTED : UNEVALUATED);
        else if (!may_be_chosen)
            KID(node, i) = wrap(reader, arm, INSPECTED); /* another target may choose it */
    }
    node->has_value = has_operand;
}

static void read_choice(struct reader *reader, struct node *node, GArray *children) {
    long long condition = 0;
    evaluate(CURSOR_AT(children, 0), &condition);
    node->kind = N_SELECTION;
    node->has_value = true;
    read_operands(reader, node, children);
    KID(node, 0) = wrap(reader, KID(node, 0), UNEVALUATED);
    KID(node, condition ? 2 : 1) = wrap(reader, KID(node, condition ? 2 : 1), INSPECTED);
}

static void read_designated(struct reader *reader, struct node *node, GArray *children) {
    node->kind = N_DESIGNATED;
    CXCursor value = CURSOR_AT(children, children->len - 1);
    for (unsigned i = 0; i + 1 < children->len; i++) {
        CXCursor child = CURSOR_AT(children, i);
        struct node *designator = node_new(reader->arena, N_DESIGNATOR, node->begin, node->begin);
        designator->is_index = child.kind != CXCursor_MemberRef;
        if (designator->is_index)
            evaluate(child, &designator->index);
        else
            designator->member = types_member(reader, clang_getCursorReferenced(child));
        expressions_read_type_part(reader, designator, child, false);
        list_add(reader->arena, node->kids, designator);
    }
    list_add(reader->arena, node->kids, expressions_read(reader, value));
}

static bool same_extent(CXCursor a, CXCursor b) {
    return clang_equalRanges(clang_getCursorExtent(a), clang_getCursorExtent(b));
}

static void read_unexposed(struct reader *reader, struct node *node, CXCursor cursor,
                           GArray *children, bool is_initializer) {
    CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(cursor));
    if (children->len == 1 && cursor_is_expression(CURSOR_AT(children, 0)) &&
        same_extent(cursor, CURSOR_AT(children, 0))) {
        bool is_function_name = CURSOR_AT(children, 0).kind == CXCursor_StringLiteral &&
                                place_spells(reader, start, "__");
        node->kind = is_function_name && node->type->kind == TYPE_ARRAY ? N_CONSTANT : N_IMPLICIT;
        if (is_function_name && reader->function)
            reader->function->names_itself = true;
        if (node->kind == N_IMPLICIT)
            read_operands(reader, node, children);
    } else if (is_initializer && children->len > 1 && node->type->kind == TYPE_VOID) {
        read_designated(reader, node, children);
    } else if (children->len == 4 && same_extent(CURSOR_AT(children, 0), CURSOR_AT(children, 1))) {
        node->kind = N_ELVIS;
        list_add(reader->arena, node->kids, expressions_read(reader, CURSOR_AT(children, 0)));
        list_add(reader->arena, node->kids, expressions_read(reader, CURSOR_AT(children, 3)));
    } else if (children->len == 3 && place_spells(reader, start, "__builtin_choose_expr")) {
        read_choice(reader, node, children);
    } else if (place_spells(reader, start, "__builtin_types_compatible_p")) {
        node->kind = N_SIZEOF;
        for (unsigned i = 0; i < children->len; i++)
            expressions_read_type_part(reader, node, CURSOR_AT(children, i), false);
    } else if (reader->function && place_spells(reader, start, "__builtin_FUNCTION")) {
        reader->function->names_itself = reader->function->names_itself_by_builtin = true;
    } else {
        read_builtin(reader, node, children);
    }
}

static void read_reference(struct reader *reader, struct node *node, CXCursor cursor) {
    CXCursor declaration = clang_getCursorReferenced(cursor);
    CXSourceLocation location = clang_getCursorLocation(cursor);
    bool is_local = declaration.kind == CXCursor_ParmDecl || symbols_is_local(declaration);
    if (declaration.kind == CXCursor_FunctionDecl) {
        node->kind = N_FUNCTION;
        node->function = symbols_function(reader, declaration);
        node->function->is_named = true;
        node->coro_kind = node->function->coro_kind;
        is_local &= !node->coro_kind;
    } else if (declaration.kind == CXCursor_EnumConstantDecl) {
        node->kind = N_CONSTANT;
    } else {
        node->symbol = symbols_get(reader, declaration);
        node->kind = node->symbol->kind == SYMBOL_VARIABLE ? N_VARIABLE : N_STATIC;
        node->coro_kind = node->symbol->coro_kind;
        if (node->symbol->is_parameter)
            node->type = node->symbol->type;
    }
    if (is_local)
        mentions_add(reader, symbols_get(reader, declaration), location);
    else
        mentions_exclude(reader, place_offset(reader, location));
}

static void read_unary(struct reader *reader, struct node *node, CXCursor cursor) {
    switch (clang_getCursorUnaryOperatorKind(cursor)) {
    case CXUnaryOperator_PostInc:
    case CXUnaryOperator_PostDec:
        node->is_postfix = true;
        node->kind = N_UPDATE;
        break;
    case CXUnaryOperator_PreInc:
    case CXUnaryOperator_PreDec:
        node->kind = N_UPDATE;
        break;
    case CXUnaryOperator_AddrOf:
        node->kind = N_ADDRESS;
        break;
    case CXUnaryOperator_Deref:
        node->kind = N_DEREFERENCE;
        break;
    case CXUnaryOperator_Real:
    case CXUnaryOperator_Imag:
        node->kind = N_COMPONENT;
        break;
    case CXUnaryOperator_Extension:
        node->kind = place_is_in_words(reader, clang_getCursorLocation(cursor)) ? N_AWAIT : N_PAREN;
        break;
    default:
        node->kind = N_OPERATOR;
    }
}

static enum node_kind binary_kind(CXCursor cursor) {
    switch (clang_getCursorBinaryOperatorKind(cursor)) {
    case CXBinaryOperator_Assign:
        return N_ASSIGN;
    case CXBinaryOperator_LAnd:
        return N_AND;
    case CXBinaryOperator_LOr:
        return N_OR;
    case CXBinaryOperator_Comma:
        return N_COMMA;
    default:
        return N_OPERATOR;
    }
}

static void finish_member(struct reader *reader, struct node *node, CXCursor cursor) {
    node->member = types_member(reader, clang_getCursorReferenced(cursor));
    node->coro_kind = node->member ? node->member->coro_kind : NULL;
    node->is_arrow = KID(node, 0)->type->kind == TYPE_POINTER;
    if (node->member && *node->member->name)
        mentions_exclude(reader, place_offset(reader, clang_getCursorLocation(cursor)));
}

static void finish_call(struct reader *reader, struct node *node) {
    node->coro_kind = node_coro_kind(KID(node, 0));
    if ((builtin_traits(node) & INSPECTS_OPERAND) && node->kids.count > 1)
        KID(node, 1) = wrap(reader, KID(node, 1), INSPECTED);
}

/* libclang shows a parameter's type as it was written, even where it has become a pointer. */
static void correct_type(struct reader *reader, struct node *node) {
    if (node->kind == N_PAREN || (node->kind == N_IMPLICIT && node->type->kind == TYPE_RECORD &&
                                  KID(node, 0)->type->kind == TYPE_POINTER))
        node->type = KID(node, 0)->type;
    else if (node->kind == N_ADDRESS && node_bare(KID(node, 0))->kind == N_VARIABLE)
        node->type = type_pointer(reader->arena, KID(node, 0)->type);
    else if (node_is(node, IS_VALUE))
        node->type = type_decayed(reader->arena, node->type);
}

/* Clang 22 wraps temporaries, and the expressions that hold them, in nodes that convert nothing. */
static bool is_mere_wrapper(const struct node *node) {
    if (node->kind != N_IMPLICIT || !type_same(node->type, KID(node, 0)->type))
        return false;
    const struct node *value = KID(node, 0);
    while (value->kind == N_PAREN)
        value = KID(value, 0);
    return node_is(value, IS_VALUE) || value->kind == N_INITIALIZERS;
}

static struct node *read_expression(struct reader *reader, CXCursor cursor, bool is_initializer);

static void read_inside(struct reader *reader, struct node *node, CXCursor cursor,
                        GArray *children) {
    long long value = 1;
    switch (node->kind) {
    case N_CONSTANT:
        node->is_zero = cursor.kind == CXCursor_CXXNullPtrLiteralExpr;
        if ((cursor.kind == CXCursor_IntegerLiteral ||
             cursor.kind == CXCursor_CXXBoolLiteralExpr) &&
            clang_Type_getSizeOf(clang_getCursorType(cursor)) <= (long long)sizeof value &&
            evaluate(cursor, &value)) {
            node->is_zero = value == 0;
            node->is_true = value != 0;
            node->index = value;
            node->may_vary = place_is_in_users_macro(reader, clang_getCursorLocation(cursor));
        }
        break;
    case N_STATIC:
        read_reference(reader, node, cursor);
        break;
    case N_CAST:
    case N_LITERAL:
        read_typed(reader, node, children);
        break;
    case N_BUILTIN:
        read_builtin(reader, node, children);
        break;
    case N_OPAQUE:
        clang_visitChildren(cursor, capture, &(struct capture){reader, node});
        break;
    case N_SIZEOF:
        read_sizeof(reader, node, cursor, children);
        break;
    case N_SELECTION:
        read_generic(reader, node, children);
        break;
    case N_STATEMENT_EXPRESSION:
        list_add(reader->arena, node->kids, statements_read(reader, CURSOR_AT(children, 0)));
        break;
    case N_LABEL_ADDRESS:
        node->label = statements_label(reader, CURSOR_AT(children, 0));
        node->label->is_address_taken = reader->function->has_label_addresses = true;
        break;
    case N_INITIALIZERS:
        for (unsigned i = 0; i < children->len; i++)
            list_add(reader->arena, node->kids,
                     read_expression(reader, CURSOR_AT(children, i), true));
        break;
    default:
        read_operands(reader, node, children);
    }
}

static struct node *read_expression(struct reader *reader, CXCursor cursor, bool is_initializer) {
    g_autoptr(GArray) children = cursor_children(cursor);
    struct node *node = node_new(reader->arena, N_OPAQUE, 0, 0);
    node->type = types_of(reader, cursor);
    wishes_note(reader, node, cursor);
    /* Asking clang for the extent of each link of a long chain would take quadratic time. */
    struct range range = {0};
    if (cursor.kind != CXCursor_BinaryOperator)
        range = place_range(reader, cursor);
    node->begin = range.begin;
    node->end = range.end;
    node->is_from_macro = place_is_whole_macro(reader, range);
    for (size_t i = 0; i < G_N_ELEMENTS(SIMPLE_KINDS); i++)
        if (SIMPLE_KINDS[i].cursor == cursor.kind)
            node->kind = SIMPLE_KINDS[i].node;
    if (cursor.kind == CXCursor_UnaryOperator)
        read_unary(reader, node, cursor);
    else if (cursor.kind == CXCursor_BinaryOperator)
        node->kind = binary_kind(cursor);

    if (cursor.kind == CXCursor_UnexposedExpr)
        read_unexposed(reader, node, cursor, children, is_initializer);
    else
        read_inside(reader, node, cursor, children);

    if (cursor.kind == CXCursor_CompoundLiteralExpr)
        return node;
    if (cursor.kind == CXCursor_BinaryOperator) {
        range = place_snap(reader, (struct range){MIN(KID(node, 0)->begin, KID(node, 1)->begin),
                                                  MAX(KID(node, 0)->end, KID(node, 1)->end)});
        node->begin = range.begin;
        node->end = range.end;
        node->is_from_macro = place_is_whole_macro(reader, range);
    } else if (node->kind == N_MEMBER) {
        finish_member(reader, node, cursor);
    } else if (node->kind == N_CALL) {
        finish_call(reader, node);
    }
    if (is_mere_wrapper(node))
        return KID(node, 0);
    correct_type(reader, node);
    bit_fields_note_example(reader, node, cursor);
    markers_recognize(reader, node);
    return node;
}

struct node *expressions_read(struct reader *reader, CXCursor cursor) {
    return read_expression(reader, cursor, false);
}

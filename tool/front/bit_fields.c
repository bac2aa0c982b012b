/* gcc gives the value of a bit-field a type of just its width, and clang the declared type. That
 * shows when the field is wider than `int`, and when a narrow one comes out of `x++` or a statement
 * expression, which only gcc promotes. A temporary has clang's type, so such a value also gets an
 * example: an expression from which the final compiler can take its own. */
#include "front/reader.h"

#include "ir/spelling.h"

#include <limits.h>

static const char *basic_name(struct reader *reader, const struct type *type) {
    while (type->meaning)
        type = type->meaning;
    return type->tag ? "int" : describe_type(reader->arena, type_unqualified(reader->arena, type));
}

static const char *example_of(struct reader *reader, const struct node *value) {
    while (value->kind == N_IMPLICIT)
        value = KID(value, 0);
    if (value->type->example)
        return value->type->example;
    return arena_format(reader->arena, "(%s)0", basic_name(reader, value->type));
}

static bool has_example(const struct node *value) {
    while (value->kind == N_IMPLICIT)
        value = KID(value, 0);
    return value->type && value->type->example;
}

/* A member like the one that `value` reads, or NULL if that is no bit-field. */
static const char *field_like(struct reader *reader, const struct node *value) {
    value = node_bare(value);
    if (value->kind == N_COMMA || value->kind == N_ASSIGN || value->kind == N_UPDATE)
        return field_like(reader, value->kind == N_COMMA ? LAST_KID(value) : KID(value, 0));
    if (value->kind != N_MEMBER || !value->member || !value->member->is_bit_field ||
        value->type->tag)
        return NULL;
    return arena_format(reader->arena, "((struct { CAW__EXTENSION %s v : %d; } *)0)->v",
                        basic_name(reader, value->type), value->member->width);
}

static const char *example_of_statements(struct reader *reader, const struct node *block) {
    const struct node *last = block;
    while (last->kids.count && !last->type)
        last = LAST_KID(last);
    if (!last->type || has_example(last))
        return last->type ? example_of(reader, last) : NULL;
    const char *field = field_like(reader, last);
    return field ? arena_format(reader->arena, "CAW__EXTENSION({ %s; })", field) : NULL;
}

static bool gives_truth(CXCursor cursor) {
    switch (clang_getCursorBinaryOperatorKind(cursor)) {
    case CXBinaryOperator_LT:
    case CXBinaryOperator_GT:
    case CXBinaryOperator_LE:
    case CXBinaryOperator_GE:
    case CXBinaryOperator_EQ:
    case CXBinaryOperator_NE:
        return true;
    default:
        return clang_getCursorUnaryOperatorKind(cursor) == CXUnaryOperator_LNot;
    }
}

static const char *find_example(struct reader *reader, const struct node *node, CXCursor cursor) {
    enum CXBinaryOperatorKind binary = clang_getCursorBinaryOperatorKind(cursor);
    const struct node *first = KID(node, node->kind == N_CONDITIONAL), *last = LAST_KID(node);
    switch (node->kind) {
    case N_MEMBER:
        return node->member && node->member->width > (int)sizeof(int) * CHAR_BIT
                   ? field_like(reader, node)
                   : NULL;
    case N_STATEMENT_EXPRESSION:
        return example_of_statements(reader, last);
    case N_SELECTION:
        each_kid (arm, node)
            if (has_example(arm))
                return example_of(reader, arm);
        return NULL;
    case N_ASSIGN:
    case N_UPDATE:
        if (node->is_postfix && field_like(reader, first))
            return arena_format(reader->arena, "%s++", field_like(reader, first));
        last = first;
        break;
    case N_PAREN:
    case N_COMMA:
        first = last;
        break;
    case N_OPERATOR:
        if (gives_truth(cursor) || first->type->kind == TYPE_POINTER)
            return NULL;
        last = binary == CXBinaryOperator_Shl || binary == CXBinaryOperator_Shr ? first : last;
        break;
    case N_CONDITIONAL:
    case N_ELVIS:
        break;
    default:
        return NULL;
    }
    if (!has_example(first) && !has_example(last))
        return NULL;
    const char *left = example_of(reader, first), *right = example_of(reader, last);
    return g_str_has_suffix(left, right) ? left
                                         : arena_format(reader->arena, "%s + %s", left, right);
}

void bit_fields_note_example(struct reader *reader, struct node *node, CXCursor cursor) {
    if (node->type->kind != TYPE_INTEGER || !node->kids.count)
        return;
    const char *example = find_example(reader, node, cursor);
    if (!example)
        return;
    struct type *type = arena_alloc(reader->arena, sizeof *type);
    *type = *node->type;
    type->example = example;
    node->type = type;
}

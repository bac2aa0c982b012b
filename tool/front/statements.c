/* libclang's statements and local declarations as nodes. */
#include "front/reader.h"

#include "base/token.h"
#include "ir/constants.h"

static const struct {
    enum CXCursorKind cursor;
    enum node_kind node;
} KINDS[] = {
    {CXCursor_NullStmt, N_NOTHING},
    {CXCursor_CompoundStmt, N_BLOCK},
    {CXCursor_DeclStmt, N_DECLARATION},
    {CXCursor_IfStmt, N_IF},
    {CXCursor_SwitchStmt, N_SWITCH},
    {CXCursor_WhileStmt, N_WHILE},
    {CXCursor_DoStmt, N_DO},
    {CXCursor_ForStmt, N_FOR},
    {CXCursor_CaseStmt, N_CASE},
    {CXCursor_DefaultStmt, N_CASE},
    {CXCursor_LabelStmt, N_LABEL},
    {CXCursor_UnexposedStmt, N_ATTRIBUTED},
    {CXCursor_GotoStmt, N_GOTO},
    {CXCursor_IndirectGotoStmt, N_COMPUTED_GOTO},
    {CXCursor_BreakStmt, N_BREAK},
    {CXCursor_ContinueStmt, N_CONTINUE},
    {CXCursor_ReturnStmt, N_RETURN},
    {CXCursor_GCCAsmStmt, N_ASM},
};

struct label *statements_label(struct reader *reader, CXCursor cursor) {
    mentions_exclude(reader, place_offset(reader, clang_getCursorLocation(cursor)));
    CXCursor statement =
        cursor.kind == CXCursor_LabelRef ? clang_getCursorReferenced(cursor) : cursor;
    const void *key = statement.data[1]; /* clang's statement */
    struct label *label = g_hash_table_lookup(reader->labels, key);
    if (!label) {
        label = arena_make(reader->arena, struct label,
                           .name = parse_text(reader->arena, clang_getCursorSpelling(statement)));
        g_hash_table_insert(reader->labels, (void *)key, label);
        list_add(reader->arena, reader->function->labels, label);
    }
    return label;
}

static void read_bounds(struct reader *reader, struct symbol *symbol) {
    const struct source *source = reader->unit->source;
    const struct token *token = token_at(source, symbol->at);
    if (token->begin != symbol->at || !token_is(source, token, symbol->name))
        return;
    for (token++; token->sign == '[' && token[1].sign != '['; token = token_closer(token) + 1) {
        if (token_closer(token)->kind == TOKEN_END)
            return;
        unsigned begin = token[1].begin, end = token_closer(token)->begin;
        /* An empty one has its length written. */
        bool is_fixed = !symbol->type->is_variably_modified &&
                        macros_use_line(reader, (struct range){begin, end});
        list_add(reader->arena, symbol->bounds,
                 arena_make(reader->arena, struct range, is_fixed ? end : begin, end));
    }
}

static struct node *add_declarator(struct reader *reader, struct node *parent, CXCursor cursor) {
    struct range range = place_range(reader, cursor);
    struct node *node = node_new(reader->arena, N_DECLARATOR, range.begin, range.end);
    node->symbol = symbols_get(reader, cursor);
    if (reader->function)
        list_add(reader->arena, reader->function->symbols, node->symbol);
    mentions_add(reader, node->symbol, clang_getCursorLocation(cursor));
    list_add(reader->arena, parent->kids, node);
    return node;
}

static void read_parts(struct reader *reader, struct node *parent, CXCursor cursor, CXCursor but,
                       bool is_evaluated) {
    g_autoptr(GArray) children = cursor_children(cursor);
    unsigned count = children->len - (clang_Cursor_isNull(but) ? 0 : 1);
    for (unsigned i = 0; i < count; i++)
        expressions_read_type_part(reader, parent, CURSOR_AT(children, i), is_evaluated);
}

static const struct type *function_behind(const struct type *type) {
    while (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)
        type = type->target;
    return type;
}

/* A type that __auto_type or __typeof__ takes from an expression brings that one's coro_kind. */
static const struct coro_kind *deduced_coro_kind(const struct node *declarator, CXCursor cursor) {
    if (clang_getCursorType(cursor).kind == CXType_Auto && declarator->has_value)
        return node_coro_kind(LAST_KID(declarator));
    each_kid (part, declarator)
        if (part->kind == N_TYPE_PART && part->kids.count && node_coro_kind(KID(part, 0)) &&
            type_same(function_behind(KID(part, 0)->type),
                      function_behind(declarator->symbol->type)))
            return node_coro_kind(KID(part, 0));
    return NULL;
}

static void read_variable(struct reader *reader, struct node *parent, CXCursor cursor) {
    struct node *node = add_declarator(reader, parent, cursor);
    CXCursor value = clang_Cursor_getVarDeclInitializer(cursor);
    /* A tag defined in its type outlives the declarator, and was read before it. */
    read_parts(reader, node, cursor, value, node->symbol->type->is_variably_modified);
    node->has_value = !clang_Cursor_isNull(value);
    if (node->has_value)
        list_add(reader->arena, node->kids, expressions_read(reader, value));
    if (!node->symbol->coro_kind)
        node->symbol->coro_kind = deduced_coro_kind(node, cursor);
    attributes_of_variable(reader, node->symbol, cursor);
    /* A statement expression cannot be copied to file scope, so the length will be written. */
    bool holds_statements = false;
    each_kid (part, node)
        holds_statements |= part->kind == N_TYPE_PART && node_holds(part, N_STATEMENT_EXPRESSION);
    if (!holds_statements || node->symbol->type->is_variably_modified)
        read_bounds(reader, node->symbol);
}

static void read_tag(struct reader *reader, struct node *parent, CXCursor cursor) {
    if (!reader->function)
        return;
    struct symbol *tag = symbols_get(reader, cursor);
    if (!clang_isCursorDefinition(cursor)) {
        mentions_add(reader, tag, clang_getCursorLocation(cursor));
    } else if (g_hash_table_add(reader->tags, tag)) { /* each declarator shows it again */
        struct node *node = add_declarator(reader, parent, cursor);
        mentions_add_definition(reader, tag);
        read_parts(reader, node, cursor, clang_getNullCursor(), false);
    }
}

void statements_read_declaration(struct reader *reader, struct node *parent, CXCursor cursor) {
    CXCursor nothing = clang_getNullCursor();
    struct node *node = NULL;
    switch (cursor.kind) {
    case CXCursor_VarDecl:
        read_variable(reader, parent, cursor);
        break;
    case CXCursor_StructDecl:
    case CXCursor_UnionDecl:
    case CXCursor_EnumDecl:
        read_tag(reader, parent, cursor);
        break;
    case CXCursor_FunctionDecl:
        symbols_function(reader, cursor);
        read_parts(reader, add_declarator(reader, parent, cursor), cursor, nothing, false);
        break;
    case CXCursor_TypedefDecl:
    case CXCursor_EnumConstantDecl:
        node = add_declarator(reader, parent, cursor);
        node->symbol->definition = (struct range){parent->begin, parent->end};
        read_parts(reader, node, cursor, nothing, node->symbol->type->is_variably_modified);
        break;
    default: /* a member, a prototype's parameter, a local label or a static assertion */
        mentions_exclude(reader, place_offset(reader, clang_getCursorLocation(cursor)));
        read_parts(reader, parent, cursor, nothing, false);
    }
}

/* Of the declarations that a block can hold, only __label__ has no cursor kind of its own. */
static const char **local_labels(struct reader *reader, GArray *children) {
    if (!children->len || CURSOR_AT(children, 0).kind != CXCursor_UnexposedDecl)
        return NULL;
    const char **names = arena_alloc(reader->arena, (children->len + 1) * sizeof *names);
    for (unsigned i = 0; i < children->len; i++)
        names[i] = parse_text(reader->arena, clang_getCursorSpelling(CURSOR_AT(children, i)));
    return names;
}

static void read_declarations(struct reader *reader, struct node *node, GArray *children) {
    const struct source *source = reader->unit->source;
    for (unsigned i = 0; i < children->len; i++)
        statements_read_declaration(reader, node, CURSOR_AT(children, i));
    node->local_labels = local_labels(reader, children);
    bool is_constexpr = constants_are_declared(source, node);
    each_kid (kid, node)
        if (is_constexpr && kid->kind == N_DECLARATOR && kid->has_value) {
            kid->symbol->is_constexpr = true;
            kid->symbol->definition = (struct range){LAST_KID(kid)->begin, LAST_KID(kid)->end};
        }
}

static struct node *read_part(struct reader *reader, CXCursor cursor) {
    return cursor_is_expression(cursor) ? expressions_read(reader, cursor)
                                        : statements_read(reader, cursor);
}

static struct node *nothing_at(struct reader *reader, unsigned offset) {
    return node_new(reader->arena, N_NOTHING, offset, offset);
}

/* Parts that are left out are just absent from clang's tree, so the semicolons tell which. */
static void sort_for_parts(struct reader *reader, struct node *node) {
    if (node->kids.count == 4)
        return;
    const struct token *token = token_at(reader->unit->source, node->begin);
    unsigned semicolons[2] = {0}, found = 0;
    if (token_is(reader->unit->source, token, "for") && token[1].sign == '(') {
        const struct token *closer = token_closer(token + 1);
        for (token += 2; token < closer && found < 2; token = token_closer(token) + 1)
            if (token->sign == ';')
                semicolons[found++] = token->begin;
    }
    if (found < 2 || unit_invocation_at(reader->unit, node->begin)) {
        node->kind = N_VAGUE_FOR;
        return;
    }
    struct node *parts[] = {nothing_at(reader, semicolons[0]), nothing_at(reader, semicolons[1]),
                            nothing_at(reader, semicolons[1] + 1), LAST_KID(node)};
    for (unsigned i = 0; i + 1 < node->kids.count; i++) {
        unsigned begin = KID(node, i)->begin;
        parts[(begin > semicolons[0]) + (begin > semicolons[1])] = KID(node, i);
    }
    node->kids.count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        list_add(reader->arena, node->kids, parts[i]);
}

static void read_breakable(struct reader *reader, struct node *node, GArray *children) {
    struct loop *breakable = reader->breakable, *continuable = reader->continuable;
    struct loop *current_switch = reader->current_switch;
    node->loop = arena_make(reader->arena, struct loop, .begin = node->begin);
    unsigned body = node->kind == N_DO ? 0 : children->len - 1;
    for (unsigned i = 0; i < children->len; i++) {
        if (i != body) {
            list_add(reader->arena, node->kids, read_part(reader, CURSOR_AT(children, i)));
            continue;
        }
        reader->breakable = node->loop;
        *(node->kind == N_SWITCH ? &reader->current_switch : &reader->continuable) = node->loop;
        list_add(reader->arena, node->kids, statements_read(reader, CURSOR_AT(children, i)));
        reader->breakable = breakable;
        reader->continuable = continuable;
        reader->current_switch = current_switch;
    }
    if (node->kind == N_FOR)
        sort_for_parts(reader, node);
}

static void read_case(struct reader *reader, struct node *node, GArray *children) {
    node->loop = reader->current_switch;
    node->is_default = children->len == 1;
    node->loop->has_default |= node->is_default;
    for (unsigned i = 0; i + 1 < children->len; i++)
        expressions_read_type_part(reader, node, CURSOR_AT(children, i), false);
    list_add(reader->arena, node->kids,
             statements_read(reader, CURSOR_AT(children, children->len - 1)));
}

static bool item_has_asm_goto(struct reader *reader) {
    if (reader->searched_for_asm_goto != reader->item) {
        CXCursor cursor = CURSOR_AT(reader->top_level, reader->item->order - 1);
        CXString printed = clang_getCursorPrettyPrinted(cursor, NULL);
        reader->has_asm_goto = g_regex_match_simple("\\basm (\\w+ )*goto \\(",
                                                    clang_getCString(printed), G_REGEX_RAW, 0);
        reader->searched_for_asm_goto = reader->item;
        clang_disposeString(printed);
    }
    return reader->has_asm_goto;
}

/* libclang shows neither the qualifier nor the labels. Where a macro may hide the qualifier, the
 * statement is taken to have it if any in the function does. */
static bool is_asm_goto(struct reader *reader, const struct node *node) {
    const struct source *source = reader->unit->source;
    each_token (token, source, node->begin, node->end) {
        if (unit_invocation_at(reader->unit, token->begin))
            return item_has_asm_goto(reader);
        if (token->sign == '(' || token_is(source, token, "goto"))
            return token->sign != '(';
    }
    return false;
}

static void read_asm(struct reader *reader, struct node *node, GArray *children) {
    static const char REGISTER_CONSTRAINTS[] = "\"=+&%0123456789rabcdSDqxfwlin";
    const struct source *source = reader->unit->source;
    node->is_asm_goto = is_asm_goto(reader, node);
    node->takes_addresses = unit_invocation_at(reader->unit, node->begin) != NULL;
    for (unsigned i = 0; i < children->len; i++)
        if (CURSOR_AT(children, i).kind != CXCursor_AddrLabelExpr)
            list_add(reader->arena, node->kids, expressions_read(reader, CURSOR_AT(children, i)));
    each_token (token, source, node->begin, node->end) {
        if (token->kind == TOKEN_LITERAL && token[1].sign == '(')
            node->takes_addresses |=
                token->begin + strspn(source->text + token->begin, REGISTER_CONSTRAINTS) <
                token->end;
        if (token[-1].sign == '[' && token[1].sign == ']' && token[2].kind == TOKEN_LITERAL)
            mentions_exclude(reader, token->begin);
    }
}

static void read_inside(struct reader *reader, struct node *node, CXCursor cursor,
                        GArray *children) {
    switch (node->kind) {
    case N_DECLARATION:
        read_declarations(reader, node, children);
        return;
    case N_SWITCH:
    case N_WHILE:
    case N_DO:
    case N_FOR:
        read_breakable(reader, node, children);
        return;
    case N_CASE:
        read_case(reader, node, children);
        return;
    case N_GOTO:
        node->label = statements_label(reader, CURSOR_AT(children, 0));
        return;
    case N_BREAK:
    case N_CONTINUE:
        node->loop = node->kind == N_BREAK ? reader->breakable : reader->continuable;
        if (node->loop)
            node->loop->has_break |= node->kind == N_BREAK;
        return;
    case N_ASM:
        read_asm(reader, node, children);
        return;
    case N_LABEL:
        node->label = statements_label(reader, cursor);
        node->label->node = node;
        break;
    default:
        break;
    }
    for (unsigned i = 0; i < children->len; i++) {
        bool is_operand = node->kind == N_RETURN || node->kind == N_COMPUTED_GOTO ||
                          (node->kind == N_IF && i == 0);
        CXCursor child = CURSOR_AT(children, i);
        list_add(reader->arena, node->kids,
                 is_operand ? expressions_read(reader, child) : statements_read(reader, child));
    }
}

/* Clang leaves out the semicolon. A macro may have supplied it, and then there is none to add. */
static void find_end(const struct reader *reader, struct node *node) {
    if (node_is(node, ENDS_WITH_SEMICOLON)) {
        const struct token *next = token_at(reader->unit->source, node->end);
        if (next->sign == ';')
            node->end = next->end;
    } else if (node_is(node, ENDS_WITH_KID)) {
        node->end = MAX(node->begin, LAST_KID(node)->end);
    }
}

static struct node *read_expression_statement(struct reader *reader, CXCursor cursor) {
    struct node *value = expressions_read(reader, cursor);
    struct node *node = node_new(reader->arena, N_EXPRESSION, value->begin, value->end);
    list_add(reader->arena, node->kids, value);
    find_end(reader, node);
    return node;
}

static bool is_c2y_defer(const struct reader *reader, CXCursor cursor) {
    return cursor.kind == CXCursor_UnexposedStmt &&
           place_spells(reader, clang_getCursorLocation(cursor), "_Defer");
}

/* Newer dialects have statements that libclang shows as ones that we know. */
static bool only_seems_known(const struct reader *reader, const struct node *node, CXCursor cursor,
                             GArray *children) {
    CXSourceLocation start = clang_getCursorLocation(cursor);
    switch (node->kind) {
    case N_ATTRIBUTED:
        return children->len != 1 || is_c2y_defer(reader, cursor);
    case N_IF:
    case N_SWITCH: /* with a declaration */
        return !cursor_is_expression(CURSOR_AT(children, 0));
    case N_BREAK:
    case N_CONTINUE: /* with the name of a loop */
        return place_is_followed_by_name(reader, start);
    default:
        return false;
    }
}

struct node *statements_read(struct reader *reader, CXCursor cursor) {
    if (cursor_is_expression(cursor))
        return read_expression_statement(reader, cursor);
    /* Asking clang for the extent of each link of a long chain would take quadratic time. */
    unsigned start = place_offset(reader, clang_getCursorLocation(cursor));
    bool is_link = (cursor.kind == CXCursor_IfStmt || cursor.kind == CXCursor_CaseStmt) &&
                   start < reader->unit->source->size;
    struct range range =
        is_link ? place_snap(reader, (struct range){start, start}) : place_range(reader, cursor);
    struct node *node = node_new(reader->arena, N_UNKNOWN, range.begin, range.end);
    node->is_from_macro = place_is_whole_macro(reader, range);
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if (KINDS[i].cursor == cursor.kind)
            node->kind = KINDS[i].node;
    g_autoptr(GArray) children = cursor_children(cursor);
    if (only_seems_known(reader, node, cursor, children))
        node->kind = N_UNKNOWN;
    if (is_c2y_defer(reader, cursor) && markers_are_in_function(reader))
        node->kind = N_DEFER;
    if (node->kind != N_UNKNOWN)
        read_inside(reader, node, cursor, children);
    find_end(reader, node);
    markers_recognize(reader, node);
    return node;
}

/* Constructors for synthetic nodes. */
#include "lower/lowering.h"

#include "ir/scopes.h"

struct node *build_list(struct lowering *lowering, enum node_kind kind, const struct node *at,
                        node_list kids) {
    struct node *node = node_new(lowering->arena, kind, at->begin, at->end);
    node->is_synthetic = node->is_rewritten = true;
    node->scope = at->scope;
    node->pending = at->pending;
    node->kids = kids;
    return node;
}

static node_list gather(struct lowering *lowering, va_list kids) {
    node_list list = {0};
    for (struct node *kid; (kid = va_arg(kids, struct node *));)
        ADD(list, kid);
    return list;
}

struct node *build(struct lowering *lowering, enum node_kind kind, const struct node *at, ...) {
    va_list kids;
    va_start(kids, at);
    struct node *node = build_list(lowering, kind, at, gather(lowering, kids));
    va_end(kids);
    return node;
}

struct node *build_text(struct lowering *lowering, const struct node *at, const char *text, ...) {
    va_list kids;
    va_start(kids, text);
    struct node *node = build_list(lowering, N_TEXT, at, gather(lowering, kids));
    va_end(kids);
    node->text = text;
    node->type = lowering->unit->int_type;
    return node;
}

struct node *build_variable(struct lowering *lowering, const struct node *at,
                            struct symbol *symbol) {
    struct node *node = build(lowering, N_VARIABLE, at, NULL);
    node->symbol = symbol;
    node->type = symbol->type;
    return node;
}

struct node *build_value(struct lowering *lowering, const struct node *value, struct symbol *kept) {
    struct node *variable = build_variable(lowering, value, kept);
    const struct node *written = value;
    while (written->kind == N_IMPLICIT)
        written = KID(written, 0);
    if (!written->type->example)
        return variable;
    const char *cast =
        arena_format(lowering->arena, "((__typeof__(%s + 0))$0)", written->type->example);
    return build_text(lowering, value, cast, variable, NULL);
}

struct node *build_address(struct lowering *lowering, const struct node *at,
                           struct symbol *symbol) {
    struct node *node = build(lowering, N_ADDRESS, at, build_variable(lowering, at, symbol), NULL);
    node->type = type_pointer(lowering->arena, symbol->type);
    return node;
}

struct node *build_store(struct lowering *lowering, struct symbol *symbol, struct node *value) {
    return build(lowering, N_INITIALIZE, value, build_variable(lowering, value, symbol), value,
                 NULL);
}

struct node *build_statement(struct lowering *lowering, struct node *expression) {
    return build(lowering, N_EXPRESSION, expression, expression, NULL);
}

struct node *build_goto(struct lowering *lowering, const struct node *at, struct label *label) {
    struct node *node = build(lowering, N_GOTO, at, NULL);
    node->label = label;
    label->is_unused = false;
    return node;
}

struct node *build_label(struct lowering *lowering, const struct node *at, struct label *label) {
    struct node *node = build(lowering, N_LABEL, at, build(lowering, N_NOTHING, at, NULL), NULL);
    node->label = label;
    return node;
}

struct node *build_loop(struct lowering *lowering, const struct node *at, node_list body) {
    struct node *nothing = build(lowering, N_NOTHING, at, NULL);
    struct node *node = build(lowering, N_FOR, at, nothing, nothing, nothing,
                              build_list(lowering, N_BLOCK, at, body), NULL);
    node->loop = at->loop;
    return node;
}

struct node *build_test(struct lowering *lowering, struct node *condition, struct loop *loop) {
    struct node *leave = build(lowering, N_BREAK, condition, NULL);
    leave->loop = loop;
    loop->has_break = true;
    return build(lowering, N_IF, condition,
                 build_text(lowering, condition, "!($0)", condition, NULL), leave, NULL);
}

struct node *build_deferred(struct lowering *lowering, enum deferred_form form,
                            struct symbol *frame, struct node *call) {
    struct node *node =
        frame ? build(lowering, N_DEFERRED, call, build_address(lowering, call, frame), call, NULL)
              : build(lowering, N_DEFERRED, call, call, NULL);
    node->form = form;
    node->type = lowering->unit->coro_type;
    node->is_untyped = true;
    return node;
}

static const char *new_name(struct lowering *lowering, const char *purpose) {
    return arena_format(lowering->arena, "caw_%s%u", purpose, ++lowering->names);
}

struct label *build_new_label(struct lowering *lowering, const char *purpose) {
    return arena_make(lowering->arena, struct label, .name = new_name(lowering, purpose),
                      .is_unused = true);
}

struct symbol *build_symbol(struct lowering *lowering, const struct node *at, const char *purpose,
                            const struct type *type) {
    struct symbol *symbol =
        symbol_make(lowering->arena, .name = new_name(lowering, purpose), .at = at->begin,
                    .type = type_unqualified(lowering->arena, type), .is_temporary = true);
    scopes_add(at->scope, symbol);
    ADD(lowering->function->symbols, symbol);
    return symbol;
}

struct symbol *build_temporary(struct lowering *lowering, const struct node *at,
                               const char *purpose, const struct type *type, struct node *value,
                               node_list *out) {
    struct node *declarator = build(lowering, N_DECLARATOR, at, value, NULL);
    declarator->symbol = build_symbol(lowering, at, purpose, type);
    declarator->has_value = value != NULL;
    ADD(*out, declarator);
    return declarator->symbol;
}

void build_replace(struct node *node, const struct node *with) {
    struct node old = *node;
    *node = *with;
    node->begin = old.begin;
    node->end = old.end;
    node->type = old.type;
}

void build_result(struct lowering *lowering, struct node *node, struct symbol *value) {
    build_replace(node, value ? build_value(lowering, node, value)
                              : build_text(lowering, node, "((void)0)", NULL));
}

/* The control flow graph. It has every path that the code can take, and some that it cannot: an
 * expression is one step, and a write that might not happen is left out. */
#include "frame/frame.h"

#include "ir/builtins.h"
#include "ir/landings.h"
#include "ir/scopes.h"

struct builder {
    struct arena *arena;
    struct function *function;
    struct point *current;  /* NULL after a jump */
    struct point *computed; /* where every computed goto leads */
};

static void add_statement(struct builder *builder, const struct node *node);

static struct accesses *accesses_of(const struct symbol *symbol) {
    return (struct accesses *)symbol->accesses;
}

static struct point *new_point(struct builder *builder) {
    struct machine *machine = builder->function->machine;
    struct point *point = arena_make(builder->arena, struct point, .index = machine->points.count);
    list_add(builder->arena, machine->points, point);
    return point;
}

static void connect(struct builder *builder, struct point *from, struct point *to) {
    if (!from)
        return;
    list_add(builder->arena, from->after, to);
    list_add(builder->arena, to->before, from);
}

static struct point *go_on_to(struct builder *builder, struct point *point) {
    connect(builder, builder->current, point);
    return builder->current = point;
}

static struct point *step(struct builder *builder) {
    return go_on_to(builder, new_point(builder));
}

static void add_write(struct builder *builder, struct symbol *symbol) {
    step(builder)->written = symbol;
    if (symbol)
        list_add(builder->arena, accesses_of(symbol)->writes, builder->current);
}

static void jump(struct builder *builder, struct point *target) {
    connect(builder, builder->current, target);
    builder->current = NULL;
}

static void join(struct builder *builder, struct point *other) {
    connect(builder, other, step(builder));
}

static struct point *label_point(struct builder *builder, struct label *label) {
    if (!label->point)
        label->point = new_point(builder);
    return label->point;
}

/* For frame/buffers.c. */
static void add_deed(struct builder *builder, const struct node *node) {
    struct catcher *catcher = builder->function->catcher;
    if (catcher)
        list_add(builder->arena, catcher->deeds,
                 arena_make(builder->arena, struct deed, step(builder), node));
}

static void add_expression(struct builder *builder, const struct node *node, bool is_certain);

static void add_assignment(struct builder *builder, const struct node *node, bool is_certain) {
    const struct node *target = node_bare(KID(node, 0));
    add_expression(builder, KID(node, 1), is_certain);
    if (target->kind != N_VARIABLE)
        add_expression(builder, target, is_certain);
    else if (is_certain)
        add_write(builder, target->symbol);
    if (node->kind == N_ASSIGN && (is_certain || node->type->kind != TYPE_POINTER))
        add_deed(builder, node);
}

static void add_use(struct builder *builder, const struct symbol *symbol, unsigned at) {
    step(builder)->at = at;
    list_add(builder->arena, accesses_of(symbol)->uses, builder->current);
}

static bool works_on_list(const struct node *node) {
    return node->kind == N_CALL && (builtin_traits(node) & (STARTS_LIST | COPIES_LIST | ENDS_LIST));
}

/* None of these reads the list that is its first operand. A va_list parameter may be a pointer. */
static void add_list_call(struct builder *builder, const struct node *call, bool is_certain) {
    const struct node *list = node_bare(KID(call, 1));
    unsigned traits = builtin_traits(call);
    if (traits & STARTS_LIST)
        add_use(builder, builder->function->variable_arguments, call->begin);
    else if (traits & COPIES_LIST)
        add_expression(builder, KID(call, 2), is_certain);
    bool is_list = list->kind == N_VARIABLE && list->symbol->type->is_va_list;
    if (!is_list || (list->symbol->is_parameter && !(traits & ENDS_LIST)))
        add_expression(builder, list, is_certain);
    else if (is_certain && !(traits & ENDS_LIST))
        add_write(builder, list->symbol);
}

static void add_expression(struct builder *builder, const struct node *node, bool is_certain) {
    if (node->kind == N_TYPE_PART && node->evaluation == UNEVALUATED)
        return;
    if (node->kind == N_VARIABLE) {
        add_use(builder, node->symbol, node->begin);
    } else if (works_on_list(node)) {
        add_list_call(builder, node, is_certain);
    } else if (node->kind == N_ASSIGN || node->kind == N_INITIALIZE) {
        add_assignment(builder, node, is_certain);
    } else if (node->kind == N_STATEMENT_EXPRESSION) {
        struct point *before = builder->current;
        add_statement(builder, KID(node, 0));
        join(builder, before);
    } else {
        bool may_skip = node->kind == N_AND || node->kind == N_OR || node->kind == N_CONDITIONAL ||
                        node->kind == N_ELVIS || node->kind == N_SELECTION;
        /* A later designator can override an initialiser, which then need not be evaluated. */
        is_certain &=
            node->kind != N_BUILTIN && node->kind != N_INITIALIZERS && node->kind != N_TYPE_PART;
        for (unsigned i = 0; i < node->kids.count; i++)
            add_expression(builder, KID(node, i), is_certain && !(may_skip && i > 0));
        if (node->kind == N_CALL && (builtin_traits(node) & (GIVES_STACK | RETURNS_TWICE)))
            step(builder)->call = node;
        if (node->kind == N_CALL || (node->kind == N_IMPLICIT && node->type->kind == TYPE_POINTER))
            add_deed(builder, node);
        if (node->kind == N_LITERAL && node->symbol)
            accesses_of(node->symbol)->declared = step(builder);
    }
}

static void add_declarator(struct builder *builder, const struct node *node) {
    struct symbol *symbol = node->symbol;
    if (symbol->kind == SYMBOL_VARIABLE)
        accesses_of(symbol)->declared = step(builder);
    each_kid (kid, node)
        add_expression(builder, kid, true);
    if (symbol->kind != SYMBOL_VARIABLE)
        return;
    add_write(builder, symbol);
    builder->current->is_blank_declaration = !node->has_value;
}

static void add_if(struct builder *builder, const struct node *node) {
    add_expression(builder, KID(node, 0), true);
    struct point *test = builder->current;
    if (KID(node, 0)->is_zero && !KID(node, 0)->may_vary)
        builder->current = NULL;
    add_statement(builder, KID(node, 1));
    struct point *then_end = builder->current;
    builder->current = test;
    if (node->kids.count == 3)
        add_statement(builder, KID(node, 2));
    join(builder, then_end);
}

static void add_test(struct builder *builder, const struct node *node,
                     const struct node *condition) {
    add_expression(builder, condition, true);
    if (!node_is_endless(node))
        connect(builder, builder->current, node->loop->exit);
}

/* Any of its parts may run at any turn, and none is relied on to write. */
static void add_vague_head(struct builder *builder, const struct node *node) {
    for (unsigned i = 0; i + 1 < node->kids.count; i++) {
        struct point *before = builder->current;
        add_statement(builder, KID(node, i));
        join(builder, before);
    }
    connect(builder, builder->current, node->loop->exit);
}

static void add_loop(struct builder *builder, const struct node *node) {
    struct loop *loop = node->loop;
    loop->exit = new_point(builder);
    loop->again = new_point(builder);
    if (node->kind == N_FOR)
        add_statement(builder, KID(node, 0));
    struct point *head = step(builder);
    if (node->kind == N_VAGUE_FOR)
        add_vague_head(builder, node);
    else if (node->kind != N_DO)
        add_test(builder, node, KID(node, node->kind == N_FOR ? 1 : 0));
    add_statement(builder, node->kind == N_DO ? KID(node, 0) : LAST_KID(node));
    go_on_to(builder, loop->again);
    if (node->kind == N_FOR)
        add_expression(builder, KID(node, 2), true);
    else if (node->kind == N_DO)
        add_test(builder, node, KID(node, 1));
    jump(builder, head);
    builder->current = loop->exit;
}

static void add_switch(struct builder *builder, const struct node *node) {
    add_expression(builder, KID(node, 0), true);
    node->loop->head = step(builder);
    node->loop->exit = new_point(builder);
    if (!node->loop->has_default)
        connect(builder, builder->current, node->loop->exit);
    builder->current = NULL;
    add_statement(builder, KID(node, 1));
    go_on_to(builder, node->loop->exit);
}

static void add_suspension(struct builder *builder, struct suspension *state) {
    state->point = step(builder);
    state->point->suspension = state;
    add_write(builder, state->result);
}

static void add_operands(struct builder *builder, const struct node *node) {
    each_kid (kid, node)
        add_expression(builder, kid, true);
}

static void add_statement(struct builder *builder, const struct node *node) {
    switch (node->kind) {
    case N_CASE:
        join(builder, node->loop->head);
        add_statement(builder, LAST_KID(node));
        break;
    case N_LABEL:
        go_on_to(builder, label_point(builder, node->label));
        add_statement(builder, LAST_KID(node));
        break;
    case N_BLOCK:
    case N_SEQUENCE:
    case N_DECLARATION:
    case N_ATTRIBUTED:
        each_kid (kid, node)
            add_statement(builder, kid);
        break;
    case N_DECLARATOR:
        add_declarator(builder, node);
        break;
    case N_IF:
        add_if(builder, node);
        break;
    case N_SWITCH:
        add_switch(builder, node);
        break;
    case N_WHILE:
    case N_DO:
    case N_FOR:
    case N_VAGUE_FOR:
        add_loop(builder, node);
        break;
    case N_GOTO:
        jump(builder, label_point(builder, node->label));
        break;
    case N_COMPUTED_GOTO:
        add_operands(builder, node);
        jump(builder, builder->computed);
        break;
    case N_BREAK:
    case N_CONTINUE:
        jump(builder, node->kind == N_BREAK ? node->loop->exit : node->loop->again);
        break;
    case N_RETURN:
        add_operands(builder, node);
        step(builder)->is_return = true;
        builder->current = NULL;
        break;
    case N_ASM:
        add_operands(builder, node);
        for (unsigned i = 0; node->is_asm_goto && i < builder->function->labels.count; i++)
            connect(builder, builder->current,
                    label_point(builder, builder->function->labels.at[i]));
        break;
    case N_SUSPEND:
        add_operands(builder, node);
        add_deed(builder, node);
        add_suspension(builder, node->suspension);
        break;
    case N_FORGET:
        add_write(builder, node->symbol);
        break;
    default:
        add_expression(builder, node, true);
    }
}

static void find_runs(const struct machine *machine) {
    each (point, machine->points) {
        const struct point *before = point->before.count == 1 ? point->before.at[0] : NULL;
        bool goes_on = before && before->index + 1 == point->index && !point->suspension;
        point->run_start = goes_on ? before->run_start : point->index;
    }
}

void cfg_build(struct unit *unit, struct function *function) {
    struct builder builder = {.arena = unit->arena, .function = function};
    add_suspension(&builder, function->machine->states.at[0]);
    each (symbol, function->bookkeeping)
        add_write(&builder, symbol);
    builder.computed = new_point(&builder);
    each (label, function->labels)
        if (label->is_address_taken)
            connect(&builder, builder.computed, label_point(&builder, label));
    add_statement(&builder, function->body);
    find_runs(function->machine);
    scopes_number(function->scope);
}

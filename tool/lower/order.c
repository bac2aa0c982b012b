/* Lifts suspensions out of expressions. What is left of the expression stays as it was written,
 * with a temporary where each one stood. */
#include "lower/lowering.h"

#include "ir/landings.h"
#include "lower/setjmp.h"

static bool holds_word(const struct node *node) {
    each_kid (kid, node)
        if (holds_word(kid))
            return true;
    return node_is_word(node) || node->kind == N_RETURN;
}

/* Where only its type matters, a word or a call of a coroutine is just a value of that type. */
static void erase_words(struct lowering *lowering, struct node *node) {
    if ((node_is_word(node) && node->kind != N_DEFERRED && node->kind != N_DEFERRED_CALL) ||
        (node->kind == N_CALL && node->coro_kind) || node_is_lent(node) ||
        (node->kind == N_STATEMENT_EXPRESSION && holds_word(node))) {
        build_replace(node, build(lowering, N_DUMMY, node, NULL));
        if (lowering->function)
            ADD(lowering->function->dummies, node_clone(lowering->arena, node));
        return;
    }
    each_kid (kid, node)
        erase_words(lowering, kid);
}

static struct symbol *result_for(struct lowering *lowering, const struct node *node,
                                 node_list *out) {
    if (node->type->kind == TYPE_VOID)
        return NULL;
    return build_temporary(lowering, node, "value", node->type, NULL, out);
}

/* Adds the block of a statement expression, and gives the variable that it leaves its value in. */
static struct symbol *add_as_block(struct lowering *lowering, const struct node *node,
                                   struct node *block, node_list *out) {
    struct symbol *result = result_for(lowering, node, out);
    if (result) {
        unsigned index = block->kids.count - 1;
        while (KID(block, index)->kind == N_NOTHING)
            index--;
        struct node *last = KID(block, index);
        for (; last->kind != N_EXPRESSION; last = LAST_KID(last))
            last->is_rewritten = true;
        build_replace(last, build_store(lowering, result, KID(last, 0)));
    }
    statements_lower(lowering, block);
    ADD(*out, block);
    return result;
}

/* Its value is its last statement's, so any cleanups need a place in front of a new last one. */
static void lower_statement_expression(struct lowering *lowering, struct node *node) {
    struct node *block = KID(node, 0);
    if (node->type->kind == TYPE_VOID || LAST_KID(block)->pending == block->pending) {
        statements_lower(lowering, block);
        return;
    }
    node_list steps = {0};
    struct symbol *result =
        add_as_block(lowering, node, node_clone(lowering->arena, block), &steps);
    ADD(steps, build_statement(lowering, build_variable(lowering, node, result)));
    build_replace(block, build_list(lowering, N_BLOCK, block, steps));
}

static void lower_in_place(struct lowering *lowering, struct node *node) {
    if (!node->is_rewritten)
        return;
    if (node_is_unevaluated(node))
        erase_words(lowering, node);
    else if (node->kind == N_STATEMENT_EXPRESSION)
        lower_statement_expression(lowering, node);
    else
        each_kid (kid, node)
            lower_in_place(lowering, kid);
}

/* { result = `wrapper` around value; } */
static struct node *arm(struct lowering *lowering, struct symbol *result, struct node *value,
                        const char *wrapper) {
    node_list steps = {0};
    if (result) {
        order_value(lowering, value, &steps);
        if (!wrapper)
            expectations_add(lowering, expectations_own_type(lowering, value), value, &steps);
        ADD(steps,
            build_store(lowering, result,
                        wrapper ? build_text(lowering, value, wrapper, value, NULL) : value));
    } else {
        order_effect(lowering, value, &steps);
    }
    return build_list(lowering, N_BLOCK, value, steps);
}

/* A temporary is as narrow as its values, so that -Wconversion knows what it knew of the source. */
static void become_promoted(struct lowering *lowering, struct node *node, struct symbol *value) {
    build_replace(node,
                  build_text(lowering, node, "(+$0)", build_variable(lowering, node, value), NULL));
}

static bool fits(const struct node *value, const struct type *type) {
    bool is_literal =
        value->kind == N_CONSTANT && (value->is_zero || value->is_true) && !value->may_vary;
    return type_same(value->type, type) ||
           (is_literal && value->index >= 0 && value->index <= (type->is_bool ? 1 : G_MAXINT8));
}

static const struct type *narrow_type(const struct node *conditional) {
    for (unsigned i = 1; conditional->kind == N_CONDITIONAL && i < 3; i++) {
        const struct type *type = node_bare(KID(conditional, i))->type;
        if (type->kind == TYPE_INTEGER && type->size < conditional->type->size && !type->tag &&
            !type->is_bit_precise && g_strcmp0(conditional->type->name, "int") == 0 &&
            fits(node_bare(KID(conditional, 3 - i)), type))
            return type;
    }
    return NULL;
}

static void order_logical(struct lowering *lowering, struct node *node, node_list *out) {
    order_value(lowering, KID(node, 0), out);
    struct symbol *truth = build_temporary(
        lowering, node, "truth", type_basic(lowering->arena, TYPE_INTEGER, "_Bool", 1),
        build_text(lowering, node, "!!($0)", KID(node, 0), NULL), out);
    struct node *test = build_text(lowering, node, node->kind == N_AND ? "$0" : "!$0",
                                   build_variable(lowering, node, truth), NULL);
    ADD(*out,
        build(lowering, N_IF, node, test, arm(lowering, truth, KID(node, 1), "!!($0)"), NULL));
    become_promoted(lowering, node, truth);
}

static void order_conditional(struct lowering *lowering, struct node *node, node_list *out) {
    struct node *condition = KID(node, 0), *chosen = KID(node, 1);
    const struct type *narrow = narrow_type(node);
    order_value(lowering, condition, out);
    if (node->kind == N_ELVIS) {
        const struct type *type = expectations_own_type(lowering, condition);
        struct symbol *first = build_temporary(lowering, node, "operand", type, condition, out);
        expectations_add(lowering, type, condition, out);
        condition = chosen = build_variable(lowering, node, first);
    }
    struct symbol *result = narrow ? build_temporary(lowering, node, "value", narrow, NULL, out)
                                   : result_for(lowering, node, out);
    expectations_add_common(lowering, node, expectations_own_type(lowering, chosen),
                            expectations_own_type(lowering, LAST_KID(node)), out);
    struct node *then = arm(lowering, result, chosen, NULL);
    struct node *otherwise = arm(lowering, result, LAST_KID(node), NULL);
    ADD(*out, build(lowering, N_IF, node, condition, then, otherwise, NULL));
    (narrow ? become_promoted : build_result)(lowering, node, result);
}

/* A copy of the selection that gives 1 for arm `index`, and 0 for the others. */
static struct node *selector(struct lowering *lowering, const struct node *node, unsigned index) {
    struct node *copy = node_clone(lowering->arena, node);
    for (unsigned i = node->has_value; i < copy->kids.count; i++)
        KID(copy, i) = build_text(lowering, KID(node, i), i == index ? "1" : "0", NULL);
    return copy;
}

/* Runs `steps` only if the condition holds. Their temporaries stay in sight of what follows. */
static void add_guarded(struct lowering *lowering, struct node *condition, node_list steps,
                        node_list *out) {
    node_list guarded = {0};
    each (step, steps) {
        ADD(*(step->kind == N_DECLARATOR ? out : &guarded), step);
        if (step->kind == N_DECLARATOR && step->has_value) {
            step->has_value = false;
            ADD(guarded, build_store(lowering, step->symbol, step->kids.at[--step->kids.count]));
        }
    }
    ADD(*out, build(lowering, N_IF, condition, condition,
                    build_list(lowering, N_BLOCK, condition, guarded), NULL));
}

/* Only the final compiler knows which arm runs. */
static void order_selection(struct lowering *lowering, struct node *node, node_list *out) {
    for (unsigned i = 0; i < node->kids.count; i++) {
        node_list steps = {0};
        order_value(lowering, KID(node, i), &steps);
        if (steps.count)
            add_guarded(lowering, selector(lowering, node, i), steps, out);
    }
}

static void order_catch(struct lowering *lowering, struct node *node, node_list *out) {
    const struct node *outer = lowering->catch;
    struct symbol *outer_code = lowering->caught;
    struct symbol *code = build_temporary(lowering, node, "code", lowering->unit->int_type,
                                          build_text(lowering, node, "0", NULL), out);
    node->label = build_new_label(lowering, "caught");
    lowering->catch = node;
    lowering->caught = code;
    order_effect(lowering, KID(node, 0), out);
    lowering->catch = outer;
    lowering->caught = outer_code;
    ADD(*out, build_label(lowering, node, node->label));
    build_result(lowering, node, code);
}

static void order_operands(struct lowering *lowering, struct node *node, node_list *out) {
    operand_list operands = operands_of(lowering->arena, node);
    each (operand, operands) {
        order_value(lowering, operand->node, out);
        spill_operand(lowering, operand, out);
    }
}

static bool later_operand_hoists(const struct node *node) {
    return LAST_KID(node)->hoists || KID(node, 1)->hoists;
}

static void order_word(struct lowering *lowering, struct node *node, node_list *out) {
    if (node->kind == N_YIELD) {
        each_kid (kid, node)
            order_value(lowering, kid, out);
        build_result(lowering, node, suspend_yield(lowering, node, out));
        return;
    }
    if (node_is_relay(node)) {
        suspend_relay(lowering, node, out);
        build_result(lowering, node, NULL);
        return;
    }
    struct node *call = node_bare(KID(node, 0));
    order_operands(lowering, call, out);
    embeddings_lower(lowering, node, call, out);
    build_result(lowering, node, suspend_call(lowering, node, call, out));
}

void order_value(struct lowering *lowering, struct node *expression, node_list *out) {
    if (!expression->hoists) {
        lower_in_place(lowering, expression);
        return;
    }
    switch (expression->is_from_macro ? N_BUILTIN : expression->kind) {
    case N_AWAIT:
    case N_YIELD:
    case N_YIELD_FROM:
        order_word(lowering, expression, out);
        break;
    case N_CATCH:
        order_catch(lowering, expression, out);
        break;
    case N_STATEMENT_EXPRESSION:
        /* No jump may enter one, so it becomes an ordinary block. */
        build_result(lowering, expression,
                     add_as_block(lowering, expression, KID(expression, 0), out));
        break;
    case N_SELECTION:
        order_selection(lowering, expression, out);
        break;
    case N_COMMA:
        order_effect(lowering, KID(expression, 0), out);
        order_value(lowering, KID(expression, 1), out);
        build_replace(expression,
                      build_text(lowering, expression, "($0)", KID(expression, 1), NULL));
        break;
    case N_AND:
    case N_OR:
        (later_operand_hoists(expression) ? order_logical : order_operands)(lowering, expression,
                                                                            out);
        break;
    case N_CONDITIONAL:
    case N_ELVIS:
        (later_operand_hoists(expression) ? order_conditional : order_operands)(lowering,
                                                                                expression, out);
        break;
    default:
        order_operands(lowering, expression, out);
        if (node_is_landing(expression))
            build_result(lowering, expression, setjmp_lower(lowering, expression, out));
        loans_lower(lowering, expression, out);
    }
}

void order_effect(struct lowering *lowering, struct node *expression, node_list *out) {
    struct node *inner = expression;
    while (inner->hoists && (inner->kind == N_PAREN || inner->kind == N_IMPLICIT ||
                             (inner->kind == N_CAST && inner->type->kind == TYPE_VOID)))
        inner = LAST_KID(inner);
    if (inner->kind == N_COMMA && inner->hoists && !inner->is_from_macro) {
        order_effect(lowering, KID(inner, 0), out);
        order_effect(lowering, KID(inner, 1), out);
        return;
    }
    bool is_call = inner->kind == N_AWAIT || inner->kind == N_YIELD_FROM;
    order_value(lowering, inner, out);
    if (is_call || (inner->kind == N_TEXT && !inner->kids.count))
        return;
    bool has_effect = inner->kind == N_ASSIGN || inner->kind == N_UPDATE ||
                      inner->type->kind == TYPE_VOID ||
                      (inner->kind == N_CALL && inner == expression);
    ADD(*out,
        build_statement(
            lowering, has_effect ? inner : build_text(lowering, inner, "(void)($0)", inner, NULL)));
}

#include "ir/rewrites.h"

#include "ir/landings.h"
#include "ir/operands.h"
#include "ir/pragma.h"

static bool is_in_catcher(const struct scope *scope) {
    while (scope && scope->parent)
        scope = scope->parent;
    return scope && scope->catches;
}

static bool is_variable_arguments(const struct symbol *variable) {
    return variable->is_parameter && g_str_equal(variable->name, "caw_arguments");
}

enum residence rewrites_residence(const struct symbol *variable) {
    const struct type *type = variable->type;
    if (variable->usage->escapes)
        return RESIDES_ESCAPING;
    if (variable->extent->is_shadowed)
        return RESIDES_HIDDEN;
    /* A longjmp may come at any time, with no chance to save anything. Variable arguments never
     * last that long. */
    if (is_in_catcher(variable->extent->scope) && !is_variable_arguments(variable))
        return RESIDES_JUMPED_TO;
    /* `noreturn` cannot be spelled everywhere, and restoring the value would need it. */
    bool is_noreturn =
        type->kind == TYPE_POINTER && type->target->is_noreturn && !variable->is_temporary;
    /* Restoring a value takes an assignment, so a saved variable loses its `const`. */
    bool needs_qualifiers = (type->qualifiers & QUALIFIER_VOLATILE) ||
                            (type->qualifiers && variable->usage->type_is_observed);
    bool can_be_saved =
        type_is_scalar(type) && !variable->is_literal && !is_noreturn && !needs_qualifiers;
    return can_be_saved ? RESIDES_NOT : RESIDES_AGGREGATE;
}

bool rewrites_may_be_unnamed(const struct function *function, const struct symbol *variable) {
    return function->labels.count && !variable->is_temporary && symbol_meets_suspension(variable) &&
           variable->extent->scope->suspends_from < variable->at;
}

bool rewrites_may_rename(const struct function *function, const struct symbol *symbol) {
    if (symbol_is_type(symbol))
        return true;
    return function->coro_kind && (symbol->is_parameter || symbol_meets_suspension(symbol)) &&
           (rewrites_residence(symbol) || rewrites_may_be_unnamed(function, symbol));
}

static bool jump_changes(const struct function *function, const struct node *jump) {
    switch (jump->kind) {
    case N_RETURN:
        return function->coro_kind || jump->pending;
    case N_GOTO:
        return jump->pending != jump->label->node->pending;
    case N_COMPUTED_GOTO:
        return jump->pending;
    default:
        return jump->loop && (jump->pending != jump->loop->pending ||
                              (jump->kind == N_CONTINUE && jump->loop->is_opened));
    }
}

static bool pragma_changes(const struct function *function, const struct pragma *pragma) {
    each (reference, pragma->references)
        if (rewrites_may_rename(function, reference->symbol))
            return true;
    return false;
}

/* Whether the node itself may be replaced, or have something put next to it. */
static bool changes(const struct function *function, const struct node *node) {
    bool owns_exits = function && function_owns_exits(function);
    if (node->hoists || node_is_word(node))
        return true;
    if (node_is(node, IS_JUMP))
        return owns_exits && jump_changes(function, node);
    switch (node->kind) {
    case N_FUNCTION:
    case N_CALL:
        return node->coro_kind || node->is_barrier;
    case N_PAREN:
        return node->is_awaited;
    case N_LITERAL:
        return node->is_extended || (node->symbol && node->symbol->usage->escapes &&
                                     symbol_meets_suspension(node->symbol));
    case N_ATTRIBUTED:
        return node->pragma && pragma_changes(function, node->pragma);
    case N_DECLARATOR:
        return symbol_meets_suspension(node->symbol) || node->loses_scope;
    case N_LABEL:
        return node->label->needs_own_address;
    default:
        return false;
    }
}

/* What holds a part that is spilled gets a hole there. */
static void mark_spills(struct arena *arena, const struct node *expression) {
    operand_list operands = operands_of(arena, expression);
    each (operand, operands) {
        spill_list spills = operand_spills(arena, operand);
        each (spill, spills)
            if (spill->parent)
                spill->parent->is_rewritten = true;
    }
}

/* The pointers in the operand of a setjmp are written a second time. */
static void mark_whole(struct node *node) {
    node->is_rewritten = true;
    each_kid (kid, node)
        if (!node_is_unevaluated(kid) && !node_is(kid, IS_STATEMENT))
            mark_whole(kid);
}

static bool head_hoists(const struct node *loop) {
    if (loop->kind == N_FOR)
        return KID(loop, 1)->hoists || KID(loop, 2)->hoists;
    return loop->kind != N_VAGUE_FOR && KID(loop, loop->kind == N_DO)->hoists;
}

/* A tag or an enumerator that an expression declares is in scope after it, and only after it. */
static bool declares_name(const struct node *node) {
    return node->kind == N_DECLARATOR && node->symbol->kind == SYMBOL_TAG &&
           (*node->symbol->name || node->symbol->type->kind == TYPE_INTEGER);
}

/* `is_moving` says that the node is part of an expression that is rearranged. */
static void mark(struct arena *arena, const struct function *function, struct node *node,
                 bool is_moving) {
    bool is_expression = !node_is(node, IS_STATEMENT) || node_is(node, HAS_TEMPORARIES);
    if (node_is_loop(node))
        is_moving = node->loop->is_opened = head_hoists(node);
    else if (node->hoists && is_expression)
        mark_spills(arena, node);
    is_moving |= node->hoists && is_expression;
    node->loses_scope = is_moving && declares_name(node);
    if (node_is_landing(node))
        mark_whole(node);
    node->is_rewritten |= changes(function, node);
    each_kid (kid, node) {
        mark(arena, function, kid,
             is_moving && (!node_is(kid, IS_STATEMENT) || kid->kind == N_DECLARATOR));
        node->is_rewritten |= kid->is_rewritten;
    }
}

/* A computed goto finds the cleanups that it owes by comparing labels, and a compiler may give two
 * labels one address if only a `defer` stands between them. */
static void mark_labels(const struct function *function) {
    const struct label *first = NULL;
    bool differ = false;
    each (label, function->labels) {
        if (!label->is_address_taken || !label->node)
            continue;
        first = first ? first : label;
        differ |= label->node->pending != first->node->pending;
    }
    each (label, function->labels)
        label->needs_own_address = differ && label->is_address_taken;
}

void rewrites_mark(struct arena *arena, struct item *item) {
    const struct function *function = item->function;
    bool is_coroutine = function && function->coro_kind;
    if (item->node) {
        item->node->is_rewritten = is_coroutine;
        if (function)
            mark_labels(function);
        mark(arena, function, item->node, false);
    }
    /* The prototype of a static or inline coroutine, or of an alias, is dropped. */
    item->is_rewritten =
        item->node ? item->node->is_rewritten
                   : is_coroutine &&
                         (function->is_static ||
                          (function->is_adopted && (function->is_inline || function->alias_of)));
}

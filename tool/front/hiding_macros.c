/* Which macro invocations hide text that has to be edited.
 *
 * libclang cannot expand a macro, and output reads best with macros left alone. So an invocation is
 * expanded only if it holds something that ir/rewrites.c has marked, or if it blurs the boundaries
 * of something that will be taken apart, or if leaving it would make the output quadratic. */
#include "front/reader.h"

#include "base/token.h"
#include "ir/initializers.h"
#include "ir/rewrites.h"
#include "ir/pragma.h"
#include "ir/scopes.h"

enum { MANY = 16 };

struct walk {
    struct unit *unit;
    struct function *function; /* NULL in a variable's initialiser */
};

static void expand(struct invocation *invocation) {
    if (invocation && !invocation->is_compilers)
        invocation->must_expand = true;
}

static void expand_at(const struct unit *unit, unsigned offset) {
    expand(unit_invocation_at(unit, offset));
}

static void expand_between(const struct unit *unit, unsigned begin, unsigned end) {
    for (unsigned i = list_search(unit->invocations, end, begin + 1);
         begin < end && i < unit->invocations.count && unit->invocations.at[i]->begin < end; i++)
        expand(unit->invocations.at[i]);
}

static void expand_ends(const struct unit *unit, const struct node *node) {
    expand_at(unit, node->begin);
    expand_at(unit, MAX(node->end, node->begin + 1) - 1);
}

static bool is_inside_one_macro(const struct unit *unit, unsigned a, unsigned b) {
    return unit_invocation_at(unit, a) &&
           unit_invocation_at(unit, a) == unit_invocation_at(unit, b);
}

static bool starts_with_operand(const struct node *node) {
    if (node->kind == N_OPERATOR || node->kind == N_UPDATE)
        return node->kids.count == 2 || node->is_postfix;
    return node_is(node, STARTS_WITH_KID) || node->is_synthetic;
}

static bool ends_with_operand(const struct node *node) {
    return node_is(node, ENDS_WITH_KID) && !node->is_postfix;
}

/* Between two operands, and around them, must stand tokens of the node's own. */
static void separate_operands(const struct walk *walk, const struct node *node) {
    const struct unit *unit = walk->unit;
    bool holds_type = node->kind == N_CAST || node->kind == N_LITERAL || node->kind == N_SIZEOF ||
                      node->kind == N_SELECTION || node->kind == N_FOREACH ||
                      node->kind == N_YIELD || node->kind == N_DESIGNATED || node->kind == N_CASE;
    const struct node *previous = NULL;
    each_kid (kid, node) {
        if (kid->begin == kid->end || kid->kind == N_DECLARATOR)
            continue;
        unsigned from = previous ? previous->end : node->begin;
        bool needs_gap = previous
                             ? previous->kind != N_DECLARATION && previous->kind != N_DEFERRED_CALL
                             : !starts_with_operand(node);
        if (from > kid->begin || (needs_gap && token_at(unit->source, from)->begin >= kid->begin)) {
            expand_at(unit, kid->begin);
            expand_at(unit, from - (previous != NULL));
        } else if (!holds_type) {
            expand_between(unit, from, kid->begin);
        }
        previous = kid;
    }
    if (!previous || (previous->end >= node->end && !ends_with_operand(node)))
        expand_ends(unit, node);
    else
        expand_between(unit, previous->end, node->end);
    if (!starts_with_operand(node))
        expand_at(unit, node->begin);
}

/* Each value is stored on its own. */
static void mark_list(const struct walk *walk, const struct node *node) {
    if (node->kind != N_INITIALIZERS && node->kind != N_DESIGNATED)
        return;
    if (node->kids.count)
        separate_operands(walk, node);
    if (node->kind == N_DESIGNATED)
        expand_between(walk->unit, node->begin, LAST_KID(node)->begin);
    each_kid (kid, node)
        mark_list(walk, kid);
}

/* It may be written again from its type, so only its name and its value must stand clear. */
static void mark_declarator(const struct walk *walk, const struct node *node,
                            const struct node *declaration) {
    const struct unit *unit = walk->unit;
    const struct symbol *symbol = node->symbol;
    expand_at(unit, symbol->at);
    if (node->has_value) {
        const struct token *equals = token_before(unit->source, LAST_KID(node)->begin);
        const struct token *after = token_at(unit->source, LAST_KID(node)->end);
        if (!equals || equals->sign != '=' || (after->sign != ',' && after->sign != ';'))
            expand_ends(unit, LAST_KID(node));
        if (equals)
            expand_at(unit, equals->begin);
    }
    if (walk->function && rewrites_may_rename(walk->function, symbol) &&
        initializer_stores(unit, node).count)
        mark_list(walk, initializer_of_large(node));
    each (alignment, symbol->alignments)
        expand_at(unit, alignment->begin);
    if (declaration && walk->function)
        expand_at(unit, declaration->end - 1);
}

static void separate_statements(const struct walk *walk, const struct node *block, unsigned index) {
    const struct node *kid = KID(block, index);
    if (index > 0 && KID(block, index - 1)->end > kid->begin)
        expand_at(walk->unit, kid->begin);
    if (index + 1 < block->kids.count && KID(block, index + 1)->begin < kid->end)
        expand_between(walk->unit, KID(block, index + 1)->begin, kid->end);
}

/* The value of __COUNTER__ would change if text were moved, dropped or written twice. */
static void mark_counters(const struct unit *unit, unsigned begin, unsigned end) {
    for (unsigned i = list_search(unit->invocations, end, begin + 1);
         i < unit->invocations.count && unit->invocations.at[i]->begin < end; i++)
        unit->invocations.at[i]->must_expand |= unit->invocations.at[i]->uses_counter;
}

static void visit(const struct walk *walk, const struct node *node) {
    for (unsigned i = 0; i < node->kids.count; i++) {
        if (!KID(node, i)->is_rewritten)
            continue;
        visit(walk, KID(node, i));
        if (node->kind == N_BLOCK)
            separate_statements(walk, node, i);
    }
    if (node->kind == N_DECLARATOR)
        return;
    if (node->kind == N_BLOCK) {
        expand_ends(walk->unit, node);
    } else if (node->kind == N_DECLARATION) {
        each_kid (kid, node)
            if (kid->kind == N_DECLARATOR)
                mark_declarator(walk, kid, node);
    } else {
        separate_operands(walk, node);
        if (node->kind == N_FOREACH && KID(node, 1)->kind == N_DECLARATOR)
            mark_declarator(walk, KID(node, 1), NULL);
        if (node->kind == N_VAGUE_FOR)
            expand_between(walk->unit, node->begin, LAST_KID(node)->begin);
    }
}

static bool follows_definition(const struct unit *unit, const struct function *function,
                               unsigned offset) {
    const struct source *source = unit->source;
    each_between (directive, source->directives, function->item->begin, offset)
        if (directive->kind == DIRECTIVE_DEFINE)
            return true;
    each_between (pragma, function->pragmas, function->body->begin, offset)
        if (pragma->kind == PRAGMA_MACRO)
            return true;
    return false;
}

/* Text that is copied in front of the function must not need the macros that it defines. */
static void mark_movable(const struct walk *walk, const struct range *range) {
    const struct unit *unit = walk->unit;
    if (range->end && follows_definition(unit, walk->function, range->end))
        expand_between(unit, range->begin, range->end);
}

static void mark_mentions(const struct walk *walk) {
    each (mention, walk->function->mentions) {
        const struct symbol *symbol = mention->symbol;
        const struct symbol *type = symbol->owner ? symbol->owner : symbol;
        bool is_type = symbol_is_type(symbol);
        /* Those that a macro keeps to itself are in no frame. */
        if (is_type && is_inside_one_macro(walk->unit, type->at, type->extent->visible_until - 1))
            continue;
        if ((mention->is_fixed && rewrites_may_rename(walk->function, symbol)) ||
            (mention->is_hidden && symbol_meets_suspension(symbol))) {
            expand_at(walk->unit, mention->begin);
            expand_at(walk->unit, mention->end - 1);
        }
    }
    each (symbol, walk->function->symbols) {
        /* A macro after the closing brace may be an attribute, which has to move with the type. */
        if (symbol->kind == SYMBOL_TAG && symbol->definition.end)
            expand_at(walk->unit, token_at(walk->unit->source, symbol->definition.end)->begin);
        if (symbol->kind == SYMBOL_TAG || symbol->kind == SYMBOL_TYPEDEF)
            mark_movable(walk, &symbol->definition);
        if (!rewrites_may_rename(walk->function, symbol))
            continue;
        each (bound, symbol->bounds)
            mark_movable(walk, bound);
        each (alignment, symbol->alignments)
            mark_movable(walk, alignment);
    }
}

static void find_suspensions(struct arena *arena, struct node *node, node_list *found) {
    if (scopes_is_suspension(node))
        list_add(arena, *found, node);
    each_kid (kid, node)
        if (kid->suspends)
            find_suspensions(arena, kid, found);
}

static int compare_beginnings(const void *a, const void *b) {
    return ORDER((*(struct node *const *)a)->begin, (*(struct node *const *)b)->begin);
}

static bool is_copied_often(const struct symbol *symbol, node_list suspensions) {
    if (!symbol->usage->has_fixed_mention || !symbol_meets_suspension(symbol))
        return false;
    unsigned first = list_search(suspensions, begin, symbol->at);
    return list_search(suspensions, begin, symbol->extent->visible_until) > first + MANY;
}

/* A variable that a macro names cannot become `co->name`, so every suspension has to copy it. Where
 * both are many, the macros give way, and liveness is free to move the variables to the frame. */
static void mark_crowd(struct unit *unit, const struct function *function) {
    node_list suspensions = {0};
    find_suspensions(unit->arena, function->body, &suspensions);
    list_sort(suspensions, compare_beginnings);
    unsigned crowd = 0;
    each (symbol, function->symbols)
        crowd += is_copied_often(symbol, suspensions);
    if (crowd <= MANY)
        return;
    each (mention, function->mentions)
        if (mention->is_fixed && is_copied_often(mention->symbol, suspensions))
            expand_at(unit, mention->begin);
}

static void mark_item(struct unit *unit, unsigned index) {
    struct item *item = unit->items.at[index];
    struct function *function = item->function;
    const struct walk walk = {unit, function};
    if (!item->is_rewritten)
        return;
    mark_counters(unit, item->begin, item->end);
    if (item->node)
        visit(&walk, item->node);
    else
        expand_at(unit, item->end - 1);
    if (function && item->node) {
        mark_mentions(&walk);
        mark_crowd(unit, function);
    }
    if (index > 0 && unit->items.at[index - 1]->end > item->begin)
        expand_at(unit, item->begin);
}

bool hiding_macros_mark(struct reader *reader) {
    struct unit *unit = reader->unit;
    for (unsigned i = 0; i < unit->items.count; i++)
        mark_item(unit, i);
    each (invocation, unit->invocations)
        if (invocation->must_expand)
            return true;
    return false;
}

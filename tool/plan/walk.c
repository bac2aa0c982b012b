/* A node from the source is printed as its own text, with holes where something inside has been
 * replaced. A replaced node is printed by its kind, around those of its kids that it keeps. */
#include "plan/planner.h"

bool plan_replaces(const struct node *node) {
    return node->is_synthetic || node->is_reprinted;
}

static void find_holes(const struct node *node, struct range range, GPtrArray *holes) {
    each_kid (kid, node) {
        if (!plan_replaces(kid))
            find_holes(kid, range, holes);
        else if (kid->begin >= range.begin && kid->end <= range.end)
            g_ptr_array_add(holes, kid);
    }
}

static void find_dummies(const struct function *function, struct range range, GPtrArray *holes) {
    for (unsigned i = list_search(function->dummies, begin, range.begin);
         i < function->dummies.count && function->dummies.at[i]->end <= range.end; i++)
        g_ptr_array_add(holes, function->dummies.at[i]);
}

/* One of clang's macros may use an argument twice, and then the use that is evaluated counts. */
static int compare_holes(const void *left, const void *right) {
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    return a->begin != b->begin ? ORDER(a->begin, b->begin)
                                : ORDER(a->kind == N_DUMMY, b->kind == N_DUMMY);
}

GPtrArray *plan_holes(const struct plan *plan, const struct node *node, struct range range) {
    GPtrArray *holes = g_ptr_array_new();
    if (node)
        find_holes(node, range, holes);
    else if (plan->function)
        find_dummies(plan->function, range, holes);
    g_ptr_array_sort(holes, compare_holes);
    unsigned kept = 0;
    for (unsigned i = 0; i < holes->len; i++) {
        struct node *hole = holes->pdata[i];
        if (hole->begin >= range.begin) {
            holes->pdata[kept++] = hole;
            range.begin = hole->end;
        }
    }
    g_ptr_array_set_size(holes, (int)kept);
    return holes;
}

struct walk {
    struct planner *planner;
    const struct visitor *visitor;
};

static void walk_replaced(const struct walk *walk, const struct node *node);

static void copy(const struct walk *walk, unsigned begin, unsigned end) {
    if (walk->visitor->copied && begin < end)
        walk->visitor->copied(walk->planner, (struct range){begin, end});
}

static void walk_text(const struct walk *walk, const struct node *node, struct range range) {
    g_autoptr(GPtrArray) holes = plan_holes(walk->planner->plan, node, range);
    for (unsigned i = 0; i < holes->len; i++) {
        const struct node *hole = holes->pdata[i];
        copy(walk, range.begin, hole->begin);
        walk_replaced(walk, hole);
        range.begin = hole->end;
    }
    copy(walk, range.begin, range.end);
}

static void walk_node(const struct walk *walk, const struct node *node) {
    if (plan_replaces(node))
        walk_replaced(walk, node);
    else
        walk_text(walk, node, (struct range){node->begin, node->end});
}

static void walk_declarator(const struct walk *walk, const struct node *declarator) {
    const struct symbol *symbol = declarator->symbol;
    if (!symbol->storage->residence)
        each (bound, symbol->bounds)
            walk_text(walk, declarator, *bound);
    if (declarator_model(declarator) && !symbol->is_deduced)
        walk_node(walk, declarator_model(declarator));
    if (declarator->has_value)
        walk_node(walk, LAST_KID(declarator));
}

static void walk_declaration(const struct walk *walk, const struct node *declaration) {
    enum declaration_form form = plan_declaration_form(walk->planner->plan, declaration);
    if (form == DECLARATION_STATIC)
        walk_text(walk, declaration, (struct range){declaration->begin, declaration->end});
    each_kid (kid, declaration)
        if (form == DECLARATION_SPLIT && kid->kind == N_DECLARATOR)
            walk_replaced(walk, kid);
}

/* A coroutine that is called by its name leaves no trace of that name. */
static void walk_call(const struct walk *walk, const struct node *call) {
    bool drops_callee = call_function(call) && call_function(call)->coro_kind;
    each_kid (kid, call)
        if (!drops_callee || kid != call_callee(call))
            walk_node(walk, kid);
}

static void walk_replaced(const struct walk *walk, const struct node *node) {
    if (walk->visitor->replaced)
        walk->visitor->replaced(walk->planner, node);
    if (node->kind == N_DECLARATOR)
        walk_declarator(walk, node);
    else if (node->kind == N_DECLARATION)
        walk_declaration(walk, node);
    else if (node->kind == N_LITERAL)
        walk_text(walk, node, (struct range){node->begin, node->end});
    else if (node->kind == N_DEFERRED_CALL ||
             (node->kind == N_SUSPEND && node->suspension->kind != SUSPEND_YIELD))
        walk_call(walk, node);
    else
        each_kid (kid, node)
            walk_node(walk, kid);
}

void walk_item(struct planner *planner, const struct visitor *visitor) {
    const struct item *item = planner->item;
    bool has_new_head = item->function && item->function->machine;
    walk_text(&(struct walk){planner, visitor}, item->node,
              (struct range){has_new_head ? item->node->begin : item->begin, item->end});
}

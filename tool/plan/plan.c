/* First the nodes whose variables have moved are marked. One walk then finds the types and entry
 * points that the replaced nodes need, and a second, which knows every new name, checks the text.
 */
#include "plan/planner.h"

#include "ir/constants.h"
#include "ir/pragma.h"

bool plan_redeclares(const struct symbol *variable) {
    return variable->storage->is_saved &&
           (variable->storage->needs_zero || variable->type->qualifiers);
}

static bool is_hoisted(const struct plan *plan, const struct node *declaration) {
    bool is_only_tags = true;
    each_kid (kid, declaration) {
        const struct symbol *symbol = kid->kind == N_DECLARATOR ? kid->symbol : NULL;
        if (symbol && symbol->kind == SYMBOL_TYPEDEF && plan_hoisted_name(plan, symbol))
            return true;
        is_only_tags &= symbol && symbol->kind == SYMBOL_TAG;
    }
    each_between (first, plan->function->mentions, declaration->begin, declaration->end)
        return is_only_tags && first->symbol->kind == SYMBOL_TAG &&
               plan_hoisted_name(plan, first->symbol);
    return false;
}

enum declaration_form plan_declaration_form(const struct plan *plan, const struct node *node) {
    if (plan->hoisted.count && is_hoisted(plan, node))
        return DECLARATION_HOISTED;
    each_kid (kid, node) {
        if (kid->kind != N_DECLARATOR)
            continue;
        if (kid->symbol->is_constexpr && symbol_meets_suspension(kid->symbol))
            return constants_are_declared(plan->source, node) ? DECLARATION_STATIC
                                                              : DECLARATION_SPLIT;
        /* The field of one that is saved has a type of ours, which has to be checked. */
        if (kid->symbol->storage->residence || plan_redeclares(kid->symbol) ||
            (kid->symbol->storage->is_saved && declarator_model(kid)))
            return DECLARATION_SPLIT;
    }
    return DECLARATION_AS_WRITTEN;
}

static bool is_reprinted(const struct plan *plan, const struct node *node) {
    switch (node->kind) {
    case N_DEFERRED:
    case N_DEFERRED_CALL:
        return true;
    case N_FUNCTION:
        return node->coro_kind;
    case N_CALL:
        return node->is_barrier;
    case N_PAREN:
        return node->is_awaited;
    case N_LITERAL:
        return node->is_extended || (node->symbol && node->symbol->storage->residence);
    case N_DECLARATION:
        return plan_declaration_form(plan, node) != DECLARATION_AS_WRITTEN;
    default:
        return false;
    }
}

/* { declaration; for (; condition; step) body } */
static void split_for(struct arena *arena, struct node *loop) {
    struct node *init = KID(loop, 0), *rest = node_clone(arena, loop);
    KID(rest, 0) = arena_make(arena, struct node, .kind = N_TEXT, .text = ";", .begin = init->begin,
                              .end = init->end, .is_synthetic = true);
    loop->kind = N_BLOCK;
    loop->is_synthetic = true;
    loop->kids = (node_list){0};
    list_add(arena, loop->kids, init);
    list_add(arena, loop->kids, rest);
}

static void mark_reprinted(struct planner *planner, struct node *node) {
    each_kid (kid, node)
        mark_reprinted(planner, kid);
    if (node->loses_scope)
        names_hoist_type(planner, node->symbol);
    node->is_reprinted = is_reprinted(planner->plan, node);
    if (node->kind == N_FOR && KID(node, 0)->kind == N_DECLARATION && KID(node, 0)->is_reprinted)
        split_for(planner->arena, node);
}

static bool has_unwritten_bound(const struct symbol *symbol) {
    const struct type *type = symbol->type;
    for (unsigned i = 0; i < symbol->bounds.count && type->kind == TYPE_ARRAY && !type->meaning;
         i++)
        type = type->target;
    return type->is_variably_modified && !type->meaning;
}

static void plan_declarator(struct planner *planner, const struct node *declarator) {
    struct symbol *symbol = declarator->symbol;
    if (symbol->kind == SYMBOL_TAG) {
        names_hoist_type(planner, symbol);
        return;
    }
    if (symbol->storage->residence)
        return;
    if (has_unwritten_bound(symbol) || symbol->kind == SYMBOL_TYPEDEF)
        diag_fix(
            unit_error(planner->unit, declarator->begin,
                       "a value or a declaration with this variable-length type cannot be moved"),
            "give it a statement of its own, with no suspension in it");
    names_need_type(planner, plan_redeclares(symbol)
                                 ? type_unqualified(planner->arena, symbol->type)
                                 : symbol->type);
}

static void plan_replaced(struct planner *planner, const struct node *node) {
    if (node->kind == N_DECLARATOR)
        plan_declarator(planner, node);
    else if (node->kind == N_DUMMY || node->kind == N_EXPECT ||
             (node->kind == N_LITERAL && !node->symbol->storage->residence))
        names_need_type(planner, node->type);
    else
        calls_plan(planner, node);
}

static void plan_frame(struct planner *planner) {
    const struct function *function = planner->function;
    names_need_signature(planner, function->type, function->coro_kind);
    each (parameter, function->parameters)
        names_need_type(planner, parameter->type);
    each (field, function->machine->fields) {
        names_need_type(planner, field->type);
        if (!field->symbol)
            continue;
        each (bound, field->symbol->bounds)
            if (field->type->kind == TYPE_ARRAY)
                names_need_at_file_scope(planner, *bound);
        each (alignment, field->symbol->alignments)
            names_need_at_file_scope(planner, *alignment);
    }
    planner->plan->fingerprint = fingerprint_of(planner->unit, function);
}

static void note_hoisted_declaration(struct planner *planner, const struct node *node) {
    if (node->kind == N_DECLARATION &&
        plan_declaration_form(planner->plan, node) == DECLARATION_HOISTED)
        directives_note_hoisted(planner, (struct range){node->begin, node->end});
}

static void check_pragma_types(const struct planner *planner) {
    each (pragma, planner->function->pragmas)
        each (type, pragma->types)
            if (plan_hoisted_name(planner->plan, type->owner ? type->owner : type) &&
                pragma_is_obeyed(planner->unit, planner->function, pragma))
                diag_fix(unit_error(planner->unit, pragma->begin,
                                    "this pragma names '%s', which has to move out of the function",
                                    type->name),
                         "define it at file scope");
}

void plan_item(struct unit *unit, struct item *item) {
    struct arena *arena = unit->arena;
    const struct function *function = item->function;
    struct plan *plan =
        arena_make(arena, struct plan, .source = unit->source, .function = function,
                   .frame_at = item->begin, .hoisted_names = arena_addresses(arena),
                   .alias_names = arena_names(arena), .adapter_names = arena_addresses(arena));
    g_autoptr(GHashTable) local_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) local_tags = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) entry_names = g_hash_table_new(g_str_hash, g_str_equal);
    struct planner planner = {.unit = unit,
                              .arena = arena,
                              .item = item,
                              .function = function,
                              .plan = plan,
                              .local_names = local_names,
                              .local_tags = local_tags,
                              .entry_names = entry_names};
    item->plan = plan;
    if (function) {
        names_choose_frame_name(&planner);
        each (symbol, function->bookkeeping)
            names_need_type(&planner, symbol->type);
    }
    mark_reprinted(&planner, item->node);
    walk_item(&planner, &(struct visitor){.replaced = plan_replaced});
    if (function && function->machine)
        plan_frame(&planner);
    names_finish(&planner);
    if (function)
        check_pragma_types(&planner);
    if (plan->hoisted.count)
        mark_reprinted(&planner, item->node);
    directives_plan_guards(&planner);
    walk_item(&planner, &(struct visitor){note_hoisted_declaration, names_check_text});
    directives_finish(&planner);
    if (function && function->machine)
        function->machine->earliest = early_limit(&planner);
}

void plan_unit(struct unit *unit, item_list schedule) {
    calls_give_entries(unit);
    each (function, unit->functions)
        if (function->machine)
            holders_choose((struct plan *)function->item->plan);
    fingerprints_finish(unit);
    early_place_frames(unit, schedule);
}

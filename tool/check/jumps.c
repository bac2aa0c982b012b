/* No jump may enter or leave the body of a `defer`, or pass over one into its scope. */
#include "check/check.h"

#include "ir/usage.h"

struct walk {
    struct unit *unit;
    const struct function *function;
    GHashTable *bodies; /* the `defer` that holds each label and loop, or makes each cleanup */
    const struct node *defer;
    bool is_in_loop_head;
};

static void find_bodies(const struct walk *walk, const struct node *node,
                        const struct node *defer) {
    if (node->kind == N_DEFER)
        g_hash_table_insert(walk->bodies, node->cleanup, (void *)node);
    else if (node->kind == N_LABEL)
        g_hash_table_insert(walk->bodies, node->label, (void *)defer);
    else if (node_is_loop(node) || node->kind == N_SWITCH || node->kind == N_FOREACH)
        g_hash_table_insert(walk->bodies, node->loop, (void *)defer);
    each_kid (kid, node)
        find_bodies(walk, kid, node->kind == N_DEFER ? node : defer);
}

static bool stays_in_body(const struct walk *walk, const struct node *jump, const void *target) {
    const struct node *other = target ? g_hash_table_lookup(walk->bodies, target) : NULL;
    if (other == walk->defer)
        return true;
    bool leaves =
        walk->defer && jump->kind != N_CASE &&
        (!other || (other->begin <= walk->defer->begin && walk->defer->end <= other->end));
    const struct node *crossed = leaves || !other || jump->kind == N_CASE ? walk->defer : other;
    struct diagnostic *error = unit_error(
        walk->unit, jump->begin, "this jumps %s the body of a 'defer'", leaves ? "out of" : "into");
    diag_note(error, walk->unit->source, (crossed ? crossed : other)->begin, "the 'defer' is here");
    diag_fix(error, "a 'defer' runs from its start to its end: skip part of it with an 'if'");
    return false;
}

static void check_arrival(const struct walk *walk, const struct node *jump,
                          const struct cleanup *from, const struct cleanup *to) {
    while (from && to && from->depth > to->depth)
        from = from->outer;
    if (!to || from == to)
        return;
    static const char *const origins[] = {[N_DEFER] = "'defer'",
                                          [N_FOREACH] = "'foreach'",
                                          [N_DECLARATOR] = "variable with a cleanup"};
    struct diagnostic *error = unit_error(walk->unit, jump->begin,
                                          "this jumps into the scope of a %s", origins[to->origin]);
    diag_note(error, walk->unit->source, to->at, "which is here");
    diag_fix(error,
             "put braces around it and what needs it, so that the jump passes the whole block");
}

static void check_goto(const struct walk *walk, const struct node *jump,
                       const struct label *label) {
    if (stays_in_body(walk, jump, label))
        check_arrival(walk, jump, jump->pending, label->node->pending);
}

/* The innermost __label__ of this name that is in force at `target`, or `outer`. NULL if `target`
 * is not inside `node`. */
static const struct node *label_declaration(const struct node *node, const struct node *target,
                                            const char *name, const struct node *outer) {
    if (node == target)
        return outer;
    each_kid (kid, node) {
        if (kid->kind == N_DECLARATION && kid->local_labels &&
            g_strv_contains(kid->local_labels, name))
            outer = kid;
        const struct node *found = kid->begin <= target->begin && target->begin <= kid->end
                                       ? label_declaration(kid, target, name, outer)
                                       : NULL;
        if (found)
            return found;
    }
    return NULL;
}

/* To leave a `defer`, a computed goto is compared with each label, which it has to name. */
static void check_label_name(const struct walk *walk, const struct node *jump,
                             const struct label *label) {
    const struct node *body = walk->function->body;
    if (jump->pending != label->node->pending &&
        label_declaration(body, jump, label->name, body) !=
            label_declaration(body, label->node, label->name, body))
        diag_fix(unit_error(walk->unit, jump->begin,
                            "this may leave a 'defer' for '%s', which '__label__' hides here",
                            label->name),
                 "make it an ordinary label with a name of its own");
}

static const struct symbol *variable_array_in(const struct node *value) {
    if (node_is_decay(value) || value->kind == N_ADDRESS) {
        const struct symbol *array = place_symbol(KID(value, 0));
        if (array && array->type->is_variably_modified && array->type->kind == TYPE_ARRAY)
            return array;
    }
    if (value->kind != N_CALL && value->type && value->type->kind != TYPE_INTEGER)
        each_kid (kid, value)
            if (variable_array_in(kid))
                return variable_array_in(kid);
    return NULL;
}

/* The jump back to the body of a `defer` ends each variable-length array declared after it. */
static void check_stored_array(const struct walk *walk, const struct node *assignment) {
    const struct symbol *holder = place_symbol(KID(assignment, 0));
    const struct symbol *array = holder ? variable_array_in(KID(assignment, 1)) : NULL;
    for (const struct cleanup *cleanup = assignment->pending; array && cleanup;
         cleanup = cleanup->outer) {
        const struct node *defer = g_hash_table_lookup(walk->bodies, cleanup);
        if (!defer || defer->begin > array->at || defer->scope != array->extent->scope ||
            !node_mentions(defer, holder))
            continue;
        struct diagnostic *error = unit_error(
            walk->unit, assignment->begin,
            "'%s' has a variable length, and is gone when the 'defer' that uses '%s' runs",
            array->name, holder->name);
        diag_note(error, walk->unit->source, defer->begin, "the 'defer' is here");
        diag_fix(error, "declare the array before the 'defer'");
    }
}

/* It is written again after the last cleanup that it owes, where other macros may be in force. */
static void check_moved_goto(const struct walk *walk, const struct node *node) {
    const struct label *label = node->label;
    if (label->node && node->pending != label->node->pending &&
        g_hash_table_contains(walk->unit->object_macros, label->name))
        diag_fix(unit_error(walk->unit, node->begin, "a macro has the name of the label '%s'",
                            label->name),
                 "rename one of them");
}

static void check_jump(const struct walk *walk, const struct node *node) {
    switch (node->kind) {
    case N_GOTO:
        check_goto(walk, node, node->label);
        check_moved_goto(walk, node);
        break;
    case N_DECLARATOR:
        if (node->symbol->has_unclear_cleanup && symbol_has_deferred_cleanup(node->symbol))
            diag_fix(unit_error(walk->unit, node->symbol->at, "the cleanup of '%s' is ambiguous",
                                node->symbol->name),
                     "give it one cleanup function, whose name no macro has");
        break;
    case N_COMPUTED_GOTO:
        each (label, walk->function->labels)
            if (label->is_address_taken &&
                g_hash_table_lookup(walk->bodies, label) == walk->defer) {
                check_goto(walk, node, label);
                check_label_name(walk, node, label);
            }
        break;
    case N_CASE:
        if (stays_in_body(walk, node, node->loop))
            check_arrival(walk, node, node->loop->pending, node->pending);
        break;
    case N_BREAK:
    case N_CONTINUE:
        if (walk->is_in_loop_head || !node->loop)
            diag_fix(unit_error(walk->unit, node->begin,
                                "gcc and clang disagree on which loop this jump belongs to"),
                     "use 'goto', or move it out of the loop's head");
        else
            stays_in_body(walk, node, node->loop);
        break;
    case N_ASSIGN:
        check_stored_array(walk, node);
        break;
    case N_RETURN:
        stays_in_body(walk, node, NULL);
        break;
    case N_ASM:
        if (node->is_asm_goto && node->pending)
            diag_fix(unit_error(walk->unit, node->begin, "'asm goto' in the scope of a 'defer'"),
                     "move it into a function of its own");
        break;
    default:
        break;
    }
}

static void visit(const struct walk *walk, const struct node *node) {
    check_jump(walk, node);
    struct walk inner = *walk;
    if (node->kind == N_DEFER)
        inner.defer = node;
    for (unsigned i = 0; i < node->kids.count; i++) {
        if (node_is_loop(node) || node->kind == N_FOREACH)
            inner.is_in_loop_head = i != (node->kind == N_DO ? 0 : node->kids.count - 1);
        else if (node->kind == N_SWITCH && i == 1)
            inner.is_in_loop_head = false;
        visit(&inner, KID(node, i));
    }
}

void check_jumps(struct unit *unit, const struct function *function) {
    if (!function_owns_exits(function))
        return;
    g_autoptr(GHashTable) bodies = g_hash_table_new(NULL, NULL);
    const struct walk walk = {.unit = unit, .function = function, .bodies = bodies};
    find_bodies(&walk, function->body, NULL);
    visit(&walk, function->body);
}

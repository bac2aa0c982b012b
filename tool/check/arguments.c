/* Variable arguments stay on the caller's native stack, so they last until the first suspension. */
#include "check/check.h"

#include "ir/builtins.h"
#include "ir/landings.h"
#include "ir/machine.h"
#include "ir/usage.h"

static bool is_list_or_points_at_one(const struct type *type) {
    return type->is_va_list || (type->kind == TYPE_POINTER && type->target->is_va_list);
}

/* A plain function can hold its arguments for as long as a caw_run lasts, but not for a task. */
static void check_deferred_call(struct unit *unit, const struct function *function,
                                const struct node *around, const struct node *call) {
    const struct type *signature = call_signature(call);
    bool runs_now = around->kind == N_DEFERRED && around->form == DEFERRED_INLINE;
    if (call->coro_kind && signature->is_variadic) {
        if (!runs_now || call_has_loans(call) ||
            placement_for_inline(function, call_function(call)).linkage != LINK_EMBEDDED)
            diag_fix(unit_error(unit, call->begin,
                                "'%s' takes a variable number of arguments, so its call cannot be "
                                "deferred",
                                call_name(call)),
                     "they live on the caller's stack: %s",
                     call->coro_kind->is_generator
                         ? "use 'yield_from' in a generator with fixed parameters"
                         : "await it in a coroutine, and run that");
        return;
    }
    bool may_outlast = around->kind == N_DEFERRED && !runs_now && !node_is_lent(around) &&
                       (function->coro_kind || around->form == DEFERRED_WITH);
    each (parameter, signature->parameters)
        if (may_outlast && parameter->is_va_list)
            diag_fix(unit_error(unit, call->begin,
                                "'%s' takes a 'va_list', so its call cannot be deferred here",
                                call_name(call)),
                     "await the call, or read the arguments first and pass their values");
}

static bool only_reads_list(const struct node *user) {
    return (user->kind == N_CALL && !user->coro_kind) || user->kind == N_DEREFERENCE;
}

/* Where a pointer to the list goes cannot be followed, so no suspension may come after. */
static void check_address(struct unit *unit, const struct function *function,
                          const struct node *address, const struct node *user) {
    const struct symbol *list = place_symbol(KID(address, 0));
    if (list && list->type->is_va_list && !only_reads_list(user) &&
        type_takes_argument_list(function->type) &&
        (list->extent->scope->suspends_until > address->begin))
        diag_fix(unit_error(unit, address->begin,
                            "a pointer to this 'va_list' may be used after a suspension"),
                 "pass the list itself, or give the pointer straight to a plain function");
}

static bool is_named_list(const struct node *node) {
    node = node_bare(node);
    return node->kind == N_VARIABLE && node->symbol->type->is_va_list;
}

static bool may_be_followed(const struct function *function, const struct node *node) {
    return type_takes_argument_list(function->type) &&
           function->body->scope->suspends_until > node->begin;
}

/* Only a variable is followed, so no other place may get the list before a suspension. */
static void check_list_call(struct unit *unit, const struct function *function,
                            const struct node *call) {
    if (builtin_traits(call) & (STARTS_LIST | COPIES_LIST) && !is_named_list(KID(call, 1)) &&
        may_be_followed(function, call))
        diag_fix(unit_error(unit, call->begin, "this 'va_list' may be used after a suspension"),
                 "make it a local variable of its own, or read it in a plain function");
}

/* Where the list is an array, its name is a pointer that can be kept. */
static void check_list_value(struct unit *unit, const struct function *function,
                             const struct node *list, const struct node *user) {
    bool is_passed = user->kind == N_CALL || user->kind == N_DEFERRED_CALL ||
                     user->kind == N_BUILTIN || user->kind == N_ADDRESS ||
                     user->kind == N_EXPRESSION ||
                     (user->kind == N_CAST && user->type->kind == TYPE_VOID);
    if (!is_passed && may_be_followed(function, list))
        diag_fix(unit_error(unit, list->begin,
                            "a copy of this 'va_list' may be used after a suspension"),
                 "copy it with 'va_copy', into a local variable");
}

static void visit(struct unit *unit, const struct function *function, const struct node *node,
                  const struct node *user) {
    if (node_is_unevaluated(node))
        return;
    if (node->kind == N_DEFERRED_CALL && call_signature(node))
        check_deferred_call(unit, function, user, node);
    else if (node->kind == N_ADDRESS && function->coro_kind && is_list_or_points_at_one(node->type))
        check_address(unit, function, node, user);
    else if (node->kind == N_CALL && function->coro_kind)
        check_list_call(unit, function, node);
    else if (node->kind == N_VARIABLE && function->coro_kind && is_named_list(node))
        check_list_value(unit, function, node, user);
    each_kid (kid, node)
        visit(unit, function, kid, node_bare(node) == node ? node : user);
}

void check_argument_uses(struct unit *unit, const struct function *function) {
    if (function->coro_kind || function->has_words)
        visit(unit, function, function->body, function->body);
}

void check_argument_lives(struct unit *unit, const struct function *function) {
    each (symbol, function->symbols) {
        bool is_start = symbol == function->variable_arguments;
        if (symbol->kind != SYMBOL_VARIABLE || !(is_start || symbol->type->is_va_list) ||
            !symbol->storage->used_at)
            continue;
        struct diagnostic *error =
            unit_error(unit, symbol->storage->used_at, "%s is used after a suspension",
                       is_start ? "'va_start'" : "a 'va_list'");
        diag_note(error, unit->source, symbol->storage->crosses->begin,
                  landing_of(function, symbol->storage->crosses)
                      ? "this 'setjmp' counts as one, since a real suspension may follow it"
                      : "the coroutine suspends here");
        diag_fix(error, "the arguments are on the caller's stack: read them all before that");
    }
}

/* Calls of generators that stand for handles, as count does in `await sum(count(1))`:
 *
 *     arguments; struct count_co g; h = lend(place(&g, 1)); await sum(h); end_loan(h);
 *
 * All arguments, at every depth, are in temporaries before the first generator is made, so no exit
 * lies between that and the outer call. An outer call that becomes a handle itself gets an owner,
 * which ends its loans: see <cawait/core/loans.h>. A generator whose closing would do nothing needs
 * neither, and is just a frame that goes out of scope. */
#include "lower/lowering.h"

#include "ir/entries.h"
#include "lower/setjmp.h"

struct loan {
    struct symbol *handle;
    bool is_async;
};

static struct symbol *add_frame(struct lowering *lowering, const struct node *at,
                                const struct function *callee, const char *suffix, node_list *out) {
    const char *name = arena_format(lowering->arena, "struct %s%s", callee->name, suffix);
    int size = callee->machine ? (int)MIN(callee->machine->rough_size, G_MAXINT) : G_MAXINT16;
    return build_temporary(lowering, at, "generator",
                           type_basic(lowering->arena, TYPE_OTHER, name, size), NULL, out);
}

/* Keeps `value` in a variable, which then stands for the argument. */
static struct symbol *keep(struct lowering *lowering, const struct node *at, struct node *argument,
                           struct node *value, node_list *out) {
    struct symbol *handle =
        build_temporary(lowering, at, "lent", lowering->unit->coro_type, value, out);
    build_replace(argument, build_text(lowering, argument, "(void *)$0",
                                       build_variable(lowering, argument, handle), NULL));
    return handle;
}

static struct node *with_owner(struct lowering *lowering, const struct node *at, struct node *call,
                               loan_list loans, node_list *out) {
    const struct type *type =
        type_basic(lowering->arena, TYPE_OTHER, "struct caw__owner", 20 * (int)sizeof(void *));
    struct symbol *owner = build_temporary(lowering, at, "owner", type, NULL, out);
    struct node *list = NULL;
    each (loan, loans) {
        struct node *handle = build_variable(lowering, at, loan->handle);
        list = list ? build_text(lowering, at, "$0, $1", list, handle, NULL) : handle;
    }
    const char *text = arena_format(lowering->arena,
                                    "caw__own($0, NULL, $1, %u, (caw_coro *[]){$2})", loans.count);
    return build_text(lowering, at, text, build_address(lowering, at, owner), call, list, NULL);
}

struct placement loans_note_iteration(struct lowering *lowering, const struct node *call) {
    struct placement placement = placement_for_iteration(lowering->function, call_function(call));
    if (lowering->machine)
        ADD(lowering->machine->iterations,
            arena_make(lowering->arena, struct iteration, placement, call_function(call)));
    return placement;
}

struct made loans_make(struct lowering *lowering, const struct node *at, struct node *call,
                       bool may_be_flat, node_list *out) {
    loan_list loans = loans_begin(lowering, at, call, out);
    struct function *callee = call_function(call);
    struct placement placement = loans_note_iteration(lowering, call);
    bool is_known = placement.linkage == LINK_EMBEDDED && !loans.count;
    struct made made = {.needs_closing = !is_known || callee->machine->needs_closing};
    if (is_known && may_be_flat && callee->machine->is_flat) {
        made.flat = add_frame(lowering, at, callee, "_co_frame", out);
        made.value = build_deferred(lowering, DEFERRED_PREPARE, made.flat, call);
        return made;
    }
    made.needs_closing |= call->owned != 0;
    made.value = placement.linkage == LINK_MADE
                     ? build_text(lowering, call, "(caw_coro *)caw__need($0)",
                                  build_deferred(lowering, DEFERRED_NEW, NULL, call), NULL)
                     : build_deferred(lowering, DEFERRED_INIT,
                                      add_frame(lowering, at, callee, "_co", out), call);
    if (placement.linkage == LINK_MADE && call->coro_kind->is_generator)
        made.value = setjmp_hold_generator(lowering, made.value);
    if (loans.count)
        made.value = with_owner(lowering, at, made.value, loans, out);
    return made;
}

loan_list loans_begin(struct lowering *lowering, const struct node *at, const struct node *call,
                      node_list *out) {
    loan_list loans = {0};
    each_kid (kid, call) {
        if (!node_is_lent(kid))
            continue;
        struct node *argument = node_bare(kid), *inner = LAST_KID(argument);
        struct made made = loans_make(lowering, at, inner, false, out);
        if (made.needs_closing)
            made.value = build_text(lowering, at, "caw__lend($0)", made.value, NULL);
        struct symbol *handle = keep(lowering, at, argument, made.value, out);
        if (made.needs_closing)
            ADD(loans,
                arena_make(lowering->arena, struct loan, handle, inner->coro_kind->is_async));
    }
    return loans;
}

static void end_loan(struct lowering *lowering, const struct node *at, const struct loan *loan,
                     node_list *out) {
    if (loan->is_async) {
        node_list arguments = {0};
        ADD(arguments, build_text(lowering, at, "caw__unclosed($0)",
                                  build_variable(lowering, at, loan->handle), NULL));
        suspend_core(lowering, at, "caw__agen_close", arguments, out);
    }
    struct node *handle = build_variable(lowering, at, loan->handle);
    ADD(*out,
        build_statement(lowering, build_text(lowering, at, "caw__end_loan($0)", handle, NULL)));
}

/* A wait loses the context, and with it the signal that a `yield_from` has to pass on. */
void loans_end(struct lowering *lowering, const struct node *at, loan_list loans, node_list *out) {
    node_list steps = {0};
    bool waits = false;
    each (loan, loans)
        waits |= loan->is_async;
    for (unsigned i = loans.count; i--;)
        end_loan(lowering, at, loans.at[i], waits ? &steps : out);
    if (!waits)
        return;
    struct node *signal = build_text(lowering, at, "caw_cx->signal", NULL);
    struct symbol *kept = at->kind == N_YIELD_FROM
                              ? build_temporary(lowering, at, "signal", signal->type, signal, out)
                              : NULL;
    exits_shield(lowering, build_list(lowering, N_SEQUENCE, at, steps), out);
    if (kept)
        ADD(*out,
            build(lowering, N_INITIALIZE, at, signal, build_variable(lowering, at, kept), NULL));
}

/* A deferred call may outlast this function, so what it is lent comes from the heap. */
static void lend_from_heap(struct lowering *lowering, const struct node *call, node_list *out) {
    each_kid (kid, call) {
        if (!node_is_lent(kid))
            continue;
        struct node *argument = node_bare(kid), *inner = LAST_KID(argument);
        lend_from_heap(lowering, inner, out);
        keep(lowering, argument, argument, build_deferred(lowering, DEFERRED_NEW, NULL, inner),
             out);
        argument->is_owned = true;
    }
}

/* `node` is the plain `call`, or a caw_run_inline of it. */
static void lend_to_plain(struct lowering *lowering, struct node *node, const struct node *call,
                          node_list *out) {
    loan_list loans = loans_begin(lowering, node, call, out);
    if (!loans.count)
        return;
    struct node *value = node_clone(lowering->arena, node);
    struct symbol *result = NULL;
    if (node->type->kind == TYPE_VOID) {
        ADD(*out, build_statement(lowering, value));
    } else {
        result = build_temporary(lowering, node, "result", node->type, value, out);
        expectations_add(lowering, node->type, value, out);
    }
    loans_end(lowering, node, loans, out);
    build_result(lowering, node, result);
}

static void lend_inline(struct lowering *lowering, struct node *node, node_list *out) {
    struct node *call = LAST_KID(node);
    if (!call->coro_kind) {
        lend_to_plain(lowering, node, call, out);
        return;
    }
    const char *text =
        arena_format(lowering->arena, "caw__run_inline($0, \"%s\")", call_name(call));
    struct node *handle = loans_make(lowering, node, call, false, out).value;
    build_replace(node, build_text(lowering, node, text, handle, NULL));
}

void loans_lower(struct lowering *lowering, struct node *node, node_list *out) {
    if (node->kind == N_CALL)
        lend_to_plain(lowering, node, node, out);
    if (node->kind != N_DEFERRED || node->form == DEFERRED_LENT)
        return;
    if (node->form != DEFERRED_INLINE)
        each_kid (call, node)
            lend_from_heap(lowering, call, out);
    else if (call_has_loans(LAST_KID(node)))
        lend_inline(lowering, node, out);
}

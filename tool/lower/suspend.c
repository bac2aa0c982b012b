/* The statement for each suspension, and what a generator does when it is thrown to or closed. */
#include "lower/lowering.h"

#include "ir/entries.h"

static struct suspension *add_state(struct lowering *lowering, const struct node *word,
                                    enum suspension_kind kind) {
    struct suspension *state =
        arena_make(lowering->arena, struct suspension, .id = lowering->machine->states.count,
                   .kind = kind, .begin = word->begin, .end = word->end, .pending = word->pending,
                   .scope = scope_new(lowering->arena, word->scope, false));
    ADD(lowering->machine->states, state);
    return state;
}

static void add_suspend(struct lowering *lowering, const struct node *word,
                        struct suspension *state, node_list operands, node_list *out) {
    struct node *node = build_list(lowering, N_SUSPEND, word, operands);
    node->suspension = state;
    ADD(*out, node);
}

/* if (signal) { if (signal < 0) { code = signal; goto caught; } unwind } */
static void add_signal_check(struct lowering *lowering, const struct node *word, node_list *out) {
    node_list steps = {0};
    if (lowering->catch) {
        node_list caught = {0};
        const struct node *catch = lowering->catch;
        ADD(caught, build_store(lowering, lowering->caught,
                                build_text(lowering, word, "caw_cx->signal", NULL)));
        ADD(caught,
            build_statement(lowering, build_text(lowering, word, "caw_cx->signal = 0", NULL)));
        exits_leave(lowering, word, word->pending, catch->pending, catch->label,
                    build_goto(lowering, word, catch->label), &caught);
        ADD(steps,
            build(lowering, N_IF, word, build_text(lowering, word, "caw_cx->signal < 0", NULL),
                  build_list(lowering, N_BLOCK, word, caught), NULL));
    }
    exits_unwind(lowering, word, &steps);
    ADD(*out,
        build(lowering, N_IF, word,
              build_text(lowering, word, "CAW__UNLIKELY(caw_cx->signal)", NULL),
              steps.count == 1 ? steps.at[0] : build_list(lowering, N_BLOCK, word, steps), NULL));
}

struct symbol *suspend_yield(struct lowering *lowering, const struct node *word, node_list *out) {
    struct suspension *state = add_state(lowering, word, SUSPEND_YIELD);
    state->is_receiving = word->is_receiving;
    if (word->is_receiving)
        state->result = build_temporary(lowering, word, "sent",
                                        lowering->function->coro_kind->receives, NULL, out);
    add_suspend(lowering, word, state, word->kids, out);
    add_signal_check(lowering, word, out);
    return state->result;
}

static void inherit_traits(struct machine *machine, const struct suspension *state) {
    enum linkage linkage = state->placement.linkage;
    const struct machine *callee = linkage == LINK_EMBEDDED ? state->callee->machine : NULL;
    machine->is_flat &= callee && callee->is_flat;
    machine->needs_closing |= !callee || callee->needs_closing;
    if (callee)
        machine->embedding_depth = MAX(machine->embedding_depth, callee->embedding_depth + 1);
}

/* What is sent passes through a generator that has no sent type, so no one file sees both ends. */
static void check_sender(struct lowering *lowering, const struct node *word,
                         const struct coro_kind *callee, node_list *out) {
    if (lowering->function->coro_kind->receives->kind != TYPE_VOID ||
        callee->receives->kind == TYPE_VOID)
        return;
    const char *check = arena_format(lowering->arena, "caw__expect_sent(caw_cx, CAW__IS_SENT(%u))",
                                     type_digest(callee->receives));
    ADD(*out, build_statement(lowering, build_text(lowering, word, check, NULL)));
}

struct symbol *suspend_call(struct lowering *lowering, const struct node *word, struct node *call,
                            node_list *out) {
    bool delegates = word->kind == N_YIELD_FROM;
    loan_list loans = loans_begin(lowering, word, call, out);
    struct suspension *state =
        add_state(lowering, word, delegates ? SUSPEND_DELEGATE : SUSPEND_AWAIT);
    state->callee = call_function(call);
    state->callee_name = call_name(call);
    state->signature = call_signature(call);
    state->placement = placement_for_await(lowering->function, state->callee);
    inherit_traits(lowering->machine, state);
    lowering->machine->needs_closing |= loans.count > 0;
    if (returns_value(state->signature))
        state->result =
            build_temporary(lowering, word, "result", state->signature->target, NULL, out);
    if (delegates)
        check_sender(lowering, word, call->coro_kind, out);
    add_suspend(lowering, word, state, call->kids, out);
    loans_end(lowering, word, loans, out);
    if (delegates)
        add_signal_check(lowering, word, out);
    return state->result;
}

static struct node *core_call(struct lowering *lowering, const struct node *at, const char *name) {
    struct node *callee = build(lowering, N_FUNCTION, at, NULL);
    callee->function = g_hash_table_lookup(lowering->unit->functions_by_name, name);
    return build(lowering, N_CALL, at, callee, NULL);
}

struct symbol *suspend_core(struct lowering *lowering, const struct node *at, const char *name,
                            node_list arguments, node_list *out) {
    struct node *call = core_call(lowering, at, name);
    each (argument, arguments)
        ADD(call->kids, argument);
    struct node word = *at;
    word.kind = N_AWAIT;
    return suspend_call(lowering, &word, call, out);
}

void suspend_relay(struct lowering *lowering, const struct node *word, node_list *out) {
    struct node *handle = KID(word, 0), *call = core_call(lowering, word, "caw__agen_relay");
    struct coro_kind *coro_kind = arena_alloc(lowering->arena, sizeof *coro_kind);
    type_is_handle(handle->type, coro_kind);
    call->coro_kind = coro_kind;
    order_value(lowering, handle, out);
    ADD(call->kids, build_text(lowering, handle, "(caw_coro *)(void *)($0)", handle, NULL));
    suspend_call(lowering, word, call, out);
    list_last(lowering->machine->states)->callee_name = "generator";
}

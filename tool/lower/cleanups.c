/* Cleanup attributes, and what runs when the native stack is unwound under -fexceptions.
 *
 * A cleanup variable that meets no suspension is left to the compiler: our jumps leave its scope at
 * the right moment, as any others do. One in the frame becomes a `defer`, and gets a guard: a C
 * local with a cleanup of its own, which is armed while the body runs in the variable's scope. All
 * such variables share one local, so that a suspension has only one to turn off. It is armed for
 * the innermost, whose unwinder goes on to the next. A `foreach` that does not suspend has a guard
 * for its generator. Without -fexceptions a guard is nothing. */
#include "lower/lowering.h"

static struct guard *new_guard(struct lowering *lowering, const char *function) {
    struct function *owner = lowering->function;
    unsigned number = owner->guards.count + 1;
    ADD(owner->guards, arena_make(lowering->arena, struct guard, .function = function,
                                  .name = arena_format(lowering->arena, "caw_guard%u", number),
                                  .unwinder = arena_format(lowering->arena, "%s_co_unwind%u",
                                                           owner->name, number)));
    return list_last(owner->guards);
}

struct node *cleanups_arm(struct lowering *lowering, const struct guard *guard,
                          struct node *argument) {
    const char *text =
        arena_format(lowering->arena, "CAW__ARM(%s, %s, $0)", guard->name, guard->unwinder);
    return build_statement(lowering, build_text(lowering, argument, text, argument, NULL));
}

struct node *cleanups_disarm(struct lowering *lowering, const struct guard *guard,
                             const struct node *at) {
    const char *text = arena_format(lowering->arena, "CAW__DISARM(%s)", guard->name);
    return build_statement(lowering, build_text(lowering, at, text, NULL));
}

/* Clang lets no computed goto leave the scope of a cleanup. */
const struct guard *cleanups_guard_loop(struct lowering *lowering, const struct node *loop,
                                        const char *closer, node_list *out) {
    if (loop->suspends || lowering->function->has_label_addresses)
        return NULL;
    const struct guard *guard = new_guard(lowering, closer);
    const char *text = arena_format(lowering->arena, "CAW__GUARD(%s)", guard->name);
    ADD(*out, build_statement(lowering, build_text(lowering, loop, text, NULL)));
    return guard;
}

static struct node *arm_for_variable(struct lowering *lowering, const struct guard *guard,
                                     const struct node *at) {
    return cleanups_arm(lowering, guard, build_address(lowering, at, guard->variable));
}

void cleanups_lower(struct lowering *lowering, const struct node *declarator, node_list *out) {
    struct symbol *symbol = declarator->symbol;
    struct guard *guard = new_guard(lowering, symbol->cleanup_function);
    guard->name = FRAME_GUARD;
    guard->variable = symbol;
    guard->outer = guard_innermost(declarator->pending->outer);
    declarator->pending->guard = guard;
    ADD(*out, arm_for_variable(lowering, guard, declarator));
    const char *text = arena_format(lowering->arena, "(%s)($0)", symbol->cleanup_function);
    struct node *call =
        build_text(lowering, declarator, text, build_address(lowering, declarator, symbol), NULL);
    struct node *leaving = guard->outer ? arm_for_variable(lowering, guard->outer, declarator)
                                        : cleanups_disarm(lowering, guard, declarator);
    struct node *body =
        build(lowering, N_SEQUENCE, declarator, leaving, build_statement(lowering, call), NULL);
    ADD(*out, exits_defer(lowering, declarator->pending, body));
}

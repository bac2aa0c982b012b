/* setjmp(p->buffer)
 *
 *     note the buffer's address; note p as its witness; int value; a state that gives value */
#include "lower/setjmp.h"

#include "ir/landings.h"
#include "ir/usage.h"

enum { ROUGH_SITE_SIZE = 120, ROUGH_CATCHER_SIZE = 56, MASK_SIZE = 128 };

/* Whether it can be evaluated a second time. */
static bool is_pure(const struct node *node) {
    static const enum node_kind kinds[] = {N_VARIABLE, N_STATIC,    N_CONSTANT,   N_MEMBER,
                                           N_PAREN,    N_IMPLICIT,  N_CAST,       N_OPERATOR,
                                           N_ADDRESS,  N_SUBSCRIPT, N_DEREFERENCE};
    bool is_listed = false;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        is_listed |= node->kind == kinds[i];
    each_kid (kid, node)
        is_listed &= node_is_unevaluated(kid) || is_pure(kid);
    return is_listed && !node->is_synthetic;
}

/* In an operand that may not run, only a variable is safe to read. */
static void find_witnesses(struct lowering *lowering, struct landing *landing,
                           const struct node *node, bool is_certain) {
    if (node_is_unevaluated(node) || node->kind == N_STATEMENT_EXPRESSION)
        return;
    bool may_skip = node->kind == N_AND || node->kind == N_OR || node->kind == N_CONDITIONAL ||
                    node->kind == N_ELVIS || node->kind == N_SELECTION;
    each_kid (kid, node)
        find_witnesses(lowering, landing, kid, is_certain && !(may_skip && kid != KID(node, 0)));
    if (node->kind != N_IMPLICIT && node->kind != N_ASSIGN)
        return;
    struct node *place = KID(node, 0);
    if (place->type->kind == TYPE_POINTER && place->type->target->kind != TYPE_FUNCTION &&
        node_is_place(place) && is_pure(place) &&
        (is_certain || node_bare(place)->kind == N_VARIABLE))
        ADD(landing->witnesses, place);
}

static bool points_into_variable(const struct node *pointer) {
    while (!node_is_decay(pointer) &&
           (pointer->kind == N_PAREN || pointer->kind == N_IMPLICIT || pointer->kind == N_CAST))
        pointer = LAST_KID(pointer);
    if (!node_is_decay(pointer) && pointer->kind != N_ADDRESS)
        return false;
    const struct node *place = place_outermost(KID(pointer, 0));
    return place->kind == N_MEMBER || place->kind == N_DEREFERENCE
               ? points_into_variable(KID(place, 0))
               : place->kind == N_VARIABLE || place->kind == N_STATIC;
}

static struct symbol *add_field(struct lowering *lowering, const char *purpose, const char *type,
                                unsigned size) {
    struct type *made =
        (struct type *)type_basic(lowering->arena, TYPE_OTHER, type, sizeof(void *));
    made->size = size;
    struct symbol *symbol = build_symbol(lowering, lowering->function->body, purpose, made);
    ADD(lowering->function->bookkeeping, symbol);
    return symbol;
}

static void add_notes(struct lowering *lowering, const struct node *call,
                      const struct landing *landing, node_list *out) {
    struct arena *arena = lowering->arena;
    const char *mark = arena_format(arena, "&caw_catching->marks[%u]", landing->index);
    const char *set = arena_format(arena, "caw__mark_set(caw_catching, %u, $0)", landing->index);
    ADD(*out, build_statement(lowering, build_text(lowering, call, set, KID(call, 1), NULL)));
    each (witness, landing->witnesses) {
        struct node *address = build(lowering, N_ADDRESS, call, witness, NULL);
        address->type = type_pointer(arena, witness->type);
        const char *text = arena_format(arena, "caw__mark_witness(%s, $0)", mark);
        ADD(*out, build_statement(lowering, build_text(lowering, call, text, address, NULL)));
    }
    if (!landing->takes_mask)
        return;
    struct symbol *mask = add_field(lowering, "mask", "struct caw__mask", MASK_SIZE);
    const char *text = arena_format(arena, "caw__mark_mask(%s, $0, $1)", mark);
    ADD(*out, build_statement(lowering,
                              build_text(lowering, call, text, build_address(lowering, call, mask),
                                         KID(call, 2), NULL)));
}

struct symbol *setjmp_lower(struct lowering *lowering, const struct node *call, node_list *out) {
    struct arena *arena = lowering->arena;
    struct catcher *catcher = lowering->function->catcher;
    if (!catcher->jumps)
        catcher->jumps = add_field(lowering, "jumps",
                                   arena_format(arena, "CAW__CATCHER(%u)", catcher->site_count),
                                   ROUGH_CATCHER_SIZE + catcher->site_count * ROUGH_SITE_SIZE);
    struct landing *landing =
        arena_make(arena, struct landing, .index = catcher->landings.count, .buffer = KID(call, 1),
                   .takes_mask = call->kids.count > 2);
    ADD(catcher->landings, landing);
    landing->is_borrowed = !points_into_variable(landing->buffer);
    find_witnesses(lowering, landing, landing->buffer, true);
    if (landing->witnesses.count > MOST_WITNESSES)
        diag_fix(unit_error(lowering->unit, call->begin,
                            "more than %d pointers lead to the buffer of this 'setjmp'",
                            MOST_WITNESSES),
                 "put the last of them in a variable");
    add_notes(lowering, call, landing, out);

    struct suspension *state = landing->state = arena_make(
        arena, struct suspension, .id = lowering->machine->states.count, .kind = SUSPEND_AWAIT,
        .begin = call->begin, .end = call->end, .pending = call->pending,
        .scope = scope_new(arena, call->scope, false), .callee_name = call_name(call));
    ADD(lowering->machine->states, state);
    lowering->machine->is_flat = false;
    lowering->machine->needs_closing = true;
    state->result = build_temporary(lowering, call, "landed", lowering->unit->int_type, NULL, out);
    struct node *node = build(lowering, N_SUSPEND, call, call_callee(call),
                              build_address(lowering, call, catcher->jumps), NULL);
    node->suspension = state;
    ADD(*out, node);
    return state->result;
}

struct node *setjmp_hold_generator(struct lowering *lowering, struct node *making) {
    const char *text =
        lowering->machine ? "caw__hold_generator($0, $.)" : "caw__hold_generator($0, NULL)";
    return build_text(lowering, making, text, making, NULL);
}

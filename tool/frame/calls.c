/* Decides how each await of an embedded callee is compiled.
 *
 * Most repeat their call: a resume jumps back to it, and a flag tells the callee to resume too. So
 * the await holds one call, and not a second for resuming. A body looks larger to the compiler than
 * the function that it was, and is no longer inlined as that would be. So we inline the smallest.
 */
#include "frame/frame.h"

#include "ir/builtins.h"

/* Weights, which count the nodes of a body. A larger callee is inlined only where it may be hot. */
enum { ALWAYS_INLINED = 24, INLINED_IF_HOT = 40, WEIGHT_OF_SUSPENSION = 8 };
/* An inlined object stays on the stack for as long as the caller runs, so its size counts too. */
enum { BYTES_OF_A_WEIGHT = 32 };

/* gcc refuses to inline most of these, and an `asm` may define a symbol. */
static bool holds_obstacle(const struct node *node) {
    if (node->kind == N_ASM || node->kind == N_COMPUTED_GOTO || node->kind == N_LABEL_ADDRESS ||
        node->kind == N_OPAQUE ||
        (node->kind == N_CALL && builtin_traits(node) & ~INSPECTS_OPERAND) ||
        (node->kind == N_FUNCTION &&
         (node->function->returns_twice || strstr(node->function->name, "vfork"))))
        return true;
    each_kid (kid, node)
        if (holds_obstacle(kid))
            return true;
    return false;
}

static unsigned weigh_object(const struct node *node) {
    const struct type *type = node->kind == N_DECLARATOR && node->symbol        ? node->symbol->type
                              : node->kind == N_LITERAL || node->kind == N_CALL ? node->type
                                                                                : NULL;
    if (type && type->is_variably_modified)
        return INLINED_IF_HOT;
    return type && type->size > 0 ? (unsigned)MIN(type->size / BYTES_OF_A_WEIGHT, INLINED_IF_HOT)
                                  : 0;
}

static unsigned weigh(const struct node *node) {
    bool is_free = node->kind == N_IMPLICIT || node->kind == N_PAREN || node->kind == N_CAST ||
                   node_is(node, IS_STATEMENT);
    unsigned weight =
        node->kind == N_SUSPEND ? WEIGHT_OF_SUSPENSION : !is_free + weigh_object(node);
    each_kid (kid, node)
        weight += weigh(kid);
    return weight;
}

/* On a resume, a zero has to do for each argument. */
static bool may_repeat(const struct function *caller, const struct suspension *state) {
    if (state->placement.linkage != LINK_EMBEDDED || state->kind != SUSPEND_AWAIT ||
        caller->catcher || state->callee->variable_arguments)
        return false;
    each (parameter, state->callee->parameters)
        if (parameter->storage->residence)
            return false;
    return true;
}

/* A pragma between the two, even one in a header, may give the caller another processor or other
 * rules of arithmetic. gcc would then refuse the copy, or compile it by the caller's rules. */
static bool may_inline(const struct unit *unit, const struct function *caller,
                       const struct function *callee) {
    milestone_list pragmas = unit->landmarks.pragmas;
    return caller->machine->can_be_inlined && callee->machine->can_be_inlined &&
           callee->item->order < caller->item->order &&
           list_search(pragmas, end, callee->item->begin + 1) ==
               list_search(pragmas, end, caller->item->end);
}

static void choose(const struct unit *unit, const struct function *caller, const struct node *node,
                   bool is_hot) {
    is_hot |= node->kind == N_FOR || node->kind == N_WHILE || node->kind == N_DO;
    if (node->kind == N_SUSPEND && may_repeat(caller, node->suspension)) {
        struct suspension *state = node->suspension;
        unsigned weight = state->callee->machine->weight;
        state->repeats_call = true;
        state->inlines_callee = may_inline(unit, caller, state->callee) &&
                                weight <= (is_hot ? INLINED_IF_HOT : ALWAYS_INLINED);
        caller->machine->weight += state->inlines_callee ? weight : 0;
    }
    each_kid (kid, node)
        choose(unit, caller, kid, is_hot);
}

void calls_choose(const struct unit *unit, const struct function *function) {
    struct machine *machine = function->machine;
    machine->can_be_inlined = !function->catcher && !function->pragmas.count &&
                              !attributes_find(&function->attributes, ROLE_BODY | ROLE_ENTRY) &&
                              !holds_obstacle(function->body);
    each (state, machine->states)
        machine->waits |= state->placement.linkage == LINK_WAIT;
    machine->weight = weigh(function->body);
    /* A small function is likely to be called from a loop. */
    choose(unit, function, function->body, machine->weight <= INLINED_IF_HOT);
}

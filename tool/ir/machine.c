#include "ir/machine.h"

/* A resume walks down through embedded frames, on the native stack. */
enum { DEEPEST_EMBEDDING = 64 };
/* The most bytes that a callee which is defined later may add to a frame on the native stack or in
 * a recursion, and to each level of a recursion that leads back through the callee itself. */
enum { LARGEST_DEFINED_BELOW = 8192, LARGEST_IN_CYCLE = 1024 };

static const struct {
    const char *struct_suffix;
    bool joins_chain;
} LINKAGES[] = {
    [LINK_NONE] = {NULL, false},       [LINK_EMBEDDED] = {"_co_frame", false},
    [LINK_WAIT] = {"_co_wait", false}, [LINK_PLACED] = {"_co", true},
    [LINK_CALLED] = {NULL, true},      [LINK_MADE] = {NULL, true},
};

static const char MAKE_VISIBLE[] =
    "define the callee in this file, or include its generated header";

static const struct {
    const char *reason, *advice;
} CAUSES[] = {
    [HEAP_POINTER_CALL] = {"it is called through a pointer", "call the coroutine by its name"},
    [HEAP_POINTER_USE] = {"it is used as a pointer", "call the coroutine by its name"},
    [HEAP_OTHER_FILE] = {"it is defined in another file", MAKE_VISIBLE},
    [HEAP_WEAK] = {"it is weak", "remove the attribute, so that no other file can replace it"},
    [HEAP_ALIAS] = {"it is an alias", "call the function that it stands for"},
    [HEAP_BARRIER] = {"the call is a barrier", "adopt the caller too, or keep the callee plain"},
    [HEAP_RECURSIVE] = {"it is recursive", "turn the recursion into a loop"},
    [HEAP_LATE_TYPES] = {"it is defined later, with a type or a macro that its frame needs",
                         "move those above the caller, or the callee itself"},
    [HEAP_LARGE_FOR_STACK] = {"it is defined later, and its frame is too large for the stack",
                              "define the callee above its caller, if the stack has room"},
    [HEAP_LARGE_FOR_RECURSION] =
        {"it is defined later, and too large for each level of a recursion",
         "turn the recursion into a loop"},
    [HEAP_LARGE_FOR_ARM] = {"its frame is too large to hold for a combinator",
                            "make that frame smaller"},
    [HEAP_DEFERRED] = {"the call is deferred", "await it, or put it in a caw_frame with caw_init"},
};

bool linkage_joins_chain(enum linkage linkage) {
    return LINKAGES[linkage].joins_chain;
}

const char *linkage_struct_suffix(enum linkage linkage) {
    return LINKAGES[linkage].struct_suffix;
}

const char *heap_reason(enum heap_cause cause) {
    return CAUSES[cause].reason;
}

const char *heap_advice(enum heap_cause cause) {
    return CAUSES[cause].advice;
}

bool function_may_be_replaced(const struct function *function) {
    return function->is_weak_elsewhere || attributes_find(&function->attributes, ROLE_REPLACEABLE);
}

bool frame_can_precede(const struct function *caller, const struct function *callee) {
    return callee->machine && callee->item->turn < caller->item->turn &&
           (callee->item->order < caller->item->order ||
            callee->machine->earliest <= caller->item->begin);
}

static bool lands_on_stack(const struct function *caller, const struct function *callee) {
    return caller->standing.may_be_on_stack ||
           g_hash_table_contains(caller->standing.stacked, callee);
}

static enum heap_cause cause_for_callee_below(const struct function *caller,
                                              const struct function *callee) {
    long long size = callee->machine->rough_size;
    if (!frame_can_precede(caller, callee))
        return HEAP_LATE_TYPES;
    if (size > LARGEST_IN_CYCLE && callee->standing.component == caller->standing.component)
        return HEAP_RECURSIVE;
    if (size <= LARGEST_DEFINED_BELOW)
        return HEAP_NOT_NEEDED;
    if (lands_on_stack(caller, callee))
        return HEAP_LARGE_FOR_STACK;
    return caller->standing.may_repeat ? HEAP_LARGE_FOR_RECURSION : HEAP_NOT_NEEDED;
}

struct placement placement_for_iteration(const struct function *caller,
                                         const struct function *callee) {
    unsigned order = caller->item->order;
    if (!callee)
        return (struct placement){LINK_MADE, HEAP_POINTER_CALL};
    if (function_may_be_replaced(callee))
        return (struct placement){LINK_MADE, HEAP_WEAK};
    if (!callee->item && callee->header_order && callee->header_order < order)
        return (struct placement){LINK_PLACED, HEAP_NOT_NEEDED};
    if (!callee->item)
        return (struct placement){LINK_MADE, callee->alias_of ? HEAP_ALIAS : HEAP_OTHER_FILE};
    if (callee->item->turn >= caller->item->turn)
        return (struct placement){LINK_MADE, HEAP_RECURSIVE};
    if (!callee->machine) /* it had an error */
        return (struct placement){LINK_PLACED, HEAP_NOT_NEEDED};
    enum heap_cause cause =
        callee->item->order > order ? cause_for_callee_below(caller, callee) : HEAP_NOT_NEEDED;
    return (struct placement){cause == HEAP_NOT_NEEDED ? LINK_EMBEDDED : LINK_MADE, cause};
}

struct placement placement_for_await(const struct function *caller, const struct function *callee) {
    if (callee && callee->wait_order && callee->wait_order < caller->item->order)
        return (struct placement){LINK_WAIT, HEAP_NOT_NEEDED};
    struct placement placement = placement_for_iteration(caller, callee);
    if (placement.linkage == LINK_MADE && callee && callee->item &&
        !function_may_be_replaced(callee))
        placement.linkage = LINK_CALLED;
    if (placement.linkage == LINK_EMBEDDED && callee && !callee->type->is_variadic &&
        callee->machine->embedding_depth >= DEEPEST_EMBEDDING)
        placement.linkage = LINK_PLACED;
    return placement;
}

struct placement placement_for_inline(const struct function *caller,
                                      const struct function *callee) {
    if (callee && callee->item && !function_may_be_replaced(callee))
        return (struct placement){LINK_EMBEDDED, HEAP_NOT_NEEDED};
    return caller ? placement_for_iteration(caller, callee)
                  : (struct placement){LINK_MADE, HEAP_DEFERRED};
}

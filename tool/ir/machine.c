#include "ir/machine.h"

/* A resume walks down through embedded frames, on the native stack. */
enum { DEEPEST_EMBEDDING = 64 };

static const struct {
    const char *struct_suffix;
    bool joins_chain;
} LINKAGES[] = {
    [LINK_NONE] = {NULL, false},       [LINK_EMBEDDED] = {"_co_frame", false},
    [LINK_WAIT] = {"_co_wait", false}, [LINK_PLACED] = {"_co", true},
    [LINK_CALLED] = {NULL, true},      [LINK_MADE] = {NULL, true},
};

static const char MAKE_VISIBLE[] =
    "define the callee earlier in this file, or include its generated header";

static const struct {
    const char *reason, *advice;
} CAUSES[] = {
    [HEAP_POINTER_CALL] = {"it is called through a pointer", "call the coroutine by its name"},
    [HEAP_POINTER_USE] = {"it is used as a pointer", "call the coroutine by its name"},
    [HEAP_OTHER_FILE] = {"it is defined in another file", MAKE_VISIBLE},
    [HEAP_WEAK] = {"it is weak", "remove the attribute, so that no other file can replace it"},
    [HEAP_RECURSIVE] = {"it is recursive", "turn the recursion into a loop"},
    [HEAP_DEFINED_LATER] = {"it is defined later in the file", MAKE_VISIBLE},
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

static bool may_be_replaced(const struct function *function) {
    return function->is_weak_elsewhere || attributes_find(&function->attributes, ROLE_REPLACEABLE);
}

struct placement placement_for_iteration(const struct function *caller,
                                         const struct function *callee) {
    unsigned order = caller->item->order;
    if (!callee)
        return (struct placement){LINK_MADE, HEAP_POINTER_CALL};
    if (may_be_replaced(callee))
        return (struct placement){LINK_MADE, HEAP_WEAK};
    if (!callee->item && callee->header_order && callee->header_order < order)
        return (struct placement){LINK_PLACED, HEAP_NOT_NEEDED};
    if (!callee->item)
        return (struct placement){LINK_MADE, HEAP_OTHER_FILE};
    if (callee == caller)
        return (struct placement){LINK_MADE, HEAP_RECURSIVE};
    if (callee->item->order > order)
        return (struct placement){LINK_MADE, HEAP_DEFINED_LATER};
    /* One that had an error has no machine. */
    return (struct placement){callee->machine ? LINK_EMBEDDED : LINK_PLACED, HEAP_NOT_NEEDED};
}

struct placement placement_for_await(const struct function *caller, const struct function *callee) {
    if (callee && callee->wait_order && callee->wait_order < caller->item->order)
        return (struct placement){LINK_WAIT, HEAP_NOT_NEEDED};
    struct placement placement = placement_for_iteration(caller, callee);
    if (placement.linkage == LINK_MADE && callee && callee->item && !may_be_replaced(callee))
        placement.linkage = LINK_CALLED;
    if (placement.linkage == LINK_EMBEDDED && callee && !callee->type->is_variadic &&
        callee->machine->embedding_depth >= DEEPEST_EMBEDDING)
        placement.linkage = LINK_PLACED;
    return placement;
}

struct placement placement_for_inline(const struct function *caller,
                                      const struct function *callee) {
    if (callee && callee->item && !may_be_replaced(callee))
        return (struct placement){LINK_EMBEDDED, HEAP_NOT_NEEDED};
    return caller ? placement_for_iteration(caller, callee)
                  : (struct placement){LINK_MADE, HEAP_DEFERRED};
}

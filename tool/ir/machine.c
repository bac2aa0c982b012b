#include "ir/machine.h"

/* A resume walks down through embedded frames, on the native stack. */
enum { DEEPEST_EMBEDDING = 64 };

static bool may_be_replaced(const struct function *function) {
    each (attribute, function->symbol_attributes)
        if (strstr(attribute, "((weak"))
            return true;
    return false;
}

struct placement placement_for_iteration(const struct function *caller,
                                         const struct function *callee) {
    unsigned order = caller->item->order;
    if (!callee)
        return (struct placement){LINK_MADE, "it is called through a pointer"};
    if (!callee->item && callee->header_order && callee->header_order < order)
        return (struct placement){LINK_PLACED, NULL};
    if (!callee->item)
        return (struct placement){LINK_MADE, "it is defined in another file"};
    if (may_be_replaced(callee))
        return (struct placement){LINK_MADE, "it is weak"};
    if (callee == caller)
        return (struct placement){LINK_MADE, "it is recursive"};
    if (callee->item->order > order)
        return (struct placement){LINK_MADE, "it is defined later in the file"};
    /* One that had an error has no machine. */
    return (struct placement){callee->machine ? LINK_EMBEDDED : LINK_PLACED, NULL};
}

struct placement placement_for_await(const struct function *caller, const struct function *callee) {
    if (callee && callee->wait_order && callee->wait_order < caller->item->order)
        return (struct placement){LINK_WAIT, NULL};
    struct placement placement = placement_for_iteration(caller, callee);
    if (placement.linkage == LINK_MADE && callee && callee->item && !may_be_replaced(callee))
        placement.linkage = LINK_CALLED;
    if (placement.linkage == LINK_EMBEDDED && callee &&
        callee->machine->embedding_depth >= DEEPEST_EMBEDDING)
        placement.linkage = LINK_PLACED;
    return placement;
}

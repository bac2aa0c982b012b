#include "ir/unit.h"

struct invocation *unit_invocation_at(const struct unit *unit, unsigned offset) {
    unsigned after = list_search(unit->invocations, begin, offset + 1);
    struct invocation *invocation = after ? unit->invocations.at[after - 1] : NULL;
    return invocation && offset < invocation->end ? invocation : NULL;
}

bool unit_is_adopted(const struct unit *unit) {
    return unit->seal.defined;
}

bool unit_is_skipped(const struct unit *unit, unsigned offset) {
    unsigned after = list_search(unit->skipped, begin, offset + 1);
    return after && offset < unit->skipped.at[after - 1]->end;
}

struct scope *scope_new(struct arena *arena, struct scope *parent, bool is_block) {
    struct scope *scope = arena_make(arena, struct scope, .parent = parent, .is_block = is_block);
    if (parent) {
        scope->depth = parent->depth + 1;
        list_add(arena, parent->children, scope);
    }
    return scope;
}

bool function_is_main(const struct function *function) {
    return g_str_equal(function->name, "main");
}

bool function_is_adopted_alias(const struct function *function) {
    return function->is_adopted && function->alias_of;
}

bool function_is_generator(const struct function *function) {
    return function->coro_kind && function->coro_kind->is_generator;
}

bool function_owns_exits(const struct function *function) {
    return function->coro_kind || function->has_defers;
}

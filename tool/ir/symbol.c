#include "ir/symbol.h"

#include "ir/unit.h"

struct symbol *symbol_new(struct arena *arena, const struct symbol *declaration) {
    struct symbol *symbol = memcpy(arena_alloc(arena, sizeof *symbol), declaration, sizeof *symbol);
    symbol->extent = arena_alloc(arena, sizeof *symbol->extent);
    symbol->usage = arena_alloc(arena, sizeof *symbol->usage);
    symbol->accesses = arena_alloc(arena, sizeof *symbol->accesses);
    symbol->storage = arena_alloc(arena, sizeof *symbol->storage);
    return symbol;
}

bool symbol_is_type(const struct symbol *symbol) {
    return symbol->kind != SYMBOL_VARIABLE && symbol->kind != SYMBOL_STATIC;
}

unsigned symbol_birth(const struct symbol *symbol) {
    return symbol->bounds.count ? list_last(symbol->bounds)->end + 1 : symbol->at;
}

bool symbol_meets_suspension(const struct symbol *symbol) {
    return symbol->kind == SYMBOL_VARIABLE && symbol->extent->scope &&
           symbol->extent->scope->suspends_until > symbol_birth(symbol);
}

bool symbol_holds_array(const struct symbol *symbol) {
    return g_strcmp0(symbol->cleanup_function, ARRAY_CLEANUP) == 0;
}

bool symbol_has_deferred_cleanup(const struct symbol *symbol) {
    return symbol->cleanup_function && symbol_meets_suspension(symbol);
}

bool symbol_is_aligned_at(const struct symbol *variable, unsigned offset) {
    each (alignment, variable->alignments)
        if (offset < alignment->end)
            return false;
    return variable->alignments.count && !variable->type->is_variably_modified;
}

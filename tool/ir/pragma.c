#include "ir/pragma.h"

#define ONLY(demand) (1U << (demand))

enum {
    PRIVATIZES = ONLY(DEMANDS_PRIVATE) | ONLY(DEMANDS_COPY_IN) | ONLY(DEMANDS_COPY_OUT),
    NEEDS_NAME = PRIVATIZES | ONLY(DEMANDS_NAME)
};

static unsigned demands_on(const struct pragma *pragma, const struct symbol *symbol) {
    unsigned demands = 0;
    each (reference, pragma->references)
        if (reference->symbol == symbol)
            demands |= ONLY(reference->demand);
    return demands;
}

/* Whether each mention in the region means a new variable, with no tie to the original. */
static bool is_always_private(const struct function *function, const struct pragma *region,
                              const struct symbol *symbol) {
    each_between (mention, function->mentions, region->begin, region->until) {
        bool is_private = mention->symbol != symbol;
        each_between (inner, function->pragmas, region->begin, mention->begin)
            is_private |= mention->begin < inner->until &&
                          (demands_on(inner, symbol) & PRIVATIZES) == ONLY(DEMANDS_PRIVATE);
        if (!is_private)
            return false;
    }
    return true;
}

/* A copy is exact if no pointer leads to the variable. It also is if the code in the region never
 * means the original by that name. */
enum passage pragma_passage(const struct function *function, const struct pragma *region,
                            const struct symbol *symbol) {
    unsigned own = demands_on(region, symbol), all = 0;
    each_pragma_in (inner, function, region)
        all |= demands_on(inner, symbol);
    if (!all || !symbol->storage->residence)
        return PASSES_AS_WRITTEN;
    if (all & ONLY(DEMANDS_ORIGINAL))
        return PASSES_NOT;
    if (!(all & NEEDS_NAME))
        return PASSES_IN_FRAME;
    const struct type *element = symbol->type;
    unsigned qualifiers = element->qualifiers;
    while (element->kind == TYPE_ARRAY)
        qualifiers |= (element = element->target)->qualifiers;
    bool is_const = qualifiers & QUALIFIER_CONST;
    if (is_const && element != symbol->type)
        return PASSES_NOT; /* C cannot initialise one array from another */
    if (own & PRIVATIZES)
        return own & ONLY(DEMANDS_COPY_OUT) ? PASSES_COPY_BACK : PASSES_COPY;
    if (!symbol->usage->escapes)
        return is_const ? PASSES_COPY : PASSES_COPY_BACK;
    bool is_untied =
        !(all & NEEDS_NAME & ~ONLY(DEMANDS_PRIVATE)) && is_always_private(function, region, symbol);
    return is_untied ? PASSES_COPY : PASSES_NOT;
}

bool pragma_is_parallel(const struct pragma *pragma) {
    return pragma->kind == PRAGMA_OPENMP || pragma->kind == PRAGMA_OPENACC;
}

bool pragma_is_obeyed(const struct unit *unit, const struct function *function,
                      const struct pragma *pragma) {
    bool is_obeyed = !pragma_is_parallel(pragma);
    each_pragma_in (inner, function, pragma) {
        if (inner->kind == PRAGMA_OPENMP)
            is_obeyed |= unit->obeys.openmp || (unit->obeys.simd && (inner->traits & IS_SIMD));
        is_obeyed |= inner->kind == PRAGMA_OPENACC && unit->obeys.openacc;
    }
    return is_obeyed;
}

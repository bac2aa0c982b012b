/* Pragmas that cannot keep their meaning. One that the compiler is not going to obey is let by. */
#include "check/check.h"

#include "base/token.h"
#include "ir/pragma.h"

static const char *family(const struct pragma *pragma) {
    return pragma->kind == PRAGMA_OPENACC ? "OpenACC" : "OpenMP";
}

static void refuse_obstacle(struct unit *unit, const struct pragma *region) {
    bool is_defer = region->obstacle->kind == N_DEFER;
    struct diagnostic *error = unit_error(unit, region->obstacle->begin, "an %s region cannot %s",
                                          family(region), is_defer ? "hold a 'defer'" : "suspend");
    diag_note(error, unit->source, region->begin, "the region starts here");
    diag_fix(error, is_defer ? "move the block into a plain function, and call that"
                             : "suspend before or after the region");
}

/* The plan keeps track of the order of directives alone. */
static void check_restoring(struct unit *unit, const struct function *function,
                            const struct pragma *pragma) {
    bool is_operator = token_at(unit->source, pragma->begin)->begin == pragma->begin;
    if (pragma->restored && is_operator && function->body->hoists)
        diag_fix(unit_error(unit, pragma->begin,
                            "a macro is restored by '_Pragma' in a function that is rearranged"),
                 "write '#pragma pop_macro' on a line of its own");
}

void check_pragmas(struct unit *unit, const struct function *function) {
    each (pragma, function->pragmas) {
        check_restoring(unit, function, pragma);
        if (!pragma_is_obeyed(unit, function, pragma))
            continue;
        if (pragma->obstacle && !pragma->outer)
            refuse_obstacle(unit, pragma);
        if (pragma->is_misplaced)
            diag_fix(unit_error(unit, pragma->begin,
                                "this pragma stands inside a statement that may be rearranged"),
                     "move it in front of the statement");
    }
}

static const struct symbol *first_unreachable(const struct function *function,
                                              const struct pragma *region) {
    each_pragma_in (inner, function, region)
        each (reference, inner->references)
            if (pragma_passage(function, region, reference->symbol) == PASSES_NOT)
                return reference->symbol;
    return NULL;
}

void check_pragma_variables(struct unit *unit, const struct function *function) {
    each (pragma, function->pragmas) {
        const struct symbol *symbol = pragma->outer || !pragma_is_obeyed(unit, function, pragma)
                                          ? NULL
                                          : first_unreachable(function, pragma);
        if (!symbol)
            continue;
        struct diagnostic *error =
            unit_error(unit, pragma->begin,
                       "this pragma needs '%s' as a local variable, but that lives in the frame",
                       symbol->name);
        diag_note(error, unit->source, symbol->at, "it is declared here");
        diag_fix(error, "use a variable of a block that does not suspend, or move the pragma and "
                        "its code into a plain function");
    }
}

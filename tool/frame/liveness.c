/* Decides how each variable gets across the suspensions after which it is needed: by being saved
 * and restored, or by living in the frame if ir/rewrites.c gives a reason why it must. */
#include "frame/frame.h"

#include "frame/trail.h"
#include "ir/rewrites.h"

/* A variable that would be copied in more places than this lives in the frame instead, or else the
 * output could be quadratic. */
enum { MOST_COPIES = 8 };
/* With more pairs of a state and a variable than this, even listing the saves would take too long.
 * Each then counts as a copy. */
enum { MOST_PAIRS = 1 << 20 };

struct needs {
    LIST(struct suspension) states;
    bool has_start, is_out_of_sight;
};

static void add_need(struct arena *arena, struct needs *needs, struct storage *storage,
                     struct suspension *state, unsigned used_at) {
    list_add(arena, needs->states, state);
    needs->has_start |= !state->id;
    const struct suspension *first = storage->crosses;
    if (!first || !first->id || (state->id && state->id < first->id)) {
        storage->crosses = state;
        storage->used_at = state->id ? used_at : 0;
    }
}

static struct needs find_needs(struct arena *arena, const struct function *function,
                               const struct symbol *symbol, const struct trail *trail) {
    struct storage *storage = (struct storage *)symbol->storage;
    struct needs needs = {0};
    each (crossing, trail->crossings) {
        /* With no goto, only entering its block anew leads on from there, which ends its value. */
        bool is_above = trail_is_above(crossing->state, symbol);
        if (is_above && !rewrites_may_be_unnamed(function, symbol))
            continue;
        needs.is_out_of_sight |= is_above;
        add_need(arena, &needs, storage, crossing->state, crossing->use->at);
    }
    /* An unstarted coroutine has to find the calls that it owns, even if its body never does. */
    if (symbol->is_parameter && type_is_coroutine(symbol->type) && !needs.has_start)
        add_need(arena, &needs, storage, function->machine->states.at[0], 0);
    return needs;
}

static enum residence residence_of(const struct symbol *symbol, const struct needs *needs) {
    enum residence reason = rewrites_residence(symbol);
    bool is_needed =
        reason == RESIDES_ESCAPING ? symbol_meets_suspension(symbol) : needs->states.count > 0;
    if (!is_needed && !symbol->is_parameter)
        return RESIDES_NOT;
    return !reason && needs->is_out_of_sight ? RESIDES_HIDDEN : reason;
}

static bool may_reside_by_choice(const struct function *function, const struct symbol *symbol) {
    return !symbol->usage->has_fixed_mention && !symbol->has_attributes && !symbol->register_name &&
           !function->pragmas.count;
}

static void place(struct arena *arena, const struct function *function, struct symbol *symbol) {
    const struct machine *machine = function->machine;
    struct storage *storage = (struct storage *)symbol->storage;
    bool is_vast = (guint64)machine->states.count * function->symbols.count > MOST_PAIRS;
    unsigned most = (is_vast && may_reside_by_choice(function, symbol)) || symbol->usage->escapes
                        ? MOST_COPIES
                        : G_MAXUINT;
    struct trail trail = trail_follow(arena, machine, symbol, most);
    struct needs needs = find_needs(arena, function, symbol, &trail);
    storage->residence = residence_of(symbol, &needs);
    if (symbol->usage->escapes)
        return;
    if (!storage->residence && trail.crossings.count > most)
        storage->residence =
            rewrites_residence(symbol) ? rewrites_residence(symbol) : RESIDES_OFTEN;
    storage->is_saved = needs.states.count && !storage->residence;
    if (!storage->is_saved)
        return;
    storage->needs_zero = trail.may_be_blank;
    /* Being needed from the start gives it a field that nothing shares. */
    storage->is_stored_once = symbol->is_parameter && !symbol->usage->is_modified &&
                              needs.has_start && needs.states.count > 1;
    each (state, needs.states)
        list_add(arena, state->saved, symbol);
}

static void count_copies(GHashTable *copies, symbol_list variables) {
    each (variable, variables)
        g_hash_table_insert(
            copies, variable,
            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(copies, variable)) + 1));
}

/* Gives whether there were any. */
static bool settle_often_copied(const struct function *function) {
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    bool found = false;
    each (state, function->machine->states) {
        count_copies(copies, state->own);
        for (const struct bundle *bundle = state->bundle; bundle && bundle->host == state;
             bundle = bundle->outer)
            count_copies(copies, bundle->variables);
    }
    each (symbol, function->symbols)
        if (GPOINTER_TO_UINT(g_hash_table_lookup(copies, symbol)) > MOST_COPIES &&
            may_reside_by_choice(function, symbol)) {
            struct storage *storage = (struct storage *)symbol->storage;
            storage->residence = RESIDES_OFTEN;
            storage->is_saved = storage->is_stored_once = storage->needs_zero = false;
            found = true;
        }
    each (state, function->machine->states) {
        unsigned kept = 0;
        each (symbol, state->saved)
            if (symbol->storage->is_saved)
                state->saved.at[kept++] = symbol;
        state->saved.count = kept;
    }
    return found;
}

void liveness_find(struct unit *unit, struct function *function) {
    each (symbol, function->symbols)
        if (symbol->kind == SYMBOL_VARIABLE && symbol->extent->scope && !symbol->is_constexpr)
            place(unit->arena, function, symbol);
    do
        bundles_find(unit->arena, function);
    while (settle_often_copied(function));
    if (function->catcher)
        buffers_follow(unit, function);
}

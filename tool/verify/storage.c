/* The frame is touched in five ways, and each is checked.
 *
 *   - A variable that lives there is read and written anywhere in its scope.
 *   - A saved variable is stored before a suspension, and loaded after it.
 *   - f_co_prepare stores the parameters that state 0 saves.
 *   - f_co_step may load a parameter that is stored once, in whichever state the body stopped.
 *   - A callee works in its own frame during a suspension.
 *
 * Fields are apart if their groups all lie on one path from the root of the layout. So the fields
 * that are in use at some place come down to the deepest of their groups. */
#include "verify/verify.h"

#include "frame/trail.h"
#include "ir/rewrites.h"

struct check {
    struct unit *unit;
    const struct function *function;
    GHashTable *variables; /* a symbol_list for each scope */
    GHashTable *states;    /* by their own scope */
    GHashTable *saves;     /* by variable, a set of states */
};

static bool encloses(const struct group *outer, const struct group *inner) {
    while (inner && inner != outer)
        inner = inner->parent;
    return inner == outer;
}

static void occupy(const struct check *check, const struct group **deepest,
                   const struct field *field, unsigned at) {
    if (!field)
        verify_fail(check->unit, at, "a value that is needed here would have no field");
    else if (encloses(*deepest, field->group))
        *deepest = field->group;
    else if (!encloses(field->group, *deepest))
        verify_fail(check->unit, at, "'%s' would share storage with a value that is needed here",
                    field->name);
}

static void check_state(const struct check *check, const struct suspension *state,
                        const struct group *deepest) {
    if (linkage_struct_suffix(state->placement.linkage))
        occupy(check, &deepest, state->callee_frame, state->begin);
    each (symbol, state->saved)
        occupy(check, &deepest, symbol->field, state->begin);
}

/* A pointer to it may be held across any suspension that follows in its scope. */
static void check_pointed_at(const struct check *check, const struct symbol *variable,
                             const struct suspension *last) {
    bool is_never_made = variable->is_literal && !variable->accesses->declared;
    if (variable->usage->escapes && !variable->storage->residence && last && !is_never_made &&
        !trail_is_above(last, variable))
        verify_fail(check->unit, last->begin,
                    "'%s' would be on the native stack, though its address is taken",
                    variable->name);
}

static const struct suspension *later_of(const struct suspension *a, const struct suspension *b) {
    return !a || (b && b->point->index > a->point->index) ? b : a;
}

/* Gives the last suspension in the scope. */
static const struct suspension *check_scope(const struct check *check, const struct scope *scope,
                                            const struct group *deepest) {
    const symbol_list *found = g_hash_table_lookup(check->variables, scope);
    symbol_list variables = found ? *found : (symbol_list){0};
    each (variable, variables)
        if (variable->storage->residence || variable->storage->is_stored_once)
            occupy(check, &deepest, variable->field, variable->at);
    const struct suspension *last = g_hash_table_lookup(check->states, scope);
    if (last)
        check_state(check, last, deepest);
    each (child, scope->children)
        last = later_of(last, check_scope(check, child, deepest));
    each (variable, variables)
        check_pointed_at(check, variable, last);
    return last;
}

static bool is_saved_at(const struct check *check, const struct symbol *variable,
                        const struct suspension *state) {
    GHashTable *states = g_hash_table_lookup(check->saves, variable);
    return states && g_hash_table_contains(states, state);
}

static void check_local(const struct check *check, const struct symbol *variable) {
    const struct function *function = check->function;
    const struct suspension *start = function->machine->states.at[0];
    struct trail trail = trail_follow(check->unit->arena, function->machine, variable, G_MAXUINT);
    each (crossing, trail.crossings) {
        bool has_value = !trail_is_above(crossing->state, variable) ||
                         rewrites_may_be_unnamed(function, variable);
        if (has_value && !is_saved_at(check, variable, crossing->state))
            verify_fail(check->unit, crossing->state->begin,
                        "'%s' is needed after this suspension, and would not be saved",
                        variable->name);
    }
    if (variable->storage->is_stored_once &&
        (variable->usage->is_modified || !is_saved_at(check, variable, start)))
        verify_fail(check->unit, variable->at, "'%s' would be loaded with a stale value",
                    variable->name);
}

/* What a state copies by itself and through its bundles has to be just what it saves. */
static void check_bundles(const struct check *check, const struct suspension *state) {
    g_autoptr(GHashTable) copied = g_hash_table_new(NULL, NULL);
    bool is_sound = true;
    each (variable, state->own)
        is_sound &= is_saved_at(check, variable, state) && g_hash_table_add(copied, variable);
    for (const struct bundle *bundle = state->bundle; bundle; bundle = bundle->outer)
        each (variable, bundle->variables)
            is_sound &= is_saved_at(check, variable, state) &&
                        is_saved_at(check, variable, bundle->host) &&
                        g_hash_table_add(copied, variable);
    if (!is_sound || g_hash_table_size(copied) != state->saved.count)
        verify_fail(check->unit, state->begin, "this suspension would not copy what it saves");
}

static void index_states(const struct check *check) {
    each (state, check->function->machine->states) {
        g_hash_table_insert(check->states, state->scope, state);
        each (symbol, state->saved) {
            if (!g_hash_table_contains(check->saves, symbol))
                g_hash_table_insert(check->saves, symbol, g_hash_table_new(NULL, NULL));
            g_hash_table_add(g_hash_table_lookup(check->saves, symbol), state);
        }
    }
}

void verify_storage(struct unit *unit, const struct function *coroutine) {
    g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) states = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) saves =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    const struct check check = {unit, coroutine, variables, states, saves};
    index_states(&check);
    each (symbol, coroutine->symbols) {
        struct scope *scope = symbol->extent->scope;
        if (symbol->kind != SYMBOL_VARIABLE || !scope || symbol->is_constexpr)
            continue;
        if (!g_hash_table_contains(variables, scope))
            g_hash_table_insert(variables, scope, arena_alloc(unit->arena, sizeof(symbol_list)));
        symbol_list *same_scope = g_hash_table_lookup(variables, scope);
        list_add(unit->arena, *same_scope, symbol);
        if (!symbol->storage->residence)
            check_local(&check, symbol);
    }
    check_scope(&check, coroutine->scope, coroutine->machine->layout);
    each (state, coroutine->machine->states)
        if (state->bundle)
            check_bundles(&check, state);
}

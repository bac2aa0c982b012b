/* Finds the saves and loads that states can share. Each state's variables are put in one order, the
 * most often saved first. States whose lists start alike share a bundle for that start, so the
 * bundles form a tree, and no state saves a variable that it does not need. */
#include "frame/frame.h"

#include "ir/landings.h"

/* A bundle costs each of its states a jump and a test, so it has to spare this many copies. */
enum { LEAST_SPARED = 2 };

struct ranked {
    struct symbol *variable;
    unsigned saves, number;
};

struct sharer {
    struct suspension *state;
    LIST(struct ranked) variables;
};

static int compare_variables(const struct ranked *a, const struct ranked *b) {
    return a->saves != b->saves ? ORDER(b->saves, a->saves) : ORDER(a->number, b->number);
}

static int compare_ranked(const void *left, const void *right) {
    return compare_variables(*(struct ranked *const *)left, *(struct ranked *const *)right);
}

static bool agree_at(const struct sharer *a, const struct sharer *b, unsigned index) {
    return index < MIN(a->variables.count, b->variables.count) &&
           a->variables.at[index] == b->variables.at[index];
}

static int compare_sharers(const void *left, const void *right) {
    const struct sharer *a = *(struct sharer *const *)left, *b = *(struct sharer *const *)right;
    unsigned index = 0;
    while (agree_at(a, b, index))
        index++;
    if (index < MIN(a->variables.count, b->variables.count))
        return compare_variables(a->variables.at[index], b->variables.at[index]);
    return a->variables.count != b->variables.count ? ORDER(a->variables.count, b->variables.count)
                                                    : ORDER(a->state->id, b->state->id);
}

static struct bundle *add_bundle(struct arena *arena, struct machine *machine, struct bundle *outer,
                                 struct sharer **sharers, unsigned count, struct range variables) {
    struct bundle *bundle = arena_make(arena, struct bundle, .id = ++machine->bundle_count,
                                       .outer = outer, .host = sharers[0]->state);
    list_add(arena, outer->inner, bundle);
    for (unsigned i = variables.begin; i < variables.end; i++)
        list_add(arena, bundle->variables, sharers[0]->variables.at[i]->variable);
    for (unsigned i = 1; i < count; i++)
        if (sharers[i]->state->id < bundle->host->id)
            bundle->host = sharers[i]->state;
    bundle->state_count = count;
    return bundle;
}

/* The sharers agree on their variables up to `agreed.end`. Those before `agreed.begin` are in
 * `outer` or further out. */
static void share(struct arena *arena, struct machine *machine, struct bundle *outer,
                  struct sharer **sharers, unsigned count, struct range agreed) {
    for (unsigned first = 0, end = 1; first < count; first = end++) {
        while (end < count && agree_at(sharers[first], sharers[end], agreed.end))
            end++;
        if (end - first == 1) {
            struct suspension *state = sharers[first]->state;
            state->bundle = outer;
            list_add(arena, outer->states, state);
            for (unsigned i = agreed.begin; i < sharers[first]->variables.count; i++)
                list_add(arena, state->own, sharers[first]->variables.at[i]->variable);
            continue;
        }
        struct range common = agreed;
        while (agree_at(sharers[first], sharers[end - 1], common.end))
            common.end++;
        struct bundle *bundle = outer;
        if ((end - first - 1) * (common.end - common.begin) >= LEAST_SPARED) {
            bundle = add_bundle(arena, machine, outer, sharers + first, end - first, common);
            common.begin = common.end;
        }
        share(arena, machine, bundle, sharers + first, end - first, common);
    }
}

void bundles_find(struct arena *arena, const struct function *function) {
    struct machine *machine = function->machine;
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    LIST(struct sharer) sharers = {0};
    each (variable, function->symbols)
        if (variable->storage->is_saved)
            g_hash_table_insert(
                ranks, variable,
                arena_make(arena, struct ranked, variable, .number = g_hash_table_size(ranks)));
    each (state, machine->states) {
        state->own.count = 0;
        if (!state->id || landing_of(function, state))
            continue;
        struct sharer *sharer = arena_make(arena, struct sharer, .state = state);
        list_add(arena, sharers, sharer);
        each (variable, state->saved) {
            /* A bundle loads before the callee is resumed, which would spoil a named register. */
            list_add(arena, sharer->variables,
                     variable->register_name ? arena_make(arena, struct ranked, variable,
                                                          .number = G_MAXUINT - state->id)
                                             : g_hash_table_lookup(ranks, variable));
            list_last(sharer->variables)->saves++;
        }
    }
    each (sharer, sharers)
        list_sort(sharer->variables, compare_ranked);
    list_sort(sharers, compare_sharers);
    machine->bundle_count = 0;
    machine->dispatch = arena_alloc(arena, sizeof(struct bundle));
    /* A catcher goes on to drive its callee once it has saved, so no other state can jump there. */
    for (unsigned i = 0, step = function->catcher ? 1 : sharers.count; i < sharers.count; i += step)
        share(arena, machine, machine->dispatch, sharers.at + i, step, (struct range){0, 0});
}

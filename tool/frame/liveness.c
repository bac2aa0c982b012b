/* Each variable is followed backwards from its reads, so the work is the sum of the live ranges. */
#include "frame/frame.h"

#include "ir/scopes.h"

/* In a function with very many states, copying each variable at each would make the output
 * quadratic. */
enum { MANY_STATES = 128, MOST_SAVES = 8 };

struct trail {
    LIST(struct suspension) crossed;
    bool may_be_blank, is_out_of_sight;
};

static void cross(struct arena *arena, struct trail *trail, struct symbol *symbol,
                  struct suspension *state, const struct point *use) {
    if (!scope_holds(symbol->scope, state->scope))
        return;
    list_add(arena, trail->crossed, state);
    trail->is_out_of_sight |= symbol->declared && symbol->declared->index > state->point->index;
    if (!symbol->crosses || !symbol->crosses->id ||
        (state->id && state->id < symbol->crosses->id)) {
        symbol->crosses = state;
        symbol->used_at = state->id ? use->at : 0;
    }
}

/* Passes over straight-line code in one step: to the last write in it, or else to its start. */
static struct point *skip_back(const struct machine *machine, const struct symbol *symbol,
                               struct point *point) {
    unsigned after = list_search(symbol->writes, index, point->index + 1);
    bool is_written = after && symbol->writes.at[after - 1]->index >= point->run_start;
    return is_written ? symbol->writes.at[after - 1] : machine->points.at[point->run_start];
}

static void find_runs(struct arena *arena, const struct machine *machine) {
    each (point, machine->points) {
        const struct point *before = point->before.count == 1 ? point->before.at[0] : NULL;
        bool goes_on = before && before->index + 1 == point->index && !point->suspension;
        point->run_start = goes_on ? before->run_start : point->index;
        if (point->written)
            list_add(arena, point->written->writes, point);
    }
}

static struct trail follow(struct arena *arena, const struct machine *machine,
                           struct symbol *symbol, unsigned most, GPtrArray *stack) {
    struct trail trail = {0};
    each (use, symbol->uses) {
        g_ptr_array_set_size(stack, 0);
        g_ptr_array_add(stack, use);
        while (stack->len && trail.crossed.count <= most) {
            const struct point *point = g_ptr_array_steal_index(stack, stack->len - 1);
            each (previous, point->before) {
                struct point *before = skip_back(machine, symbol, previous);
                if (before->mark == symbol)
                    continue;
                before->mark = symbol;
                if (before->suspension)
                    cross(arena, &trail, symbol, before->suspension, use);
                if (before->written != symbol)
                    g_ptr_array_add(stack, before);
                else
                    trail.may_be_blank |= before->is_blank_declaration;
            }
        }
    }
    return trail;
}

static enum residence residence_of(const struct symbol *symbol, const struct trail *trail,
                                   unsigned most) {
    if (symbol->escapes)
        return symbol->is_parameter || symbol_meets_suspension(symbol) ? RESIDES_ESCAPING
                                                                       : RESIDES_NOT;
    if (!trail->crossed.count)
        return RESIDES_NOT;
    if (symbol->is_shadowed || trail->is_out_of_sight)
        return RESIDES_HIDDEN;
    if (!symbol_can_be_saved(symbol))
        return RESIDES_AGGREGATE;
    return trail->crossed.count > most ? RESIDES_OFTEN : RESIDES_NOT;
}

/* An unstarted coroutine has to find the calls that it owns, even if its body never reads them. */
static void keep_handle(struct arena *arena, struct trail *trail, struct symbol *parameter,
                        struct suspension *start) {
    each (state, trail->crossed)
        if (state == start)
            return;
    list_add(arena, trail->crossed, start);
    if (!parameter->crosses)
        parameter->crosses = start;
}

static void place(struct arena *arena, const struct machine *machine, struct symbol *symbol,
                  GPtrArray *stack) {
    bool may_reside_often = machine->states.count > MANY_STATES && !symbol->has_fixed_mention;
    unsigned most = may_reside_often ? MOST_SAVES : G_MAXUINT;
    struct trail trail = follow(arena, machine, symbol, symbol->escapes ? MOST_SAVES : most, stack);
    if (symbol->is_parameter && type_is_coroutine(symbol->type))
        keep_handle(arena, &trail, symbol, machine->states.at[0]);
    symbol->residence = residence_of(symbol, &trail, most);
    if (symbol->is_parameter && !symbol->residence && !symbol_can_be_saved(symbol))
        symbol->residence = RESIDES_AGGREGATE;
    if (symbol->escapes)
        return;
    symbol->is_saved = trail.crossed.count && !symbol->residence;
    symbol->needs_zero |= symbol->is_saved && trail.may_be_blank;
    symbol->is_redeclared |= symbol->is_saved && (symbol->needs_zero || symbol->type->qualifiers);
    each (state, trail.crossed) {
        if (symbol->is_saved)
            list_add(arena, state->saved, symbol);
        else
            list_add(arena, state->resident, symbol);
    }
}

void liveness_find(struct unit *unit, struct function *function) {
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    scopes_number(function->scope);
    find_runs(unit->arena, function->machine);
    each (symbol, function->symbols)
        if (symbol->kind == SYMBOL_VARIABLE && symbol->scope && !symbol->is_constexpr)
            place(unit->arena, function->machine, symbol, stack);
}

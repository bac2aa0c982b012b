#include "frame/trail.h"

#include "ir/scopes.h"

/* Passes over straight-line code in one step: to the last write in it, or else to its start. */
static struct point *skip_back(const struct machine *machine, const struct accesses *accesses,
                               const struct point *point) {
    unsigned after = list_search(accesses->writes, index, point->index + 1);
    bool is_written = after && accesses->writes.at[after - 1]->index >= point->run_start;
    return is_written ? accesses->writes.at[after - 1] : machine->points.at[point->run_start];
}

struct trail trail_follow(struct arena *arena, const struct machine *machine,
                          const struct symbol *variable, unsigned most) {
    struct trail trail = {0};
    const void *mark = arena_alloc(arena, 1);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    each (use, variable->accesses->uses) {
        g_ptr_array_add(stack, use);
        while (stack->len && trail.crossings.count <= most) {
            const struct point *point = g_ptr_array_steal_index(stack, stack->len - 1);
            each (previous, point->before) {
                struct point *before = skip_back(machine, variable->accesses, previous);
                if (before->mark == mark)
                    continue;
                before->mark = mark;
                struct suspension *state = before->suspension;
                if (state && scope_holds(variable->extent->scope, state->scope))
                    list_add(arena, trail.crossings,
                             arena_make(arena, struct crossing, state, use));
                if (before->written != variable)
                    g_ptr_array_add(stack, before);
                else
                    trail.may_be_blank |= before->is_blank_declaration;
            }
        }
    }
    return trail;
}

bool trail_is_above(const struct suspension *state, const struct symbol *variable) {
    const struct point *declared = variable->accesses->declared;
    return declared && state->point->index < declared->index;
}

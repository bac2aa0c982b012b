/* A resume fills the buffer of each setjmp again, so it must know that the buffer is still there.
 *
 * The runtime sees whether a pointer that led to it has changed. This finds the suspensions at
 * which it is gone although none has, and refuses those at which there is no telling. */
#include "frame/frame.h"

#include "frame/releases.h"
#include "frame/trail.h"
#include "ir/builtins.h"
#include "ir/landings.h"
#include "ir/scopes.h"

/* What a point does with one witness. A walk stops at the kinds that it is given. */
enum { READS = 1, WRITES = 2, RELEASES = 4 };

struct search {
    struct unit *unit;
    const struct function *function;
    struct landing *landing;
    const struct node *witness;
    unsigned char *effects; /* by point */
};

/* By point: whether a path from `from` gets there. None goes on past the setjmp, which starts
 * afresh, or past a point with one of the effects. */
static bool *reach(const struct search *search, const struct point *from, unsigned stops) {
    bool *reached = g_new0(bool, search->function->machine->points.count);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_ptr_array_add(stack, (void *)from);
    while (stack->len) {
        const struct point *point = g_ptr_array_steal_index(stack, stack->len - 1);
        each (next, point->after) {
            if (!reached[next->index] && next != search->landing->state->point &&
                !(search->effects[next->index] & stops))
                g_ptr_array_add(stack, next);
            reached[next->index] = true;
        }
    }
    return reached;
}

static bool is_real(const struct search *search, const struct suspension *state) {
    return state->id && !landing_of(search->function, state);
}

static bool has_ended(const struct search *search, const struct suspension *state) {
    each (ending, search->landing->endings)
        if (ending == state)
            return true;
    return false;
}

static void end_at(const struct search *search, struct suspension *state) {
    if (!has_ended(search, state))
        list_add(search->unit->arena, search->landing->endings, state);
}

/* The storage of a variable is another's once its block has ended. */
static void end_outside_scopes(const struct search *search, const struct node *node) {
    if (node_is_unevaluated(node) || node->kind == N_STATEMENT_EXPRESSION)
        return;
    each_kid (kid, node)
        end_outside_scopes(search, kid);
    if (node->kind != N_VARIABLE || node->type->kind == TYPE_INTEGER || node->symbol->is_temporary)
        return;
    each (state, search->function->machine->states)
        if (is_real(search, state) &&
            (!scope_holds(node->symbol->extent->scope, state->scope) ||
             (node->type->kind == TYPE_POINTER && trail_is_above(state, node->symbol))))
            end_at(search, state);
}

/* A callee that gets the pointer's address, as png_destroy_read_struct does, is to clear it. */
static unsigned effect_of(const struct node *deed, const struct node *witness) {
    if (deed->kind == N_IMPLICIT || deed->kind == N_ASSIGN)
        return !releases_same_place(KID(deed, 0), witness) ? 0
               : deed->kind == N_ASSIGN                    ? WRITES
                                                           : READS;
    each_kid (kid, deed)
        if (releases_uncast(kid)->kind == N_ADDRESS &&
            releases_same_place(KID(releases_uncast(kid), 0), witness))
            return releases_by_name(deed) ? READS | WRITES : WRITES;
    return releases_fate(deed, witness) >= FATE_RELEASED ? RELEASES : 0;
}

static void find_effects(const struct search *search) {
    const struct node *variable = node_bare(search->witness);
    each (point, search->function->machine->points)
        search->effects[point->index] =
            variable->kind == N_VARIABLE && point->written == variable->symbol ? WRITES : 0;
    each (deed, search->function->catcher->deeds)
        search->effects[deed->point->index] |= effect_of(deed->node, search->witness);
}

static bool is_read_after(const struct search *search, const struct suspension *state) {
    g_autofree bool *reached = reach(search, state->point, WRITES);
    each (point, search->function->machine->points)
        if (reached[point->index] && search->effects[point->index] & READS)
            return true;
    return false;
}

static void refuse_doubt(const struct search *search, const struct node *call,
                         const struct suspension *state) {
    struct unit *unit = search->unit;
    struct diagnostic *error = unit_error(
        unit, call->begin, "'%s' may free the buffer of a 'setjmp' that is still in force",
        call_name(call));
    diag_note(error, unit->source, state->begin, "a resume from here has to fill the buffer again");
    diag_fix(
        error,
        call->kind == N_SUSPEND && call->suspension == state
            ? "free it in this function, or pass a copy of the pointer and set the original to "
              "NULL first"
            : "set the pointer to NULL once the buffer is gone or no longer needed, or use it "
              "again after the suspension, as in '(void)pointer;'");
}

/* Gives false once it has refused. */
static bool follow_call(const struct search *search, const struct deed *call, const bool *intact) {
    enum fate fate = releases_fate(call->node, search->witness);
    bool is_local = node_bare(search->witness)->kind == N_VARIABLE;
    if (fate == FATE_KEPT || (fate == FATE_UNKNOWN && !is_local))
        return true;
    g_autofree bool *reached =
        reach(search, call->point, fate == FATE_FREED ? WRITES : WRITES | READS);
    each (state, search->function->machine->states) {
        bool is_own = call->node->kind == N_SUSPEND && call->node->suspension == state;
        if (!is_real(search, state) || !reached[state->point->index] || has_ended(search, state) ||
            (fate == FATE_UNKNOWN && is_own) ||
            (fate != FATE_FREED && is_read_after(search, state)))
            continue;
        if (fate == FATE_UNKNOWN || is_own || intact[state->point->index]) {
            refuse_doubt(search, call->node, state);
            return false;
        }
        end_at(search, state);
    }
    return true;
}

static void follow_witness(const struct search *search) {
    const struct point *start = search->landing->state->point;
    find_effects(search);
    g_autofree bool *unchanged = reach(search, start, WRITES);
    g_autofree bool *intact = reach(search, start, WRITES | RELEASES);
    each (deed, search->function->catcher->deeds)
        if (unchanged[deed->point->index] && !follow_call(search, deed, intact))
            return;
}

static const struct suspension *suspension_among(const struct search *search, const bool *reached,
                                                 const struct point *leading_to) {
    each (state, search->function->machine->states) {
        if (!is_real(search, state) || !reached[state->point->index])
            continue;
        g_autofree bool *onwards = reach(search, state->point, 0);
        if (!leading_to || onwards[leading_to->index])
            return state;
    }
    return NULL;
}

static const struct node *object_of(const struct node *pointer) {
    pointer = releases_uncast(pointer);
    return pointer->kind == N_ADDRESS ? KID(pointer, 0) : pointer;
}

static bool holds_buffer(const struct node *place, const struct node *buffer) {
    for (buffer = object_of(buffer); !releases_same_place(place, buffer);
         buffer = releases_uncast(KID(buffer, 0))) {
        if (buffer->kind != N_MEMBER)
            return false;
        if (buffer->is_arrow)
            return releases_same_place(place->kind == N_DEREFERENCE ? KID(place, 0) : place,
                                       KID(buffer, 0));
    }
    return true;
}

static bool copies_memory(const struct node *deed) {
    return deed->kind == N_CALL && deed->kids.count > 2 &&
           (strstr(call_name(deed), "memcpy") || strstr(call_name(deed), "memmove"));
}

static bool copies_over(const struct node *deed, const struct node *buffer) {
    if (deed->kind == N_ASSIGN)
        return deed->type->kind == TYPE_RECORD &&
               releases_uncast(KID(deed, 1))->kind != N_LITERAL &&
               holds_buffer(releases_uncast(KID(deed, 0)), buffer);
    return copies_memory(deed) && holds_buffer(object_of(KID(deed, 1)), buffer);
}

static bool jumps_to_copy(const struct search *search, const struct node *deed) {
    if (deed->kind != N_CALL || !(builtin_traits(deed) & JUMPS) || deed->kids.count < 2)
        return false;
    each (copy, search->function->catcher->deeds)
        if (copies_memory(copy->node) && copies_over(copy->node, KID(deed, 1)) &&
            holds_buffer(object_of(KID(copy->node, 2)), search->landing->buffer))
            return true;
    return false;
}

static void refuse_copies(const struct search *search, const bool *reached) {
    struct unit *unit = search->unit;
    each (deed, search->function->catcher->deeds) {
        bool restores = copies_over(deed->node, search->landing->buffer);
        const struct suspension *state = restores || jumps_to_copy(search, deed->node)
                                             ? suspension_among(search, reached, deed->point)
                                             : NULL;
        if (!state)
            continue;
        struct diagnostic *error =
            unit_error(unit, deed->node->begin,
                       "this %s a copy of a 'jmp_buf', which a suspension has made stale",
                       restores ? "restores" : "jumps to");
        diag_note(error, unit->source, state->begin, "the coroutine suspends here");
        diag_fix(error,
                 "give each 'setjmp' a buffer of its own, and save and restore a pointer to it");
    }
}

static bool has_changing_index(const struct node *node, bool is_in_index) {
    if (node->kind == N_VARIABLE || node->kind == N_STATIC)
        return is_in_index && (node->kind == N_STATIC || node->symbol->usage->is_modified);
    each_kid (kid, node)
        if (!node_is_unevaluated(kid) &&
            has_changing_index(
                kid, is_in_index || (node->kind == N_SUBSCRIPT && kid->type->kind == TYPE_INTEGER)))
            return true;
    return false;
}

/* A call in the source has room for one buffer. */
static void refuse_series(const struct search *search, const bool *reached) {
    const struct suspension *state = search->landing->state;
    if (reached[state->point->index] && has_changing_index(search->landing->buffer, false) &&
        suspension_among(search, reached, NULL))
        diag_fix(unit_error(search->unit, state->begin,
                            "this 'setjmp' fills one buffer after another, and only the last "
                            "would outlast a suspension"),
                 "if that is enough, reach the buffer through a pointer variable; if not, give "
                 "each buffer a call of its own");
}

void buffers_follow(struct unit *unit, const struct function *function) {
    g_autofree unsigned char *effects = g_malloc0(function->machine->points.count);
    each (landing, function->catcher->landings) {
        struct search search = {unit, function, landing, NULL, effects};
        g_autofree bool *reached = reach(&search, landing->state->point, 0);
        end_outside_scopes(&search, landing->buffer);
        refuse_copies(&search, reached);
        refuse_series(&search, reached);
        each (witness, landing->witnesses) {
            search.witness = witness;
            follow_witness(&search);
        }
    }
}

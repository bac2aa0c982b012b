/* The frame follows the tree of scopes: a scope's own fields, then a union of its inner scopes. A
 * saved variable goes in the narrowest scope that holds every suspension that saves it. */
#include "frame/frame.h"

#include "ir/scopes.h"

enum { OVER_ALIGNED = 64 };

struct planner {
    struct arena *arena;
    struct machine *machine;
    GHashTable *names; /* how often each has been asked for */
};

static struct field *add_field(struct planner *planner, struct scope *scope, struct symbol *symbol,
                               const struct type *type) {
    if (!scope->group)
        scope->group = arena_make(planner->arena, struct group, .scope = scope);
    struct field *field = arena_make(planner->arena, struct field, .symbol = symbol, .type = type);
    list_add(planner->arena, scope->group->fields, field);
    return field;
}

static void add_callee(struct planner *planner, struct suspension *state) {
    static const char *const suffixes[] = {
        [LINK_EMBEDDED] = "_co_frame", [LINK_WAIT] = "_co_wait", [LINK_PLACED] = "_co"};
    enum linkage linkage = state->placement.linkage;
    if (linkage == LINK_NONE || linkage > LINK_PLACED)
        return;
    const struct machine *callee = linkage == LINK_WAIT ? NULL : state->callee->machine;
    const char *name =
        arena_format(planner->arena, "struct %s%s", state->callee->name, suffixes[linkage]);
    struct type *type = (struct type *)type_basic(planner->arena, TYPE_OTHER, name, sizeof(void *));
    if (callee) {
        type->size = callee->rough_size;
        type->align = callee->rough_align;
    }
    state->callee_frame = add_field(planner, state->scope, NULL, type);
    state->callee_frame->first_call = state;
}

static void add_variables(struct planner *planner, struct function *function) {
    g_autoptr(GHashTable) narrowest = g_hash_table_new(NULL, NULL);
    each (state, planner->machine->states)
        each (symbol, state->saved) {
            struct scope *scope = g_hash_table_lookup(narrowest, symbol);
            while (scope && !scope_holds(scope, state->scope))
                scope = scope->parent;
            g_hash_table_insert(narrowest, symbol, scope ? scope : state->scope);
        }
    each (symbol, function->symbols) {
        bool is_plain = symbol->is_saved || symbol->is_temporary;
        if (symbol->is_saved || symbol->residence)
            symbol->field = add_field(
                planner, symbol->is_saved ? g_hash_table_lookup(narrowest, symbol) : symbol->scope,
                symbol, is_plain ? type_unqualified(planner->arena, symbol->type) : symbol->type);
    }
}

/* Calls of one callee that are alternatives of one union need just one field. */
static void add_alternative(struct planner *planner, struct group *to, struct group *group,
                            GHashTable *callees) {
    struct field *only =
        group->fields.count == 1 && !group->alternatives.count ? group->fields.at[0] : NULL;
    if (only && !only->symbol) {
        struct field *earlier = g_hash_table_lookup(callees, only->type->identity);
        if (earlier) {
            only->same_as = earlier;
            return;
        }
        g_hash_table_insert(callees, (void *)only->type->identity, only);
    }
    list_add(planner->arena, to->alternatives, group);
}

static void gather(struct planner *planner, struct group *group);

/* A scope with no fields of its own needs no level in the frame. */
static void add_inner_scopes(struct planner *planner, struct group *to, const struct scope *scope,
                             GHashTable *callees) {
    each (child, scope->children) {
        if (child->group) {
            gather(planner, child->group);
            add_alternative(planner, to, child->group, callees);
        } else {
            add_inner_scopes(planner, to, child, callees);
        }
    }
}

static void gather(struct planner *planner, struct group *group) {
    g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL);
    add_inner_scopes(planner, group, group->scope, callees);
    if (group->alternatives.count != 1)
        return;
    const struct group *only = group->alternatives.at[0];
    each (field, only->fields)
        list_add(planner->arena, group->fields, field);
    group->alternatives = only->alternatives;
}

static long long alignment_of(const struct field *field) {
    return field->symbol && field->symbol->alignments.count ? OVER_ALIGNED
                                                            : MAX(field->type->align, 1);
}

static int compare_fields(const void *left, const void *right) {
    const struct field *a = *(struct field *const *)left, *b = *(struct field *const *)right;
    return alignment_of(a) != alignment_of(b) ? ORDER(alignment_of(a), alignment_of(b))
                                              : ORDER(a->offset, b->offset);
}

static const char *unique_name(struct planner *planner, const struct field *field) {
    const char *wanted =
        field->symbol ? field->symbol->name
                      : arena_format(planner->arena, "%s_call", field->first_call->callee->name);
    unsigned tried = GPOINTER_TO_UINT(g_hash_table_lookup(planner->names, wanted));
    const char *name = wanted;
    while (g_hash_table_contains(planner->names, name))
        name = arena_format(planner->arena, "%s_%u", wanted, ++tried);
    g_hash_table_insert(planner->names, (char *)name, GUINT_TO_POINTER(1));
    g_hash_table_insert(planner->names, (char *)wanted, GUINT_TO_POINTER(MAX(tried, 1)));
    return name;
}

/* Rising alignment leaves the least padding after the state. Gives roughly where the group ends. */
static long long arrange(struct planner *planner, struct group *group, long long offset) {
    struct machine *machine = planner->machine;
    for (unsigned i = 0; i < group->fields.count; i++) {
        struct field *field = group->fields.at[i];
        field->name = unique_name(planner, field);
        field->offset = i;
    }
    list_sort(group->fields, compare_fields);
    each (field, group->fields) {
        long long align = alignment_of(field);
        machine->rough_align = MAX(machine->rough_align, align);
        offset = (offset + align - 1) / align * align + field->type->size;
        field->group = group;
        list_add(planner->arena, machine->fields, field);
    }
    long long end = offset;
    each (alternative, group->alternatives) {
        alternative->parent = group;
        long long alternative_end = arrange(planner, alternative, offset);
        end = MAX(end, alternative_end);
    }
    return end;
}

void layout_plan(struct unit *unit, struct function *function) {
    struct machine *machine = function->machine;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    struct planner planner = {unit->arena, machine, names};
    add_variables(&planner, function);
    each (state, machine->states)
        add_callee(&planner, state);
    machine->layout = function->scope->group;
    if (!machine->layout)
        machine->layout = arena_make(unit->arena, struct group, .scope = function->scope);
    gather(&planner, machine->layout);
    machine->rough_align = sizeof(unsigned);
    machine->rough_size = arrange(&planner, machine->layout, sizeof(unsigned));
    each (state, machine->states)
        while (state->callee_frame && state->callee_frame->same_as)
            state->callee_frame = state->callee_frame->same_as;
}

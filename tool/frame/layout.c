/* The frame follows the tree of scopes: a scope's own fields, then a union of its inner scopes. A
 * saved variable goes in the narrowest scope that holds every suspension that saves it. */
#include "frame/frame.h"

#include "ir/scopes.h"

enum { OVER_ALIGNED = 64 };

struct planner {
    struct arena *arena;
    struct machine *machine;
    GHashTable *groups; /* by scope */
    GHashTable *names;  /* how often each has been asked for */
};

static struct group *group_of(struct planner *planner, struct scope *scope) {
    struct group *group = g_hash_table_lookup(planner->groups, scope);
    if (!group) {
        group = arena_alloc(planner->arena, sizeof *group);
        g_hash_table_insert(planner->groups, scope, group);
    }
    return group;
}

static struct field *add_field(struct planner *planner, struct scope *scope, struct symbol *symbol,
                               const struct type *type) {
    struct field *field = arena_make(planner->arena, struct field, .symbol = symbol, .type = type);
    struct group *group = group_of(planner, scope);
    list_add(planner->arena, group->fields, field);
    return field;
}

static void add_callee(struct planner *planner, struct suspension *state) {
    enum linkage linkage = state->placement.linkage;
    const char *suffix = linkage_struct_suffix(linkage);
    if (!suffix)
        return;
    const struct machine *callee = linkage == LINK_WAIT ? NULL : state->callee->machine;
    const char *name = arena_format(planner->arena, "struct %s%s", state->callee->name, suffix);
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
        bool is_plain = symbol->storage->is_saved || symbol->is_temporary;
        if (symbol->storage->is_saved || symbol->storage->residence)
            symbol->field = add_field(
                planner,
                symbol->storage->is_saved ? g_hash_table_lookup(narrowest, symbol)
                                          : symbol->extent->scope,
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

static struct group *gather(struct planner *planner, struct scope *scope);

/* A scope with no fields of its own needs no level in the frame. */
static void add_inner_scopes(struct planner *planner, struct group *to, const struct scope *scope,
                             GHashTable *callees) {
    each (child, scope->children) {
        if (g_hash_table_contains(planner->groups, child))
            add_alternative(planner, to, gather(planner, child), callees);
        else
            add_inner_scopes(planner, to, child, callees);
    }
}

static struct group *gather(struct planner *planner, struct scope *scope) {
    struct group *group = group_of(planner, scope);
    g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL);
    add_inner_scopes(planner, group, scope, callees);
    if (group->alternatives.count != 1)
        return group;
    const struct group *only = group->alternatives.at[0];
    each (field, only->fields)
        list_add(planner->arena, group->fields, field);
    group->alternatives = only->alternatives;
    return group;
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
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    struct planner planner = {unit->arena, machine, groups, names};
    add_variables(&planner, function);
    each (state, machine->states)
        add_callee(&planner, state);
    machine->layout = gather(&planner, function->scope);
    machine->rough_align = sizeof(unsigned);
    machine->rough_size = arrange(&planner, machine->layout, sizeof(unsigned));
    each (state, machine->states)
        while (state->callee_frame && state->callee_frame->same_as)
            state->callee_frame = state->callee_frame->same_as;
}

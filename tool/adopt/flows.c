#include "adopt/flows.h"

/* The function at the end of its pointers and arrays, or NULL. Handles and channels have such a
 * type only so that C checks their use. */
static const struct type *signature_of(const struct type *type) {
    if (!type || !type_leads_to_function(type))
        return NULL;
    while (type->kind != TYPE_FUNCTION)
        type = type->target;
    const struct type *first = type->parameters.count ? type->parameters.at[0] : NULL;
    bool is_phantom = first && (type_points_at(first, "struct caw__sync") ||
                                type_points_at(first, "struct caw__async") ||
                                type_points_at(first, "struct caw__channel"));
    return is_phantom ? NULL : type;
}

static const struct type *without_atomic(const struct type *type) {
    return type->kind == TYPE_ATOMIC ? type->target : type;
}

/* Whether it leads to pointers that can be changed through it. */
static bool is_indirect(const struct type *type) {
    type = without_atomic(type);
    return type->target && type->kind != TYPE_FUNCTION && type->target->kind != TYPE_FUNCTION &&
           type->target->kind != TYPE_VOID;
}

static const struct type *pointee(const struct type *type) {
    while (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY || type->kind == TYPE_ATOMIC)
        type = type->target;
    return type;
}

bool flows_follow(const struct type *type) {
    return type && (signature_of(type) || (type->target && pointee(type)->kind == TYPE_VOID));
}

static enum slot_kind kind_for(const struct type *type) {
    return signature_of(type) ? SLOT_POINTER : SLOT_OTHER;
}

static bool is_untyped(const struct type *signature) {
    return signature->target->kind == TYPE_VOID && !signature->parameters.count;
}

static bool says_async(const struct coro_kind *coro_kind) {
    return coro_kind && !coro_kind->is_generator;
}

static struct slot *typed(struct slot *slot, const struct type *type,
                          const struct coro_kind *coro_kind) {
    const struct type *signature = signature_of(type);
    slot->is_declared |= signature && (says_async(coro_kind) || says_async(type->coro_kind));
    slot->is_untyped |= !signature || is_untyped(signature);
    return slot;
}

const char *flows_name(struct arena *arena, const char *file, const char *name, bool is_static) {
    return is_static ? arena_format(arena, "%s:%s", file, name) : name;
}

static const char *list_members(struct arena *arena, const struct tag *tag) {
    GString *name = g_string_new(NULL);
    each (member, tag->members)
        g_string_append_printf(name, "%c%s", name->len ? ',' : '{', member->name);
    return arena_take(arena, g_string_append_c(name, '}'));
}

/* One with no name is known by its members. */
static const char *name_of_tag(struct arena *arena, const struct tag *tag) {
    if (!tag->spelling || g_str_has_prefix(tag->spelling, "__typeof__"))
        return list_members(arena, tag);
    return strchr(tag->spelling, ' ') ? strchr(tag->spelling, ' ') + 1 : tag->spelling;
}

const char *flows_member_name(struct arena *arena, const struct member *member) {
    return arena_format(arena, "%s.%s", name_of_tag(arena, member->owner), member->name);
}

/* Programs cast freely among types that are passed alike, so only that counts. */
static const char *shape_of(struct arena *arena, const struct type *type) {
    static const char *const classes[] = {[TYPE_INTEGER] = "int",
                                          [TYPE_FLOATING] = "float",
                                          [TYPE_RECORD] = "struct",
                                          [TYPE_OTHER] = "other"};
    type = without_atomic(type);
    if (type->kind == TYPE_VOID)
        return "void";
    return type->target ? "pointer"
                        : arena_format(arena, "%s%lld", classes[type->kind], type->size * 8);
}

static const char *shape_or_tag(struct arena *arena, const struct type *type) {
    return type->target && pointee(type)->tag
               ? arena_format(arena, "%s *", name_of_tag(arena, pointee(type)->tag))
               : shape_of(arena, type);
}

static struct slot *
slot_of_signature(struct flows *flows, const struct type *signature, const char *declarator,
                  const char *(*describe)(struct arena *, const struct type *)) {
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "%s %s(", describe(flows->arena, signature->target), declarator);
    for (unsigned i = 0; i < signature->parameters.count; i++)
        g_string_append_printf(name, "%s%s", i ? ", " : "",
                               describe(flows->arena, signature->parameters.at[i]));
    if (signature->is_variadic)
        g_string_append(name, ", ...");
    else if (signature->has_prototype && !signature->parameters.count)
        g_string_append(name, "void");
    g_string_append_c(name, ')');
    return graph_get(flows->graph, SLOT_TYPE, name->str);
}

static struct slot *slot_of_type(struct flows *flows, const struct type *signature) {
    return slot_of_signature(flows, signature, "(*)", shape_of);
}

/* An object can only be read by its own type (C11 6.5p7), so here the tags count. */
static struct slot *slot_of_members(struct flows *flows, const struct type *signature) {
    return slot_of_signature(flows, signature, "(*member)", shape_or_tag);
}

static struct slot *slot_of_tag(struct flows *flows, const struct tag *tag);

/* Whoever sees the slot sees the structs that its type leads to. */
static void share_with_outside(struct flows *flows, struct slot *slot, const struct type *type) {
    type = pointee(type);
    if (type->kind == TYPE_RECORD)
        graph_connect(flows->graph, EDGE_OUTSIDE, slot, slot_of_tag(flows, type->tag), flows->site);
    if (type->kind != TYPE_FUNCTION)
        return;
    share_with_outside(flows, slot, type->target);
    each (parameter, type->parameters)
        share_with_outside(flows, slot, parameter);
}

/* Each file has its own, since a struct that is incomplete there shows nothing. */
static struct slot *slot_of_tag(struct flows *flows, const struct tag *tag) {
    struct slot *slot = g_hash_table_lookup(flows->slots, tag);
    if (slot)
        return slot;
    slot = graph_add(flows->graph, SLOT_OTHER, NULL);
    g_hash_table_insert(flows->slots, (void *)tag, slot);
    each (member, tag->members) {
        if (signature_of(member->type))
            graph_connect(flows->graph, EDGE_OUTSIDE, slot, flows_member(flows, member),
                          flows->site);
        share_with_outside(flows, slot, member->type);
    }
    return slot;
}

static bool finds_symbols(const char *name) {
    return g_str_equal(name, "dlsym") || g_str_equal(name, "dlvsym") ||
           g_str_equal(name, "GetProcAddress");
}

struct slot *flows_function(struct flows *flows, const struct function *function) {
    struct slot *slot = g_hash_table_lookup(flows->slots, function);
    if (slot)
        return slot;
    slot = graph_get(flows->graph, SLOT_FUNCTION,
                     flows_name(flows->arena, flows->file, function->name, function->is_static));
    g_hash_table_insert(flows->slots, (void *)function, slot);
    slot->is_declared |= says_async(function->coro_kind) && !function->is_adopted;
    slot->is_defined |= function->body != NULL;
    /* A header's static function is read if it could matter, unless the header is ours. */
    slot->is_external |= (!function->is_static || g_str_has_prefix(function->name, "caw_")) &&
                         g_hash_table_contains(flows->used, function);
    if (!function->body)
        share_with_outside(flows, slot, function->type);
    if (finds_symbols(function->name) && !function->body)
        graph_part(flows->graph, slot, 0, SLOT_OTHER)->marks[MARK_FOREIGN].is_set = true;
    return slot;
}

/* The linker defines these, around a table that the program's own variables make up. */
static bool bounds_section(const struct symbol *variable) {
    return g_str_has_prefix(variable->name, "__start_") ||
           g_str_has_prefix(variable->name, "__stop_");
}

static struct slot *new_variable(struct flows *flows, const struct function *owner,
                                 const struct symbol *variable) {
    enum slot_kind kind = kind_for(variable->type);
    if (variable->linkage == LINKAGE_NONE) {
        const char *around = owner ? flows_function(flows, owner)->name : flows->file;
        return graph_add(flows->graph, kind,
                         arena_format(flows->arena, "%s/%s", around, variable->name));
    }
    struct slot *slot = graph_get(flows->graph, kind,
                                  flows_name(flows->arena, flows->file, variable->name,
                                             variable->linkage == LINKAGE_INTERNAL));
    slot->is_external = variable->linkage == LINKAGE_EXTERNAL;
    slot->is_defined |= variable->is_defined || bounds_section(variable);
    if (bounds_section(variable))
        flows_find(flows, (struct place){slot, variable->type});
    else if (!variable->is_defined)
        share_with_outside(flows, slot, variable->type);
    return slot;
}

struct slot *flows_variable(struct flows *flows, const struct function *owner,
                            const struct symbol *variable) {
    bool is_followed = flows_follow(variable->type);
    if (!is_followed && variable->linkage != LINKAGE_EXTERNAL)
        return NULL;
    struct slot *slot = g_hash_table_lookup(flows->slots, variable);
    for (unsigned i = 0; !slot && owner && i < owner->parameters.count; i++)
        if (owner->parameters.at[i] == variable)
            slot = flows_part(flows, flows_function(flows, owner), i + 1, variable->type);
    slot = typed(slot ? slot : new_variable(flows, owner, variable), variable->type,
                 variable->coro_kind);
    g_hash_table_insert(flows->slots, (void *)variable, slot);
    return is_followed ? slot : NULL;
}

static void copy_both_ways(struct flows *flows, struct place a, struct place b) {
    flows_copy(flows, a, b);
    flows_copy(flows, b, a);
}

static struct place member_place(struct flows *flows, const struct member *member) {
    return (struct place){flows_member(flows, member), member->type};
}

/* Two structs that are taken for each other share the members that they begin with. */
static void overlay(struct flows *flows, const struct type *a, const struct type *b) {
    a = pointee(a);
    b = pointee(b);
    if (a->kind != TYPE_RECORD || b->kind != TYPE_RECORD || a->tag == b->tag ||
        !g_hash_table_add(flows->overlays,
                          arena_format(flows->arena, "%p %p", (void *)a->tag, (void *)b->tag)))
        return;
    for (unsigned i = 0; i < MIN(a->tag->members.count, b->tag->members.count); i++) {
        const struct member *mine = a->tag->members.at[i], *theirs = b->tag->members.at[i];
        if (signature_of(mine->type) || signature_of(theirs->type))
            copy_both_ways(flows, member_place(flows, mine), member_place(flows, theirs));
        else if (mine->type->kind == theirs->type->kind)
            overlay(flows, mine->type, theirs->type);
        if (mine->type->size != theirs->type->size)
            return;
    }
}

/* Whether a call through the one type works for a function of the other, in either form. */
static bool is_called_alike(struct arena *arena, const struct type *a, const struct type *b) {
    return g_str_equal(shape_of(arena, a->target), shape_of(arena, b->target)) &&
           a->is_variadic == b->is_variadic &&
           (is_untyped(a) == is_untyped(b) || !a->has_prototype || !b->has_prototype);
}

/* What is stored in one member of a union can be read through another, though not called as that.
 */
static void share_union(struct flows *flows, const struct member *member) {
    const struct type *mine = signature_of(member->type);
    each (other, member->owner->members) {
        const struct type *theirs = signature_of(other->type);
        if (other == member)
            continue;
        if (mine && !theirs) {
            copy_both_ways(flows, member_place(flows, member), member_place(flows, other));
        } else if (mine && !is_called_alike(flows->arena, mine, theirs)) {
            flows_lose(flows, member_place(flows, other));
            flows_find(flows, member_place(flows, member));
        } else if (theirs) {
            flows_copy(flows, member_place(flows, other), member_place(flows, member));
        } else if (member->type->kind == TYPE_RECORD && other->type->kind == TYPE_RECORD) {
            overlay(flows, member->type, other->type);
        }
    }
}

/* Across files, structs with no tag are one type if their members agree, whatever typedef names
 * them (C11 6.2.7). */
static const char *twin_key(struct flows *flows, const struct member *member) {
    const char *spelling = member->owner->spelling;
    if (spelling && g_str_has_prefix(spelling, member->owner->keyword) && strchr(spelling, ' '))
        return NULL;
    return g_intern_string(arena_format(flows->arena, "%s.%s %s",
                                        list_members(flows->arena, member->owner), member->name,
                                        slot_of_type(flows, signature_of(member->type))->name));
}

struct slot *flows_member(struct flows *flows, const struct member *member) {
    void *known = NULL;
    if (!member || g_hash_table_lookup_extended(flows->slots, member, NULL, &known))
        return known;
    struct slot *slot = NULL;
    if (flows_follow(member->type)) {
        const char *name = flows_member_name(flows->arena, member);
        slot = typed(graph_get(flows->graph, kind_for(member->type), name), member->type,
                     member->coro_kind);
        if (signature_of(member->type)) {
            slot->by_type = slot_of_members(flows, signature_of(member->type));
            slot->twin_key = twin_key(flows, member);
        }
    }
    g_hash_table_insert(flows->slots, (void *)member, slot);
    if (g_str_equal(member->owner->keyword, "union"))
        share_union(flows, member);
    return slot;
}

struct slot *flows_part(struct flows *flows, struct slot *whole, unsigned index,
                        const struct type *type) {
    return whole && flows_follow(type)
               ? typed(graph_part(flows->graph, whole, index, kind_for(type)), type, NULL)
               : NULL;
}

struct slot *flows_temporary(struct flows *flows, enum slot_kind kind, const struct type *type) {
    return flows_follow(type)
               ? typed(graph_add(flows->graph, signature_of(type) ? kind : SLOT_OTHER, NULL), type,
                       NULL)
               : NULL;
}

static struct place part_of(struct flows *flows, struct place whole, unsigned index) {
    const struct type *signature = signature_of(whole.type);
    const struct type *type = index ? signature->parameters.at[index - 1] : signature->target;
    return (struct place){flows_part(flows, whole.slot, index, type), type};
}

/* Arguments go the other way, from whoever calls the pointer to the function in it. */
static void join_once(struct flows *flows, struct place from, struct place to) {
    const struct type *given = signature_of(from.type), *wanted = signature_of(to.type);
    graph_connect(flows->graph, from.slot->kind == SLOT_FUNCTION ? EDGE_ONE_WAY : EDGE_FLOW,
                  from.slot, to.slot, flows->site);
    flows_copy(flows, part_of(flows, from, 0), part_of(flows, to, 0));
    for (unsigned i = 1; i <= given->parameters.count; i++)
        flows_copy(
            flows,
            part_of(flows, i <= wanted->parameters.count ? to : (struct place){to.slot, given}, i),
            part_of(flows, from, i));
}

static void join(struct flows *flows, struct place from, struct place to) {
    if (from.slot == to.slot)
        return;
    join_once(flows, from, to);
    if (is_indirect(from.type) || is_indirect(to.type))
        join_once(flows, to, from);
}

static struct place by_type(struct flows *flows, const struct type *type) {
    return (struct place){slot_of_type(flows, signature_of(type)), type};
}

void flows_lose(struct flows *flows, struct place from) {
    if (from.slot && signature_of(from.type))
        join(flows, from, by_type(flows, from.type));
}

void flows_find(struct flows *flows, struct place to) {
    if (to.slot && signature_of(to.type))
        join(flows, by_type(flows, to.type), to);
}

/* `(handler *)object` and `(handler *)((char *)object + offset)` may lead to any member. */
static void reach_into_objects(struct flows *flows, const struct type *from, struct place to) {
    if (!to.slot || !signature_of(to.type) || !is_indirect(to.type) || flows_follow(from))
        return;
    struct slot *members = slot_of_members(flows, signature_of(to.type));
    members->is_in_objects = true;
    join(flows, (struct place){members, to.type}, to);
}

/* A member is known by its shape and by the sizes of those before it, which `place` gathers. A
 * pointer at the start is followed too, since it may lead to a table of methods. */
static void add_views(struct flows *flows, struct slot *bytes, struct place part, GString *place) {
    const struct type *signature = signature_of(part.type);
    if (signature && part.slot) {
        const char *key =
            arena_format(flows->arena, "%s%s", place->str, slot_of_type(flows, signature)->name);
        graph_connect(flows->graph, EDGE_VIEW, bytes, part.slot, flows->site)->reason =
            g_intern_string(key);
    }
    if (!place->len && part.type->kind == TYPE_POINTER && part.type->target->kind == TYPE_RECORD) {
        add_views(flows, bytes, (struct place){NULL, part.type->target},
                  g_string_append(place, "* "));
        g_string_truncate(place, 0);
    }
    if (part.type->kind != TYPE_RECORD) {
        g_string_append_printf(place, "%s%lld ", signature ? "f" : "", part.type->size);
        return;
    }
    bool is_union = g_str_equal(part.type->tag->keyword, "union");
    size_t start = place->len;
    each (member, part.type->tag->members)
        add_views(flows, bytes, member_place(flows, member),
                  is_union ? g_string_truncate(place, start) : place);
}

/* The object that a pointer leads to, as it goes to a void * or comes from one. */
static struct slot *slot_of_bytes(struct flows *flows, const struct type *pointer, bool is_erased) {
    const struct type *object = pointer->target;
    if (!object || object->kind == TYPE_FUNCTION ||
        (object->kind != TYPE_RECORD && !signature_of(object)))
        return NULL;
    struct slot *by_type = signature_of(object) ? slot_of_type(flows, signature_of(object)) : NULL;
    struct slot *bytes =
        graph_get(flows->graph, SLOT_OTHER,
                  arena_format(flows->arena, "%s %s a void *",
                               by_type ? by_type->name : name_of_tag(flows->arena, object->tag),
                               is_erased ? "as" : "from"));
    g_autoptr(GString) place = g_string_new(NULL);
    bytes->is_erased = is_erased;
    if (!bytes->edges.count)
        add_views(flows, bytes, (struct place){by_type, object}, place);
    return bytes->edges.count ? bytes : NULL;
}

/* A void *, a char * or an integer. */
static bool is_raw(const struct type *type) {
    return pointee(type)->kind == TYPE_VOID || pointee(type)->kind == TYPE_INTEGER;
}

void flows_open(struct flows *flows, const struct type *type) {
    if (type->kind == TYPE_RECORD)
        each (member, type->tag->members) {
            flows_lose(flows, member_place(flows, member));
            flows_find(flows, member_place(flows, member));
            flows_open(flows, member->type);
        }
}

void flows_copy(struct flows *flows, struct place from, struct place to) {
    const struct type *given = signature_of(from.type), *wanted = signature_of(to.type);
    if (to.type->is_bool || to.type->kind == TYPE_VOID)
        return;
    if (!given && !wanted && from.type->kind == TYPE_POINTER && to.type->kind == TYPE_POINTER)
        overlay(flows, from.type, to.type);
    if (!wanted && is_raw(to.type))
        graph_connect(flows->graph, EDGE_BYTES, slot_of_bytes(flows, from.type, true), to.slot,
                      flows->site);
    if (!given && is_raw(from.type))
        graph_connect(flows->graph, EDGE_BYTES, from.slot, slot_of_bytes(flows, to.type, false),
                      flows->site);
    /* By its name, a function that takes nothing is not just any function, and ignores arguments.
     */
    bool is_alike = given && wanted && from.slot && to.slot &&
                    (is_called_alike(flows->arena, given, wanted) ||
                     (from.slot->kind == SLOT_NAME && is_untyped(given) &&
                      wanted->target->kind == TYPE_VOID && !wanted->is_variadic));
    if (is_alike)
        join(flows, from, to);
    if (is_alike && slot_of_type(flows, given) == slot_of_type(flows, wanted))
        return;
    flows_lose(flows, from);
    if (!from.slot || from.slot->kind != SLOT_NAME)
        flows_find(flows, to);
    reach_into_objects(flows, from.type, to);
    if (is_alike) {
        to.slot->is_recast |= !to.slot->name;
        return;
    }
    bool is_cast = wanted && !is_indirect(to.type);
    struct edge *edge = graph_connect(flows->graph, is_cast ? EDGE_CAST : EDGE_BYTES, from.slot,
                                      to.slot, flows->site);
    if (edge && wanted)
        edge->by_type = slot_of_type(flows, wanted);
    if (is_indirect(from.type) && is_indirect(to.type))
        graph_connect(flows->graph, EDGE_BYTES, to.slot, from.slot, flows->site);
}

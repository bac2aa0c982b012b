/* Follows C11 6.7.9p17: a stack holds the way from the list's object down to the current one.
 * A list that goes back into an aggregate which it has filled is left whole, for the compiler. */
#include "ir/initializers.h"

#include "base/token.h"

/* A list with a value for every few bytes is no larger than its text, and copying it is quicker. */
enum { LARGE_BYTES = 4096, BYTES_PER_STORE = 32 };

/* An object that is being filled, and which of its parts is next. */
struct level {
    const char *path;
    const struct type *type;
    long long next;
    const struct member *member; /* that it is, or NULL */
};
typedef LIST(struct level) level_stack;

struct splitter {
    const struct unit *unit;
    struct arena *arena;
    store_list stores;
    GHashTable *visits; /* by key_of: FILLED, or the member or object that was entered */
    bool has_repeated_aggregate;
    bool has_failed;
};

bool initializer_is_large(const struct type *type) {
    return (type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD) && type->size > LARGE_BYTES;
}

static bool is_string(const struct node *value) {
    return node_bare(value)->kind == N_CONSTANT && node_bare(value)->type->kind == TYPE_ARRAY;
}

const struct node *initializer_of_large(const struct node *declarator) {
    if (!declarator->has_value || !initializer_is_large(declarator->symbol->type))
        return NULL;
    const struct node *value = LAST_KID(declarator), *bare = node_bare(value);
    if (bare->kind == N_LITERAL && !(bare->symbol && bare->symbol->is_temporary))
        value = LAST_KID(bare);
    return value->kind == N_INITIALIZERS || is_string(value) ? value : NULL;
}

static bool is_union(const struct type *type) {
    return type->kind == TYPE_RECORD && g_str_equal(type->tag->keyword, "union");
}

/* Passes over padding. */
static bool has_next(struct level *level) {
    const struct type *type = level->type;
    if (type->kind != TYPE_RECORD)
        return type->kind == TYPE_ARRAY && level->next < type->length;
    for (; level->next < type->tag->members.count; level->next++)
        if (*type->tag->members.at[level->next]->name ||
            !type->tag->members.at[level->next]->is_bit_field)
            return true;
    return false;
}

static bool is_anonymous(const struct level *part) {
    return part->member && !*part->member->name;
}

static bool is_bit_field(const struct level *part) {
    return part->member && part->member->is_bit_field;
}

static void add_store(struct splitter *splitter, const struct level *part, const struct node *value,
                      long long copies) {
    list_add(splitter->arena, splitter->stores,
             arena_make(splitter->arena, struct store, part->path, part->type, value, copies));
}

static const char FILLED[] = "filled";

/* An anonymous member has the path of what holds it. */
static char *key_of(const struct splitter *splitter, const struct level *object) {
    return arena_format(splitter->arena, "%s %p", object->path, (void *)object->type->tag);
}

static void enter(struct splitter *splitter, struct level *level, const struct level *part) {
    char *key = key_of(splitter, level);
    const void *way = is_union(level->type) ? (const void *)part->member : splitter;
    const void *earlier = g_hash_table_lookup(splitter->visits, key);
    splitter->has_failed |= (earlier && earlier != way) || splitter->has_repeated_aggregate;
    g_hash_table_insert(splitter->visits, key, (void *)way);
    if (is_union(level->type))
        level->next = level->type->tag->members.count;
}

static struct level *take_next(struct splitter *splitter, struct level *level) {
    struct arena *arena = splitter->arena;
    const struct type *whole = level->type;
    if (whole->kind == TYPE_ARRAY)
        return arena_make(arena, struct level,
                          .path = arena_format(arena, "%s[%lld]", level->path, level->next++),
                          .type = type_qualified(arena, whole->target, whole->qualifiers));
    const struct member *member = whole->tag->members.at[level->next++];
    /* The preprocessor would expand the name in the path. */
    splitter->has_failed |= g_hash_table_contains(splitter->unit->object_macros, member->name);
    return arena_make(
        arena, struct level,
        .path = arena_format(arena, "%s%s%s", level->path, *member->name ? "." : "", member->name),
        .type = type_qualified(arena, member->type, whole->qualifiers), .member = member);
}

static bool descend(struct splitter *splitter, level_stack *stack) {
    splitter->has_failed |= !has_next(list_last(*stack));
    if (splitter->has_failed)
        return false;
    struct level *level = list_last(*stack), *part = take_next(splitter, level);
    enter(splitter, level, part);
    list_add(splitter->arena, *stack, part);
    return !splitter->has_failed;
}

/* `[first ... last]` is two designators, with dots between them. */
static bool starts_range(const struct splitter *splitter, const struct node *designator) {
    return designator->is_index && designator->kids.count &&
           token_at(splitter->unit->source, KID(designator, 0)->end)->sign == '.';
}

/* Gives how many more elements a final range covers. */
static long long designate(struct splitter *splitter, level_stack *stack, const struct node *item) {
    stack->count = 1;
    for (unsigned i = 0; i + 1 < item->kids.count; i++) {
        const struct node *designator = KID(item, i);
        struct level *level = list_last(*stack);
        level->next = designator->is_index ? designator->index : 0;
        if (!designator->is_index && level->type->kind == TYPE_RECORD)
            while (level->next < level->type->tag->members.count &&
                   level->type->tag->members.at[level->next] != designator->member)
                level->next++;
        if (!descend(splitter, stack))
            break;
        if (starts_range(splitter, designator)) {
            splitter->has_failed |= i + 3 != item->kids.count;
            level->next = KID(item, i + 1)->index + 1;
            return KID(item, i + 1)->index - designator->index;
        }
    }
    return 0;
}

/* If not, its braces were left out, and the value is for its first part. */
static bool takes_whole(const struct type *type, const struct node *value) {
    if (value->kind == N_INITIALIZERS)
        return true;
    if (type->kind == TYPE_ARRAY)
        return is_string(value) && type->target->kind == TYPE_INTEGER;
    return (type->kind != TYPE_RECORD && type->kind != TYPE_OTHER) || type_same(type, value->type);
}

/* A selection may be a string, and an atomic struct is converted: leave those to the compiler. */
static bool is_unclear(const struct node *value) {
    const struct node *bare = node_bare(value);
    return bare->type && ((bare->kind == N_SELECTION && bare->type->kind == TYPE_ARRAY) ||
                          (bare->type->kind == TYPE_ATOMIC && !type_is_scalar(bare->type->target)));
}

static void split_list(struct splitter *splitter, struct level *object, const struct node *list);

static void fill(struct splitter *splitter, struct level *part, const struct node *value,
                 long long copies) {
    bool is_list = value->kind == N_INITIALIZERS, is_large = initializer_is_large(part->type);
    if (is_large && is_list && value->kids.count == 1 && part->type->kind == TYPE_ARRAY &&
        is_string(KID(value, 0)) && takes_whole(part->type, KID(value, 0))) {
        fill(splitter, part, KID(value, 0), copies);
        return;
    }
    bool is_aggregate = part->type->kind == TYPE_ARRAY || part->type->kind == TYPE_RECORD;
    splitter->has_failed |= g_hash_table_contains(splitter->visits, key_of(splitter, part));
    bool splits = is_list && (is_large || is_anonymous(part));
    if (splits) {
        splitter->has_failed |= copies > 0;
        split_list(splitter, part, value);
    }
    if (is_aggregate)
        g_hash_table_insert(splitter->visits, key_of(splitter, part), (void *)FILLED);
    splitter->has_repeated_aggregate |= is_aggregate && copies;
    if (splits)
        return;
    /* What cannot be assigned is copied to its address, which these lack. */
    splitter->has_failed |=
        is_anonymous(part) || (is_bit_field(part) && (is_list || !type_is_assignable(part->type)));
    add_store(splitter, part, value, copies);
}

static void split_list(struct splitter *splitter, struct level *object, const struct node *list) {
    level_stack stack = {0};
    list_add(splitter->arena, stack, object);
    each_kid (item, list) {
        const struct node *value = item->kind == N_DESIGNATED ? LAST_KID(item) : item;
        long long copies = value != item ? designate(splitter, &stack, item) : 0;
        splitter->has_failed |= is_unclear(value);
        if (value == item) {
            while (stack.count > 1 && !has_next(list_last(stack)))
                stack.count--;
            descend(splitter, &stack);
        }
        while (!splitter->has_failed && !takes_whole(list_last(stack)->type, value)) {
            splitter->has_failed |= copies > 0;
            descend(splitter, &stack);
        }
        if (splitter->has_failed)
            return;
        fill(splitter, stack.at[--stack.count], value, copies);
    }
}

store_list initializer_stores(const struct unit *unit, const struct node *declarator) {
    const struct node *value = initializer_of_large(declarator);
    if (!value)
        return (store_list){0};
    each_between (directive, unit->source->directives, declarator->begin, declarator->end)
        return (store_list){0};
    g_autoptr(GHashTable) visits = g_hash_table_new(g_str_hash, g_str_equal);
    struct splitter splitter = {.unit = unit, .arena = unit->arena, .visits = visits};
    struct level object = {.path = "", .type = declarator->symbol->type};
    add_store(&splitter, &object, NULL, 0);
    fill(&splitter, &object, value, 0);
    bool is_dense = splitter.stores.count > object.type->size / BYTES_PER_STORE;
    return splitter.has_failed || is_dense ? (store_list){0} : splitter.stores;
}

/* The levels of a variable-length type, and the casts that give them back to a flattened name. */
#include "front/flatten.h"

#include "base/token.h"
#include "ir/spelling.h"

/* The next length to the right in a declarator, or NULL. */
static const struct token *next_bracket(struct flattening *flattening, const struct token *token) {
    while (token->sign == ')')
        token++;
    flatten_meets_macro(flattening, token->begin);
    return token->sign == '[' && token[1].sign != '[' ? token : NULL;
}

/* By a statement expression in the length. */
static bool is_declared_inside(const struct flattening *flattening, const struct token *bracket,
                               const struct token *name) {
    each_between (mention, flattening->function->mentions, name->begin, name->end)
        if (mention->symbol->at > bracket->begin)
            return true;
    return false;
}

/* A length is moved behind the declarator, or into the body, where more names are in scope. */
static bool can_move(const struct flattening *flattening, const struct symbol *symbol,
                     const struct token *bracket) {
    const struct source *source = flattening->source;
    each_token (token, source, bracket->end, token_closer(bracket)->begin) {
        if (token[-1].sign == '.' || token[-1].is_arrow ||
            is_declared_inside(flattening, bracket, token))
            continue;
        if (token_is(source, token, symbol->name))
            return false;
        each (parameter, flattening->function->parameters)
            if (symbol->is_parameter && token_is(source, token, parameter->name) &&
                (parameter->at > symbol->at ||
                 g_hash_table_contains(flattening->shapes, parameter)))
                return false;
    }
    return bracket[1].sign != ']';
}

static bool add_written_levels(struct flattening *flattening, const struct symbol *symbol,
                               struct shape *shape, const struct type **type) {
    const struct token *token = token_at(flattening->source, symbol->at) + 1;
    for (; (*type)->is_variably_modified && !(*type)->meaning; *type = (*type)->target) {
        struct level *level =
            arena_make(flattening->arena, struct level, .qualifiers = (*type)->qualifiers);
        list_add(flattening->arena, shape->levels, level);
        if ((*type)->kind == TYPE_POINTER)
            continue;
        const struct token *bracket = next_bracket(flattening, token);
        if ((*type)->kind != TYPE_ARRAY || !bracket)
            return false;
        token = token_closer(bracket) + 1;
        if (symbol->is_parameter && shape->levels.count == 1) {
            level->qualifiers = symbol->type->qualifiers; /* it has become a pointer */
            continue;
        }
        if (!can_move(flattening, symbol, bracket))
            return false;
        level->bracket = bracket;
        level->length = arena_format(flattening->arena, "caw_length%u", ++flattening->names_made);
    }
    return true;
}

static const char *element_text(struct arena *arena, const struct symbol *symbol,
                                const struct shape *shape) {
    const char *object = shape->name;
    if (symbol->kind == SYMBOL_TYPEDEF)
        object = arena_format(arena, "*(%s *)0", object);
    each (level, shape->levels)
        if (!level->length || (level == shape->levels.at[0] && symbol->kind != SYMBOL_TYPEDEF))
            object = arena_format(arena, "*%s", object);
    return arena_format(arena, "__typeof__(%s)", object);
}

struct shape *shapes_read(struct flattening *flattening, const struct symbol *symbol,
                          const struct type *type) {
    struct arena *arena = flattening->arena;
    struct shape *shape =
        arena_make(arena, struct shape,
                   .name = symbol->is_parameter ? arena_format(arena, "caw_flat_%s", symbol->name)
                                                : symbol->name);
    if (flatten_meets_macro(flattening, symbol->at) ||
        !add_written_levels(flattening, symbol, shape, &type))
        return NULL;
    if (type->is_variably_modified) {
        const struct shape *named = g_hash_table_lookup(flattening->shapes, type->local);
        if (!named)
            return NULL;
        each (level, named->levels) {
            list_add(arena, shape->levels,
                     arena_make(arena, struct level, level->length, type->qualifiers, NULL));
            type = type->target;
        }
    }
    shape->element = element_text(arena, symbol, shape);
    return shape;
}

const char *shapes_type(struct arena *arena, const struct shape *shape, const char *declarator) {
    each (level, shape->levels) {
        if (level->length)
            declarator = arena_format(arena, *declarator == '*' ? "(%s)[%s]" : "%s[%s]", declarator,
                                      level->length);
        else
            declarator = arena_format(arena, "*%s%s", spell_qualifiers(arena, level->qualifiers),
                                      declarator);
    }
    return arena_format(arena, "%s %s", shape->element, declarator);
}

/* A macro may use one mention in several ways, so only its most demanding use counts. */
enum use { USED_AS_VALUE = 1, USED_AS_PLACE };

static void find_uses(const struct node *node, const struct node *user, GHashTable *uses) {
    if (node->kind == N_VARIABLE) {
        enum use known = GPOINTER_TO_UINT(g_hash_table_lookup(uses, OFFSET_KEY(node->begin)));
        enum use use = user->kind == N_IMPLICIT ? USED_AS_VALUE : USED_AS_PLACE;
        g_hash_table_insert(uses, OFFSET_KEY(node->begin), GUINT_TO_POINTER(MAX(known, use)));
    }
    each_kid (kid, node)
        find_uses(kid, node->kind == N_PAREN ? user : node, uses);
}

/* NULL if the flat name does as well. */
static const char *mention_text(struct arena *arena, const struct symbol *symbol,
                                const struct shape *shape, bool is_value) {
    if (symbol->kind == SYMBOL_TYPEDEF)
        return arena_format(arena, "__typeof__(%s)", shapes_type(arena, shape, ""));
    /* To gcc's -Wcast-qual, an array of const is not const. Nor may a cast drop `async`. */
    bool is_qualified = symbol->coro_kind;
    for (const struct type *type = symbol->type->target; type; type = type->target)
        is_qualified |= type->qualifiers || symbol->type->qualifiers;
    const char *flat =
        arena_format(arena, "%s%s", is_qualified ? "(caw__uintptr)" : "", shape->name);
    if (shape->levels.at[0]->length)
        return is_value && shape->levels.count == 1
                   ? NULL
                   : arena_format(arena, "(*(%s)%s)", shapes_type(arena, shape, "*"), flat);
    if (is_value)
        return arena_format(arena, "((%s)%s)", shapes_type(arena, shape, ""), flat);
    return arena_format(arena, "(*(%s)CAW__ADDRESS(%s))", shapes_type(arena, shape, "*"),
                        shape->name);
}

/* The flat name has the array's attributes, which a cast would hide from __alignof__. */
static bool asks_own_alignment(struct flattening *flattening, const struct mention *mention) {
    const struct token *token = token_at(flattening->source, mention->begin);
    if (!mention->symbol->alignments.count || token[-1].sign != '(' || token[1].sign != ')')
        return false;
    return g_regex_match_simple("^_*[aA]lignof_*$",
                                token_text(flattening->arena, flattening->source, token - 2), 0, 0);
}

void shapes_replace_mentions(struct flattening *flattening) {
    const struct function *function = flattening->function;
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    find_uses(function->body, function->body, uses);
    each (mention, function->mentions) {
        const struct shape *shape = g_hash_table_lookup(flattening->shapes, mention->symbol);
        if (!shape || mention->begin == mention->symbol->at ||
            asks_own_alignment(flattening, mention))
            continue;
        bool is_value = GPOINTER_TO_UINT(g_hash_table_lookup(uses, OFFSET_KEY(mention->begin))) ==
                        USED_AS_VALUE;
        const char *text =
            mention_text(flattening->arena, mention->symbol, shape, is_value && !mention->is_fixed);
        if (!text || (mention->is_fixed && flatten_meets_macro(flattening, mention->begin)))
            continue;
        g_hash_table_insert(flattening->replacements,
                            (void *)token_at(flattening->source, mention->begin), (char *)text);
    }
}

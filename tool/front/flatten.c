/* Edits the declarations that front/flatten.h describes. */
#include "front/flatten.h"

#include "base/token.h"
#include "ir/spelling.h"

#define FORMAT(...) arena_format(flattening->arena, __VA_ARGS__)

struct site {
    const struct node *declaration;
    const struct node *defer; /* the statement with the first that precedes it in its block */
};
typedef LIST(struct site) site_list;

bool flatten_meets_macro(struct flattening *flattening, unsigned offset) {
    struct invocation *invocation = unit_invocation_at(flattening->reader->unit, offset);
    if (!invocation || invocation->is_compilers)
        return false;
    return flattening->needs_expansion = invocation->must_expand = true;
}

/* All edits are kept by token, so that a length that is moved takes along those inside it. */
static const char *text_of(const struct flattening *flattening, const struct token *token) {
    const char *replacement = g_hash_table_lookup(flattening->replacements, token);
    return replacement ? replacement : token_text(flattening->arena, flattening->source, token);
}

static void surround(struct flattening *flattening, const char *before, const struct token *token,
                     const char *after) {
    g_hash_table_insert(flattening->replacements, (void *)token,
                        FORMAT("%s%s%s", before, text_of(flattening, token), after));
}

static void erase(struct flattening *flattening, unsigned begin, unsigned end) {
    each_token (token, flattening->source, begin, end)
        g_hash_table_insert(flattening->replacements, (void *)token, "");
}

/* "caw_length1 = (size_t)(rows), " for each length that the declarator itself has. */
static const char *lengths_text(struct flattening *flattening, const struct shape *shape) {
    const struct source *source = flattening->source;
    GString *text = g_string_new(NULL);
    each (level, shape->levels) {
        if (!level->bracket)
            continue;
        g_string_append_printf(flattening->declarations, "__SIZE_TYPE__ %s CAW__UNUSED; ",
                               level->length);
        g_string_append_printf(text, "%s = (__SIZE_TYPE__)(", level->length);
        each_token (token, source, level->bracket->end, token_closer(level->bracket)->begin) {
            g_string_append(text, token[-1].end < token->begin ? " " : "");
            g_string_append(text, text_of(flattening, token));
        }
        g_string_append(text, "), ");
    }
    return arena_take(flattening->arena, text);
}

/* The first of these signs that follows the token, outside any brackets that open after it. */
static const struct token *next_sign(const struct token *token, const char *signs) {
    while (token->kind != TOKEN_END && !(token->sign && strchr(signs, token->sign)))
        token = token_closer(token) + (token_closer(token)->kind != TOKEN_END);
    return token;
}

/* Such an array has to outlast the `defer`, which may wait for tasks that use it. So a variable in
 * front of that owns the memory. A jump back may reach the array's declaration again. */
static const char *memory_before(struct flattening *flattening, const struct node *defer,
                                 const char *size, const char *alignment) {
    const char *owner = FORMAT("caw_array%u", ++flattening->names_made);
    bool is_labelled = defer->kind != N_DEFER;
    while (defer->kind != N_DEFER)
        defer = LAST_KID(defer);
    surround(flattening, FORMAT("%svoid *%s " RELEASED " = 0; ", is_labelled ? "; " : "", owner),
             token_at(flattening->source, defer->begin), "");
    return FORMAT("(caw__array_free(%s), %s = 0, caw__alloca(&%s, %s, %s))", owner, owner, owner,
                  alignment, size);
}

/* _Alignas may not ask for less than the pointer needs. */
static void raise_alignment(struct flattening *flattening, const struct node *declaration) {
    const struct token *token = token_at(flattening->source, declaration->begin);
    while (token->sign == '[' || token_is(flattening->source, token, "__extension__"))
        token = token_closer(token) + 1;
    if (!flatten_meets_macro(flattening, token->begin))
        surround(flattening, "_Alignas(void *) ", token, "");
}

static void edit_array(struct flattening *flattening, const struct site *site,
                       const struct node *declarator, const struct shape *shape) {
    const char *name = shape->name, *lengths = lengths_text(flattening, shape);
    const struct token *token = token_at(flattening->source, declarator->symbol->at);
    const struct token *sign = next_sign(token, "=,;"), *end = next_sign(sign, ",;");
    const char *size = FORMAT("sizeof(%s)", shapes_type(flattening->arena, shape, ""));
    const char *alignment =
        FORMAT("__alignof__(%s) > __alignof__(*%s) ? __alignof__(%s) : __alignof__(*%s)", name,
               name, name, name);
    const char *memory = site->defer ? memory_before(flattening, site->defer, size, alignment)
                                     : FORMAT("caw__array_new(&%s, %s, %s)", name, size, alignment);
    if (declarator->has_value) /* it can only be {} */
        memory = FORMAT("caw__memset(%s, 0, %s)", memory, size);
    if (!declarator->symbol->coro_kind) /* a cast would lose the `async` of its elements */
        memory = FORMAT("(__typeof__(%s))%s", name, memory);
    if (declarator->symbol->alignments.count)
        raise_alignment(flattening, site->declaration);
    surround(flattening, "(*", token, ")");
    erase(flattening, sign->begin, end->begin);
    surround(flattening, FORMAT(" %s = (%s%s)", site->defer ? "" : RELEASED, lengths, memory), end,
             "");
}

static void edit_pointer(struct flattening *flattening, const struct node *declarator,
                         const struct shape *shape) {
    const struct token *sign =
        next_sign(token_at(flattening->source, declarator->symbol->at), "=,;");
    const char *opening =
        FORMAT(" (%s(__typeof__(%s))(", lengths_text(flattening, shape), shape->name);
    if (declarator->has_value)
        surround(flattening, "", sign, opening);
    surround(flattening, declarator->has_value ? "))" : FORMAT(" =%s0))", opening),
             next_sign(sign, ",;"), "");
}

static void edit_declarator(struct flattening *flattening, const struct site *site,
                            const struct node *declarator, const struct shape *shape) {
    if (declarator->symbol->kind == SYMBOL_TYPEDEF)
        surround(flattening, "", token_before(flattening->source, site->declaration->end),
                 FORMAT(" %s(void)0;", lengths_text(flattening, shape)));
    else if (shape->levels.at[0]->length)
        edit_array(flattening, site, declarator, shape);
    else
        edit_pointer(flattening, declarator, shape);
    each (level, shape->levels)
        if (level->bracket)
            erase(flattening, level->bracket->begin, token_closer(level->bracket)->end);
}

static const struct type *declared_type(const struct symbol *symbol) {
    return symbol->kind == SYMBOL_TYPEDEF ? symbol->type->meaning : symbol->type;
}

static void edit_declaration(struct flattening *flattening, const struct site *site) {
    const struct node *declaration = site->declaration;
    each_kid (kid, declaration) {
        const struct shape *shape =
            kid->kind == N_DECLARATOR ? g_hash_table_lookup(flattening->shapes, kid->symbol) : NULL;
        if (!shape)
            continue;
        const struct type *base = declared_type(kid->symbol);
        while (base->is_variably_modified && !base->meaning)
            base = base->target;
        /* A flattened typedef is the right specifier as it is. */
        each_between (mention, flattening->function->mentions, declaration->begin, kid->symbol->at)
            if (base->is_variably_modified && mention->symbol == base->local &&
                next_sign(token_at(flattening->source, declaration->begin), "=,[")->begin >
                    mention->begin)
                g_hash_table_remove(flattening->replacements,
                                    token_at(flattening->source, mention->begin));
        edit_declarator(flattening, site, kid, shape);
    }
}

static bool varies(const struct node *node) {
    return node->kind == N_DECLARATOR && node->symbol->type &&
           node->symbol->type->is_variably_modified;
}

static bool can_flatten(const struct flattening *flattening, const struct node *declarator) {
    const struct symbol *symbol = declarator->symbol;
    bool is_array = symbol->kind == SYMBOL_VARIABLE && symbol->type->kind == TYPE_ARRAY;
    const struct node *value = declarator->has_value ? LAST_KID(declarator) : NULL;
    if (is_array && flattening->reader->unit->no_heap)
        return false;
    return symbol->kind != SYMBOL_STATIC && !symbol->is_deduced && !symbol->cleanup_function &&
           !(value && value->kind == N_INITIALIZERS && (!is_array || value->kids.count));
}

/* All of a declaration is flattened or none, since its declarators may share a typedef. */
static bool read_declaration(struct flattening *flattening, const struct node *declaration) {
    bool is_needed = false, is_possible = true;
    each_kid (kid, declaration)
        is_needed |=
            varies(kid) && kid->symbol->extent->scope->suspends_until > symbol_birth(kid->symbol);
    if (!is_needed || flatten_meets_macro(flattening, declaration->end - 1))
        return false;
    each_kid (kid, declaration) {
        const struct shape *shape =
            varies(kid) && can_flatten(flattening, kid)
                ? shapes_read(flattening, kid->symbol, declared_type(kid->symbol))
                : NULL;
        is_possible &= shape || !varies(kid);
        if (shape)
            g_hash_table_insert(flattening->shapes, kid->symbol, (void *)shape);
    }
    each_kid (kid, declaration)
        if (!is_possible && varies(kid))
            g_hash_table_remove(flattening->shapes, kid->symbol);
    return is_possible;
}

static bool is_labelled(const struct node *node) {
    return (node->kind == N_LABEL || node->kind == N_CASE) && node->kids.count;
}

static bool is_defer(const struct node *statement) {
    return is_labelled(statement) ? is_defer(LAST_KID(statement)) : statement->kind == N_DEFER;
}

/* A declaration comes after those that are inside its lengths. */
static void find_declarations(struct flattening *flattening, const struct node *node,
                              const struct node *defer, site_list *found) {
    if (!node->suspends && node->kind != N_DECLARATION && !is_labelled(node))
        return;
    const struct node *inner = is_labelled(node) ? defer : NULL;
    each_kid (kid, node) {
        find_declarations(flattening, kid, inner, found);
        if (!inner && node->kind == N_BLOCK && is_defer(kid))
            inner = kid;
    }
    if (node->kind == N_DECLARATION && read_declaration(flattening, node))
        list_add(flattening->arena, *found,
                 arena_make(flattening->arena, struct site, node, defer));
}

/* The caller's pointer arrives as a void *, and a variable of the flat type takes it over. */
static void read_parameter(struct flattening *flattening, const struct symbol *parameter) {
    const struct type *type = parameter->written_type;
    const struct shape *shape = shapes_read(flattening, parameter, type);
    if (!shape) {
        if (!flattening->needs_expansion)
            diag_fix(unit_error(flattening->reader->unit, parameter->at,
                                "the lengths in the type of '%s' cannot be kept in the frame",
                                parameter->name),
                     "write each in its brackets, from integer parameters that come before it");
        return;
    }
    g_hash_table_insert(flattening->shapes, (void *)parameter, (void *)shape);
    const char *declarator = shape->name;
    each (level, shape->levels) {
        if (!level->length)
            declarator =
                FORMAT("*%s%s", spell_qualifiers(flattening->arena, level->qualifiers), declarator);
        type =
            type_qualified(flattening->arena, type->target, level->length ? type->qualifiers : 0);
    }
    const char *lengths = lengths_text(flattening, shape);
    g_string_append_printf(flattening->declarations, "%s CAW__UNUSED = (%s(__typeof__(%s))%s); ",
                           spell(&(struct spelling){.arena = flattening->arena}, type, declarator),
                           lengths, shape->name, parameter->name);
}

/* Only __label__ has to come earlier. */
static const struct token *top_of(struct flattening *flattening) {
    const struct node *body = flattening->function->body;
    unsigned top = token_at(flattening->source, body->begin)->end;
    each_kid (kid, body)
        if (kid->kind == N_DECLARATION && kid->local_labels)
            top = kid->end;
    flatten_meets_macro(flattening, top - 1);
    return token_before(flattening->source, top);
}

static void add_edit(void *key, void *text, void *context) {
    struct flattening *flattening = context;
    const struct token *token = key;
    list_add(flattening->arena, flattening->edits,
             edit_new(flattening->arena, token->begin, token->end, text));
}

static void flatten_function(struct flattening *flattening) {
    const struct function *function = flattening->function;
    site_list sites = {0};
    each (parameter, function->parameters)
        if (parameter->written_type && !g_str_has_prefix(parameter->name, "caw_unnamed"))
            read_parameter(flattening, parameter);
    find_declarations(flattening, function->body, NULL, &sites);
    if (g_hash_table_size(flattening->shapes))
        shapes_replace_mentions(flattening);
    if (!flattening->reader->unit->no_heap)
        allocas_replace(flattening);
    each (site, sites)
        edit_declaration(flattening, site);
    if (flattening->declarations->len)
        surround(flattening, "", top_of(flattening), FORMAT(" %s", flattening->declarations->str));
    g_hash_table_foreach(flattening->replacements, add_edit, flattening);
}

edit_list flatten_edits(struct reader *reader) {
    struct flattening flattening = {
        .reader = reader, .arena = reader->arena, .source = reader->unit->source};
    each (function, reader->unit->functions) {
        if (!function->coro_kind || !function->body)
            continue;
        g_autoptr(GHashTable) shapes = g_hash_table_new(NULL, NULL);
        g_autoptr(GHashTable) replacements = g_hash_table_new(NULL, NULL);
        g_autoptr(GString) declarations = g_string_new(NULL);
        flattening.function = function;
        flattening.shapes = shapes;
        flattening.replacements = replacements;
        flattening.declarations = declarations;
        flattening.names_made = 0;
        flatten_function(&flattening);
    }
    return flattening.needs_expansion ? (edit_list){0} : flattening.edits;
}

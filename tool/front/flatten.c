/* Edits the declarations that front/flatten.h describes. */
#include "front/flatten.h"

#include "base/token.h"
#include "ir/spelling.h"

#define FORMAT(...) arena_format(flattening->arena, __VA_ARGS__)

typedef LIST(const struct node) declaration_list;

bool flatten_meets_macro(struct flattening *flattening, unsigned offset) {
    struct invocation *invocation = unit_invocation_at(flattening->reader->unit, offset);
    if (!invocation || invocation->is_compilers)
        return false;
    return flattening->needs_expansion = invocation->must_expand = true;
}

static void add_edit(struct flattening *flattening, unsigned begin, unsigned end,
                     const char *text) {
    list_add(flattening->arena, flattening->edits,
             arena_make(flattening->arena, struct edit, begin, end, text, 0, 0));
}

/* Its line breaks stay. */
static void erase(struct flattening *flattening, unsigned begin, unsigned end) {
    g_autofree char *breaks = g_strnfill(source_newlines(flattening->source, begin, end), '\n');
    add_edit(flattening, begin, end, FORMAT("%s", breaks));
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
            const char *replacement = g_hash_table_lookup(flattening->replacements, token);
            g_hash_table_remove(flattening->replacements, token);
            g_string_append(text, token[-1].end < token->begin ? " " : "");
            g_string_append(text, replacement ? replacement
                                              : token_text(flattening->arena, source, token));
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

static void edit_array(struct flattening *flattening, const struct node *declarator,
                       const struct shape *shape, const char *lengths) {
    const char *name = shape->name;
    const struct token *token = token_at(flattening->source, declarator->symbol->at);
    const struct token *sign = next_sign(token, "=,;"), *end = next_sign(sign, ",;");
    const char *size = FORMAT("sizeof(%s)", shapes_type(flattening->arena, shape, ""));
    const char *memory = FORMAT("caw__array_new(&%s, %s, __alignof__(%s) > __alignof__(*%s) ? "
                                "__alignof__(%s) : __alignof__(*%s))",
                                name, size, name, name, name, name);
    if (declarator->has_value) /* it can only be {} */
        memory = FORMAT("caw__memset(%s, 0, %s)", memory, size);
    add_edit(flattening, token->begin, token->end, FORMAT("(*%s)", name));
    erase(flattening, sign->begin, end->begin);
    add_edit(flattening, end->begin, end->begin,
             FORMAT(" __attribute__((__cleanup__(" ARRAY_CLEANUP "))) = (%s(__typeof__(%s))%s)",
                    lengths, name, memory));
}

static void edit_pointer(struct flattening *flattening, const struct node *declarator,
                         const char *lengths) {
    const struct symbol *symbol = declarator->symbol;
    const struct token *sign = next_sign(token_at(flattening->source, symbol->at), "=,;");
    unsigned end = next_sign(sign, ",;")->begin;
    const char *opening = FORMAT(" (%s(__typeof__(%s))(", lengths, symbol->name);
    if (declarator->has_value)
        add_edit(flattening, sign->end, sign->end, opening);
    add_edit(flattening, end, end, declarator->has_value ? "))" : FORMAT(" =%s0))", opening));
}

static void edit_declarator(struct flattening *flattening, const struct node *declaration,
                            const struct node *declarator, const struct shape *shape) {
    const struct symbol *symbol = declarator->symbol;
    const char *lengths = lengths_text(flattening, shape);
    each (level, shape->levels)
        if (level->bracket)
            erase(flattening, level->bracket->begin, token_closer(level->bracket)->end);
    if (symbol->kind == SYMBOL_TYPEDEF)
        add_edit(flattening, declaration->end, declaration->end, FORMAT(" %s(void)0;", lengths));
    else if (shape->levels.at[0]->length)
        edit_array(flattening, declarator, shape, lengths);
    else
        edit_pointer(flattening, declarator, lengths);
}

static const struct type *declared_type(const struct symbol *symbol) {
    return symbol->kind == SYMBOL_TYPEDEF ? symbol->type->meaning : symbol->type;
}

static void edit_declaration(struct flattening *flattening, const struct node *declaration) {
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
        edit_declarator(flattening, declaration, kid, shape);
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

static void find_declarations(struct flattening *flattening, const struct node *node,
                              declaration_list *found) {
    if (!node->suspends && node->kind != N_DECLARATION && node->kind != N_LABEL &&
        node->kind != N_CASE)
        return;
    if (node->kind == N_DECLARATION && read_declaration(flattening, node))
        list_add(flattening->arena, *found, node);
    each_kid (kid, node)
        if (kid->kind != N_TYPE_PART)
            find_declarations(flattening, kid, found);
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
static unsigned top_of(struct flattening *flattening) {
    const struct node *body = flattening->function->body;
    unsigned top = token_at(flattening->source, body->begin)->end;
    each_kid (kid, body)
        if (kid->kind == N_DECLARATION && kid->local_labels)
            top = kid->end;
    flatten_meets_macro(flattening, top - 1);
    return top;
}

static void add_replacement(void *token, void *text, void *flattening) {
    add_edit(flattening, ((const struct token *)token)->begin, ((const struct token *)token)->end,
             text);
}

static void flatten_function(struct flattening *flattening) {
    const struct function *function = flattening->function;
    declaration_list declarations = {0};
    each (parameter, function->parameters)
        if (parameter->written_type && !g_str_has_prefix(parameter->name, "caw_unnamed"))
            read_parameter(flattening, parameter);
    find_declarations(flattening, function->body, &declarations);
    if (g_hash_table_size(flattening->shapes))
        shapes_replace_mentions(flattening);
    if (!flattening->reader->unit->no_heap)
        allocas_replace(flattening);
    each (declaration, declarations)
        edit_declaration(flattening, declaration);
    if (flattening->declarations->len)
        add_edit(flattening, top_of(flattening), top_of(flattening),
                 FORMAT(" %s", flattening->declarations->str));
    g_hash_table_foreach(flattening->replacements, add_replacement, flattening);
}

edit_list flatten_edits(struct reader *reader) {
    struct flattening flattening = {
        .reader = reader, .arena = reader->arena, .source = reader->unit->source};
    each (function, reader->unit->functions) {
        if (!function->flavor || !function->body)
            continue;
        g_autoptr(GHashTable) shapes = g_hash_table_new(NULL, NULL);
        g_autoptr(GHashTable) replacements = g_hash_table_new(NULL, NULL);
        g_autoptr(GString) declarations = g_string_new(NULL);
        flattening.function = function;
        flattening.shapes = shapes;
        flattening.replacements = replacements;
        flattening.declarations = declarations;
        flattening.lengths = 0;
        flatten_function(&flattening);
    }
    return flattening.needs_expansion ? (edit_list){0} : flattening.edits;
}

/* What local names become. A variable in the frame is `co->name`. A local type that the frame or a
 * helper needs is hoisted: its definition moves to file scope, under a new name. */
#include "emit/emitter.h"

#include "base/token.h"

static struct symbol *type_of(struct symbol *symbol) {
    return symbol->owner ? symbol->owner : symbol;
}

void names_hoist(struct emitter *emitter, struct symbol *type) {
    if (type->hoisted_name || !emitter->function)
        return;
    list_add(emitter->arena, emitter->hoisted, type);
    type->hoisted_name = FORMAT("%s_co_local%u%s%s", emitter->function->name,
                                emitter->hoisted.count, *type->name ? "_" : "", type->name);
}

static const char *tag_reference(struct emitter *emitter, const struct symbol *tag) {
    return FORMAT("%s %s", tag->type->tag->keyword, tag->hoisted_name);
}

static const char *name_of_local_type(struct emitter *emitter, const struct type *type) {
    if (type->is_variably_modified)
        return type->name;
    names_hoist(emitter, type->local);
    if (!type->local->hoisted_name)
        return type->meaning ? NULL : spell_source_name(type);
    return type->meaning ? type->local->hoisted_name : tag_reference(emitter, type->local);
}

static const char *alias_of(struct emitter *emitter, const char *name) {
    if (emitter->is_at_file_scope)
        return name;
    const char *alias = FORMAT("%s_co_type_%s", emitter->function->name, name);
    if (g_hash_table_add(emitter->declared, (char *)alias))
        g_string_prepend(emitter->helpers, FORMAT("typedef %s %s;\n", name, alias));
    return alias;
}

/* Inside the body, a local name may hide the one that a file-scope type has. */
static const char *name_of_type(void *context, const struct type *type) {
    struct emitter *emitter = context;
    if (type->local)
        return name_of_local_type(emitter, type);
    const char *name = spell_source_name(type);
    if (type->meaning) {
        if (!g_hash_table_contains(emitter->local_names, name))
            return name;
        bool is_only_name = type->meaning->tag && g_strcmp0(type->tag->spelling, name) == 0;
        return is_only_name ? alias_of(emitter, name) : NULL;
    }
    if (g_hash_table_contains(emitter->local_names, name))
        return alias_of(emitter, name);
    const char *space = strchr(name, ' ');
    struct symbol *rival = space ? g_hash_table_lookup(emitter->local_tags, space + 1) : NULL;
    if (rival)
        names_hoist(emitter, rival);
    return name;
}

void names_begin(struct emitter *emitter) {
    const struct source *source = emitter->unit->source;
    emitter->spelling =
        (struct spelling){.arena = emitter->arena, .name = name_of_type, .context = emitter};
    emitter->local_names = g_hash_table_new(g_str_hash, g_str_equal);
    emitter->local_tags = g_hash_table_new(g_str_hash, g_str_equal);
    if (!emitter->function)
        return;
    each (symbol, emitter->function->symbols)
        g_hash_table_insert(symbol->kind == SYMBOL_TAG ? emitter->local_tags : emitter->local_names,
                            (char *)symbol->name, symbol);
    bool is_taken = g_hash_table_contains(emitter->local_names, "co") ||
                    g_hash_table_contains(emitter->unit->global_names, "co");
    each_token(token, source, emitter->item->begin, emitter->item->end) is_taken |=
        token_is(source, token, "co") && token[-1].sign != '.' && !token[-1].is_arrow;
    emitter->co = is_taken ? "caw_co" : "co";
}

const char *names_of_variable(struct emitter *emitter, const struct symbol *symbol) {
    return symbol->residence ? FORMAT("%s->%s", emitter->co, symbol->field->name) : symbol->name;
}

/* NULL if the text stays as it is. */
static const char *new_text(struct emitter *emitter, const struct mention *mention) {
    struct symbol *symbol = mention->symbol;
    if (symbol->kind < SYMBOL_TYPEDEF) {
        if (emitter->is_at_file_scope && symbol->is_constexpr && type_is_scalar(symbol->type))
            return FORMAT("((%s)(%s))", SPELL(symbol->type, ""),
                          print_to_string(emitter, NULL, symbol->definition));
        if (emitter->is_at_file_scope)
            return FORMAT("(*(%s)0)", SPELL(type_pointer(emitter->arena, symbol->type), ""));
        return symbol->residence ? names_of_variable(emitter, symbol) : NULL;
    }
    if (mention->defines && (symbol->is_anonymous_member || symbol == emitter->defining))
        return NULL;
    struct symbol *type = type_of(symbol);
    if (emitter->is_at_file_scope)
        names_hoist(emitter, type);
    if (!type->hoisted_name)
        return NULL;
    if (symbol->owner)
        return FORMAT("%s_%s", type->hoisted_name, symbol->name);
    return mention->defines ? tag_reference(emitter, symbol) : symbol->hoisted_name;
}

void names_copy(struct emitter *emitter, unsigned begin, unsigned end) {
    const struct function *function = emitter->function;
    unsigned count = function ? function->mentions.count : 0;
    for (unsigned i = function ? list_search(function->mentions, begin, begin) : 0;
         i < count && function->mentions.at[i]->begin < end; i++) {
        const struct mention *mention = function->mentions.at[i];
        const char *text =
            mention->begin >= begin && mention->end <= end ? new_text(emitter, mention) : NULL;
        if (!text)
            continue;
        if (mention->is_fixed)
            diag_fix(unit_error(emitter->unit, mention->begin,
                                "'%s' has to be rewritten here, but a macro hides it",
                                mention->symbol->name),
                     "copy it to a new variable, and give that to the macro");
        directives_copy(emitter, begin, mention->begin);
        if (mention->defines)
            directives_leave_behind(emitter, mention->begin, mention->end);
        writer_keep_line(emitter->out, mention->begin);
        size_t seam = emitter->out->text->len;
        PUT(text);
        writer_keep_apart(emitter->out, seam);
        begin = mention->end;
    }
    directives_copy(emitter, begin, end);
}

bool names_have_left(const struct emitter *emitter, const struct node *declaration) {
    const struct function *function = emitter->function;
    if (!function)
        return false;
    bool is_only_tags = true;
    each_kid (kid, declaration) {
        const struct symbol *symbol = kid->kind == N_DECLARATOR ? kid->symbol : NULL;
        if (symbol && symbol->kind == SYMBOL_TYPEDEF && symbol->hoisted_name)
            return true;
        is_only_tags &= symbol && symbol->kind == SYMBOL_TAG;
    }
    unsigned first = list_search(function->mentions, begin, declaration->begin);
    const struct mention *mention =
        first < function->mentions.count ? function->mentions.at[first] : NULL;
    return is_only_tags && mention && mention->begin < declaration->end &&
           mention->symbol->kind == SYMBOL_TAG && mention->symbol->hoisted_name;
}

static const char *definition_text(struct emitter *emitter, const struct symbol *type) {
    struct range range = type->definition;
    emitter->defining = type;
    if (type->kind == SYMBOL_TYPEDEF)
        return print_to_string(emitter, NULL, range);
    if (*type->name)
        return FORMAT("%s;", print_to_string(emitter, NULL, range));
    const struct token *opening = token_at(emitter->unit->source, range.begin);
    while (opening->kind != TOKEN_END && opening->sign != '{' && opening->sign != ':')
        opening = token_closer(opening) + 1;
    const char *head = print_to_string(emitter, NULL, (struct range){range.begin, opening->begin});
    return FORMAT("%s %s %s;", g_strchomp((char *)head), type->hoisted_name,
                  print_to_string(emitter, NULL, (struct range){opening->begin, range.end}));
}

/* A definition ends after those of the types that it holds. */
static int compare_definitions(const void *a, const void *b) {
    return ORDER((*(struct edit *const *)a)->end, (*(struct edit *const *)b)->end);
}

/* What a _Pragma says may be hidden in macros, but a `pack` leaves an attribute on the type. */
static bool may_follow_pack(const struct emitter *emitter, const struct symbol *type) {
    const struct unit *unit = emitter->unit;
    const struct source *source = unit->source;
    unsigned begin = emitter->item->begin, end = type->definition.end;
    each_between (directive, source->directives, begin, end)
        if (g_str_equal(directive->operand, "pack"))
            return true;
    each_between (invocation, unit->invocations, begin, end)
        if (invocation->uses_pragma && type->has_attributes)
            return true;
    return false;
}

void names_write_hoisted(struct emitter *emitter) {
    edit_list definitions = {0};
    each (type, emitter->hoisted) {
        if (!type->definition.end)
            continue;
        if (type->kind == SYMBOL_TAG && type->type->kind == TYPE_RECORD &&
            may_follow_pack(emitter, type))
            diag_fix(unit_error(
                         emitter->unit, type->definition.begin,
                         "this type has to move out of the function, away from its '#pragma pack'"),
                     "define it at file scope");
        list_add(emitter->arena, definitions,
                 arena_make(emitter->arena, struct edit, type->definition.begin,
                            type->definition.end, definition_text(emitter, type), 0, 0));
    }
    each (type, emitter->hoisted)
        if (type->kind == SYMBOL_TAG && type->type->kind == TYPE_RECORD) {
            writer_line(emitter->out, type->at);
            PUTF("%s;", tag_reference(emitter, type));
        }
    list_sort(definitions, compare_definitions);
    unsigned done = 0;
    each (definition, definitions) {
        if (definition->end == done)
            continue; /* one declaration with several typedef names */
        done = definition->end;
        writer_line(emitter->out, definition->begin);
        PUT(definition->text);
    }
}

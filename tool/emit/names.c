/* What local names become. A variable in the frame is `co->name`, and a type has the name that the
 * plan gave it. */
#include "emit/emitter.h"

#include "base/token.h"

static const char *hoisted_name(const struct emitter *emitter, const struct symbol *type) {
    const char *name = plan_hoisted_name(emitter->plan, type);
    g_assert(name);
    return name;
}

static const char *tag_reference(struct emitter *emitter, const struct symbol *tag) {
    return FORMAT("%s %s", tag->type->tag->keyword, hoisted_name(emitter, tag));
}

const char *names_of_type(void *context, const struct type *type) {
    struct emitter *emitter = context;
    if (!type->local) {
        const char *name = spell_source_name(type);
        const char *alias = g_hash_table_lookup(emitter->plan->alias_names, name);
        return alias ? alias : name;
    }
    if (type->is_variably_modified)
        return type->name;
    if (!emitter->function)
        return type->meaning ? NULL : spell_source_name(type);
    return type->meaning ? hoisted_name(emitter, type->local) : tag_reference(emitter, type->local);
}

const char *names_of_variable(struct emitter *emitter, const struct symbol *symbol) {
    return symbol->storage->residence ? states_slot(emitter, symbol->field) : symbol->name;
}

/* At file scope a variable stands for a value of its type, or for its constant. */
static const char *stand_in(struct emitter *emitter, const struct symbol *variable, unsigned at) {
    if (variable->is_constexpr && type_is_scalar(variable->type))
        return FORMAT("((%s)(%s))", SPELL(variable->type, ""),
                      print_to_string(emitter, NULL, variable->definition));
    if (symbol_is_aligned_at(variable, at))
        return FORMAT("((struct { %s; } *)0)->v",
                      declaration_text(emitter, NULL, variable, variable->type, "v"));
    return FORMAT("(*(%s)0)", SPELL(type_pointer(emitter->arena, variable->type), ""));
}

/* NULL if the text stays as it is. */
static const char *new_text(struct emitter *emitter, const struct mention *mention) {
    const struct symbol *symbol = mention->symbol;
    if (emitter->is_at_file_scope && !symbol_is_type(symbol))
        return stand_in(emitter, symbol, mention->begin);
    if (!plan_renames(emitter->plan, mention) || (mention->defines && symbol == emitter->defining))
        return NULL;
    if (!symbol_is_type(symbol))
        return names_of_variable(emitter, symbol);
    if (symbol->owner)
        return FORMAT("%s_%s", hoisted_name(emitter, symbol), symbol->name);
    return mention->defines ? tag_reference(emitter, symbol) : hoisted_name(emitter, symbol);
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
    return FORMAT("%s %s %s;", g_strchomp((char *)head), hoisted_name(emitter, type),
                  print_to_string(emitter, NULL, (struct range){opening->begin, range.end}));
}

/* A definition ends after those of the types that it holds. */
static int compare_definitions(const void *a, const void *b) {
    return ORDER((*(struct edit *const *)a)->end, (*(struct edit *const *)b)->end);
}

void names_write_types(struct emitter *emitter) {
    each (alias, emitter->plan->aliases) {
        writer_end_line(emitter->out);
        each (macro, alias->macros)
            PUTF("#pragma push_macro(\"%s\")\n#undef %s\n", macro, macro);
        writer_line(emitter->out, emitter->item->begin);
        PUTF("typedef %s %s;", alias->meaning, alias->name);
        each (macro, alias->macros)
            PUTF("\n#pragma pop_macro(\"%s\")\n", macro);
    }
    edit_list definitions = {0};
    each (type, emitter->plan->hoisted) {
        if (!type->definition.end)
            continue;
        list_add(emitter->arena, definitions,
                 edit_new(emitter->arena, type->definition.begin, type->definition.end,
                          definition_text(emitter, type)));
    }
    emitter->defining = NULL;
    each (type, emitter->plan->hoisted)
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

#include "front/wrappers.h"

#include "base/token.h"

struct binding {
    const char *parameter;
    unsigned begin, end; /* of the argument */
};
typedef LIST(struct binding) binding_list;

/* From the macro's name to the end of its body. */
static const struct source *definition_of(struct reader *reader, const struct macro *macro) {
    CXSourceRange extent = clang_getCursorExtent(macro->definitions.at[0]->cursor);
    CXFile file = NULL;
    unsigned begin = 0, end = 0;
    clang_getFileLocation(clang_getRangeStart(extent), &file, NULL, NULL, &begin);
    clang_getFileLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &end);
    const char *text = clang_getFileContents(reader->parse.unit, file, NULL);
    return source_from_text(reader->arena, "",
                            arena_copy(reader->arena, text + begin, end - begin));
}

/* To the preprocessor only parentheses hide a comma. */
static const struct token *end_of_argument(const struct token *token, bool takes_commas) {
    for (int depth = 0; token->kind != TOKEN_END; token++) {
        if (!depth && (token->sign == ')' || (token->sign == ',' && !takes_commas)))
            break;
        depth += (token->sign == '(') - (token->sign == ')');
    }
    return token;
}

/* Gives none unless every parameter has an argument and the site ends with the last. */
static binding_list bind(struct reader *reader, const struct source *site,
                         const struct source *definition) {
    const struct token *separator = site->tokens + 1;
    binding_list bindings = {0};
    for (const struct token *parameter = definition->tokens + 1; parameter->sign != ')';
         parameter = end_of_argument(parameter, false)) {
        if (separator->sign != parameter++->sign)
            return (binding_list){0};
        bool is_rest = parameter->kind != TOKEN_NAME;
        unsigned begin = separator->end;
        separator = end_of_argument(separator + 1, is_rest);
        const char *name =
            is_rest ? "__VA_ARGS__" : token_text(reader->arena, definition, parameter);
        list_add(reader->arena, bindings,
                 arena_make(reader->arena, struct binding, name, begin, separator->begin));
    }
    return separator->sign == ')' && separator->end == site->size ? bindings : (binding_list){0};
}

/* Names such as __LINE__ have no definition, and depend on where they stand. */
static bool has_plain_arguments(const struct source *source, const struct invocation *site) {
    each_token (token, source, site->begin + 1, site->end) {
        if (g_str_has_prefix(source->text + token->begin, "__") ||
            token_is(source, token, site->name))
            return false;
    }
    each_between (directive, source->directives, site->begin, site->end)
        return false;
    return !site->uses_counter && !site->uses_pragma;
}

static void separate(GString *text, const struct token *token, const struct token *first) {
    if (token != first && token[-1].end != token->begin)
        g_string_append_c(text, ' ');
}

static bool append_argument(struct reader *reader, GString *text, const struct source *source,
                            const binding_list *bindings, const char *name) {
    each (binding, *bindings) {
        if (!g_str_equal(binding->parameter, name))
            continue;
        each_token (token, source, binding->begin, binding->end) {
            separate(text, token, token_at(source, binding->begin));
            g_string_append(text, token_text(reader->arena, source, token));
        }
        return true;
    }
    return false;
}

const char *wrapper_expansion(struct reader *reader, const struct invocation *site,
                              const char *written_site) {
    const struct macro *macro = g_hash_table_lookup(reader->macros, site->name);
    if (!macro || !macro->is_ours || !macro->is_function_like || macro->quotes_or_pastes ||
        macro->definitions.count != 1 || !has_plain_arguments(reader->unit->source, site))
        return NULL;
    const struct source *definition = definition_of(reader, macro);
    const struct source *call = source_from_text(reader->arena, "", written_site);
    binding_list bindings = bind(reader, call, definition);
    if (!bindings.count)
        return NULL;
    GString *text = g_string_new(NULL);
    const struct token *body = token_closer(definition->tokens + 1) + 1;
    each_token (token, definition, body->begin, definition->size) {
        const char *written = token_text(reader->arena, definition, token);
        separate(text, token, body);
        if (!append_argument(reader, text, call, &bindings, written))
            g_string_append(text, written);
    }
    return arena_take(reader->arena, text);
}

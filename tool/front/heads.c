/* The text around a declaration's name, with its macros replaced.
 *
 * Clang forgets an attribute that only gcc knows, so that has to be found in the text, which may be
 * in a header. Running the preprocessor would double the time of a translation. The result is only
 * searched for attributes, so a simple substitution of each macro's latest definition will do. */
#include "front/reader.h"

#include "base/token.h"

#include <limits.h>

struct substitution {
    struct reader *reader;
    unsigned at;        /* the place in the main file, or UINT_MAX for a header */
    GHashTable *active; /* the macros that are being replaced */
};

static void append_token(struct arena *arena, GString *out, const struct source *source,
                         const struct token *token) {
    if (token == source->tokens || token[-1].end != token->begin)
        g_string_append_c(out, ' ');
    g_string_append(out, token_text(arena, source, token));
}

static const char *join(struct arena *arena, const struct source *source, const struct token *from,
                        const struct token *to) {
    GString *text = g_string_new(NULL);
    for (; from < to; from++)
        append_token(arena, text, source, from);
    return g_strchug(arena_take(arena, text));
}

static const CXCursor *definition_in_force(const struct substitution *state, const char *name) {
    const struct macro *macro = g_hash_table_lookup(state->reader->macros, name);
    if (!macro || g_hash_table_contains(state->active, name))
        return NULL;
    const CXCursor *found = NULL;
    each (definition, macro->definitions) {
        unsigned at = place_offset(state->reader, clang_getCursorLocation(definition->cursor));
        if (at == UINT_MAX || at < state->at)
            found = &definition->cursor;
    }
    return found;
}

/* Gives the macro's name, its parameters and its body, word by word. */
static GPtrArray *words_of(struct reader *reader, CXCursor definition) {
    GPtrArray *words = g_ptr_array_new();
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(reader->parse.unit, clang_getCursorExtent(definition), &tokens, &count);
    for (unsigned i = 0; i < count; i++)
        if (clang_getTokenKind(tokens[i]) != CXToken_Comment)
            g_ptr_array_add(words, parse_text(reader->arena, clang_getTokenSpelling(
                                                                 reader->parse.unit, tokens[i])));
    clang_disposeTokens(reader->parse.unit, tokens, count);
    return words;
}

static bool word_is(const GPtrArray *words, unsigned index, const char *text) {
    return index < words->len && g_str_equal(words->pdata[index], text);
}

/* Maps each parameter to its argument, and gives the index of the body's first word. */
static unsigned bind(struct arena *arena, GHashTable *arguments, const GPtrArray *words,
                     const struct source *source, const struct token *open) {
    const struct token *close = token_closer(open), *from = open + 1;
    unsigned i = 2;
    for (; i < words->len && !word_is(words, i, ")"); i++) {
        if (word_is(words, i, ","))
            continue;
        const char *name = word_is(words, i, "...") ? "__VA_ARGS__" : words->pdata[i];
        i += word_is(words, i + 1, "...");
        const struct token *to = from;
        while (to < close && (to->sign != ',' || word_is(words, i, "...")))
            to = MIN(token_closer(to) + 1, close);
        g_hash_table_insert(arguments, (char *)name, (char *)join(arena, source, from, to));
        from = MIN(to + 1, close);
    }
    return i + 1;
}

static const char *substitute(const struct substitution *state, const char *text);

static const char *body_with(const struct substitution *state, const GPtrArray *words,
                             unsigned first, GHashTable *arguments) {
    GString *body = g_string_new(NULL);
    for (unsigned i = first; i < words->len; i++) {
        if (word_is(words, i, "#") || word_is(words, i, "##"))
            continue;
        const char *argument = g_hash_table_lookup(arguments, words->pdata[i]);
        bool is_joined = word_is(words, i - 1, "##");
        g_string_append(body, is_joined ? "" : " ");
        if (!argument)
            g_string_append(body, words->pdata[i]);
        else if (word_is(words, i - 1, "#"))
            source_quote(body, argument);
        else if (is_joined || word_is(words, i + 1, "##"))
            g_string_append(body, argument);
        else
            g_string_append(body, substitute(state, argument));
    }
    return arena_take(state->reader->arena, body);
}

static const char *substitute(const struct substitution *state, const char *text) {
    struct arena *arena = state->reader->arena;
    const struct source *source = source_from_text(arena, "", text);
    GString *out = g_string_new(NULL);
    each_token (token, source, 0, source->size) {
        char *name = token_text(arena, source, token);
        const CXCursor *definition = definition_in_force(state, name);
        bool takes_arguments = definition && clang_Cursor_isMacroFunctionLike(*definition);
        if (!definition || (takes_arguments &&
                            (token[1].sign != '(' || token_closer(token + 1)->kind == TOKEN_END))) {
            append_token(arena, out, source, token);
            continue;
        }
        g_autoptr(GPtrArray) words = words_of(state->reader, *definition);
        g_autoptr(GHashTable) arguments = g_hash_table_new(g_str_hash, g_str_equal);
        unsigned first = takes_arguments ? bind(arena, arguments, words, source, token + 1) : 1;
        token = takes_arguments ? token_closer(token + 1) : token;
        const char *body = body_with(state, words, first, arguments);
        g_hash_table_add(state->active, name);
        g_string_append_printf(out, " %s ", substitute(state, body));
        g_hash_table_remove(state->active, name);
    }
    return g_strstrip(arena_take(arena, out));
}

const char *heads_text(struct reader *reader, CXCursor declaration) {
    CXFile file = NULL;
    unsigned at = 0;
    clang_getExpansionLocation(clang_getCursorLocation(declaration), &file, NULL, NULL, &at);
    bool is_in_main = clang_File_isEqual(file, reader->parse.main_file);
    if (!file ||
        (!is_in_main && g_str_has_prefix(parse_text(reader->arena, clang_getFileName(file)),
                                         reader->our_directory)))
        return "";
    const struct source *source =
        is_in_main ? reader->unit->source : macros_file_source(reader, file);
    if (!source)
        return "";
    const struct token *from = token_at(source, at), *to = from;
    while (from > source->tokens && !(from[-1].sign && strchr(";{}", from[-1].sign)))
        from--;
    while (to->kind != TOKEN_END && !(to->sign && strchr(";{=", to->sign))) {
        to = token_closer(to);
        to += to->kind != TOKEN_END;
    }
    g_autoptr(GHashTable) active = g_hash_table_new(g_str_hash, g_str_equal);
    return substitute(&(struct substitution){reader, is_in_main ? at : UINT_MAX, active},
                      join(reader->arena, source, from, to));
}

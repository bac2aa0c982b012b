#include "base/token.h"

/* Skips line splices, which may stand anywhere (C11 5.1.1.2). */
static const char *unsplice(const char *at) {
    while (*at == '\\') {
        const char *after = at + 1 + strspn(at + 1, " \t");
        if (*after != '\n')
            break;
        at = after + 1;
    }
    return at;
}

static char peek(const char *at) {
    return *unsplice(at);
}

static const char *advance(const char *at) {
    at = unsplice(at);
    return *at ? at + 1 : at;
}

static bool is_name_character(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

/* Stops at a newline outside a comment. */
static const char *skip_blanks(const char *at) {
    for (;;) {
        at = unsplice(at);
        if (*at && strchr(" \t\f\v", *at)) {
            at++;
        } else if (*at == '/' && peek(at + 1) == '/') {
            while (peek(at) && peek(at) != '\n')
                at = advance(at);
        } else if (*at == '/' && peek(at + 1) == '*') {
            at = advance(at + 1);
            while (peek(at) && !(peek(at) == '*' && peek(advance(at)) == '/'))
                at = advance(at);
            at = advance(advance(at));
        } else {
            return at;
        }
    }
}

static const char *skip_quoted(const char *at) {
    char quote = *at++;
    while (peek(at) && peek(at) != '\n' && peek(at) != quote)
        at = peek(at) == '\\' ? advance(advance(at)) : advance(at);
    return peek(at) == quote ? advance(at) : at;
}

static const char *skip_number(const char *at) {
    for (char last = 0;; last = peek(at), at = advance(at)) {
        char c = peek(at);
        bool is_exponent_sign = (c == '+' || c == '-') && last && strchr("eEpP", last);
        bool is_separator = c == '\'' && g_ascii_isalnum(peek(advance(at)));
        if (!is_name_character(c) && c != '.' && !is_exponent_sign && !is_separator)
            return at;
    }
}

static const char *skip_name(const char *at) {
    while (is_name_character(peek(at)) ||
           (peek(at) == '\\' && g_ascii_tolower(peek(advance(at))) == 'u'))
        at = advance(at);
    return at;
}

static const char *scan_punctuator(const char *at, struct token *token) {
    static const char *const digraphs[] = {"<%{", "%>}", "<:[", ":>]", "%:#", "->>"};
    token->kind = TOKEN_PUNCTUATOR;
    token->sign = *at;
    for (size_t i = 0; i < G_N_ELEMENTS(digraphs); i++)
        if (at[0] == digraphs[i][0] && peek(at + 1) == digraphs[i][1]) {
            token->sign = digraphs[i][2];
            token->is_arrow = at[0] == '-';
            return advance(at + 1);
        }
    bool doubled = strchr("+-", *at) && peek(at + 1) == *at;
    if (doubled || (strchr("=!<>+-*/%&|^", *at) && peek(at + 1) == '=')) {
        token->sign = 0;
        return advance(at + 1);
    }
    return at + 1;
}

static struct token scan_token(const char *text, const char *at) {
    struct token token = {.begin = (unsigned)(at - text), .kind = TOKEN_LITERAL};
    const char *end = skip_name(at);
    if (*at == '"' || *at == '\'')
        end = skip_quoted(at);
    else if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(peek(at + 1))))
        end = skip_number(at);
    else if (end == at)
        end = scan_punctuator(at, &token);
    else if ((peek(end) == '"' || peek(end) == '\'') &&
             (size_t)(end - at) <= strspn(at, "LuU8\\\n"))
        end = skip_quoted(unsplice(end));
    else
        token.kind = TOKEN_NAME;
    token.end = (unsigned)(end - text);
    return token;
}

static enum directive_kind classify(const char *keyword) {
    if (g_str_has_prefix(keyword, "if"))
        return DIRECTIVE_IF;
    if (g_str_has_prefix(keyword, "elif"))
        return DIRECTIVE_ELIF;
    if (g_str_equal(keyword, "else"))
        return DIRECTIVE_ELSE;
    if (g_str_equal(keyword, "endif"))
        return DIRECTIVE_ENDIF;
    if (g_str_equal(keyword, "define") || g_str_equal(keyword, "undef"))
        return DIRECTIVE_DEFINE;
    if (g_str_equal(keyword, "include"))
        return DIRECTIVE_INCLUDE;
    if (g_str_equal(keyword, "line") || g_ascii_isdigit(*keyword))
        return DIRECTIVE_LINE;
    return DIRECTIVE_OTHER;
}

static const char *scan_directive(struct arena *arena, struct source *source, struct token hash) {
    const char *words[2] = {"", ""}, *at = skip_blanks(source->text + hash.end);
    for (unsigned count = 0; *at && *at != '\n'; count++) {
        struct token token = scan_token(source->text, at);
        if (count < G_N_ELEMENTS(words))
            words[count] = token_text(arena, source, &token);
        at = skip_blanks(source->text + token.end);
    }
    unsigned end = (unsigned)(advance(at) - source->text);
    list_add(arena, source->directives,
             arena_make(arena, struct directive, hash.begin, end, classify(words[0]), words[1]));
    return at;
}

void token_scan(struct arena *arena, struct source *source) {
    g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(struct token));
    bool starts_line = true;
    for (const char *at = skip_blanks(source->text); *at; at = skip_blanks(at)) {
        if (*at == '\n') {
            starts_line = true;
            at++;
            continue;
        }
        struct token token = scan_token(source->text, at);
        if (starts_line && token.sign == '#') {
            at = scan_directive(arena, source, token);
            continue;
        }
        starts_line = false;
        g_array_append_val(tokens, token);
        at = source->text + token.end;
    }
    source->token_count = tokens->len;
    struct token end = {.begin = source->size, .end = source->size, .kind = TOKEN_END};
    g_array_append_val(tokens, end);
    size_t size = tokens->len * sizeof end;
    source->tokens = memcpy(arena_alloc(arena, size), tokens->data, size);
}

const struct token *token_at(const struct source *source, unsigned offset) {
    unsigned low = 0, high = source->token_count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (source->tokens[middle].begin < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return &source->tokens[low];
}

const struct token *token_before(const struct source *source, unsigned offset) {
    const struct token *token = token_at(source, offset);
    return token == source->tokens ? NULL : token - 1;
}

const struct token *token_closer(const struct token *open) {
    int depth = 0;
    for (; open->kind != TOKEN_END; open++) {
        depth += open->sign == '(' || open->sign == '[' || open->sign == '{';
        depth -= open->sign == ')' || open->sign == ']' || open->sign == '}';
        if (depth <= 0)
            break;
    }
    return open;
}

bool token_is(const struct source *source, const struct token *token, const char *text) {
    const char *at = source->text + token->begin, *end = source->text + token->end;
    for (; at < end && *text && peek(at) == *text; text++)
        at = advance(at);
    return at >= end && !*text;
}

bool token_is_attribute(const struct source *source, const struct token *token) {
    return token_is(source, token, "__attribute__") || token_is(source, token, "__attribute");
}

bool token_is_tag_keyword(const struct source *source, const struct token *token) {
    return token_is(source, token, "struct") || token_is(source, token, "union") ||
           token_is(source, token, "enum");
}

char *token_text(struct arena *arena, const struct source *source, const struct token *token) {
    char *text = arena_alloc(arena, token->end - token->begin + 1), *to = text;
    for (const char *at = source->text + token->begin; at < source->text + token->end;
         at = advance(at))
        *to++ = peek(at);
    return text;
}

bool token_same(const struct source *a, const struct token *in_a, const struct source *b,
                const struct token *in_b) {
    unsigned length = in_a->end - in_a->begin;
    return length == in_b->end - in_b->begin &&
           memcmp(a->text + in_a->begin, b->text + in_b->begin, length) == 0;
}

/* Compares three tokens. One of our names, as in `await caw_race(`, may have become another. */
static bool start_alike(const struct source *a, const struct token *in_a, const struct source *b,
                        const struct token *in_b) {
    for (int i = 0; i < 3 && in_a[i].kind != TOKEN_END; i++) {
        bool are_ours = i && g_str_has_prefix(a->text + in_a[i].begin, "caw__") &&
                        g_str_has_prefix(b->text + in_b[i].begin, "caw_");
        if (in_b[i].kind == TOKEN_END || !(are_ours || token_same(a, in_a + i, b, in_b + i)))
            return false;
    }
    return true;
}

enum { FURTHEST_SEARCH = 200 };

/* How many places before `sought` start alike, and came of the same `origin`. -1 if it is too far.
 */
static int count_earlier(const struct source *source, const struct token *sought, unsigned origin) {
    int count = 0;
    for (const struct token *other = sought; other > source->tokens;) {
        if (sought - other == FURTHEST_SEARCH)
            return -1;
        unsigned from = (--other)->begin;
        source_original(source, &from);
        if (from != origin)
            break;
        count += start_alike(source, sought, source, other);
    }
    return count;
}

/* What `sought` was, in the rest of the original's line from `origin` on; or NULL. */
static const struct token *find_written(const struct source *source, const struct token *sought,
                                        const struct source *original, unsigned origin) {
    int earlier = count_earlier(source, sought, origin);
    if (earlier < 0)
        return NULL;
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    const struct token *first = token_at(original, origin);
    for (const struct token *token = first;
         token->kind != TOKEN_END && token - first < FURTHEST_SEARCH &&
         !source_newlines(original, origin, token->begin);
         token++)
        if (start_alike(source, sought, original, token))
            g_ptr_array_add(alike, (void *)token);
    /* A macro may use its argument several times. */
    return alike->len ? alike->pdata[(unsigned)earlier % alike->len] : NULL;
}

const struct source *token_original(const struct source *source, unsigned *offset, bool *is_found) {
    const struct token *sought = token_at(source, *offset);
    bool is_token = sought->kind != TOKEN_END && sought->begin == *offset;
    bool is_edited =
        source_original_end(source, *offset + 1) != source_original_end(source, *offset) + 1;
    const struct source *original = source_original(source, offset);
    const struct token *written =
        is_edited && is_token ? find_written(source, sought, original, *offset) : NULL;
    if (written)
        *offset = written->begin;
    *is_found = written || !is_edited;
    return original;
}

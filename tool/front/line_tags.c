#include "front/line_tags.h"

#include "base/token.h"

#define TAG "CAW__WRITTEN_AT_"

static bool ends_argument(const struct token *token) {
    return token->sign == ',' || token->sign == ')';
}

/* An argument of one token is likely to be pasted, and a name has to stay next to its `(`. */
static bool may_have_tag(const struct token *token) {
    return !ends_argument(token) && !ends_argument(token + 1) && token[-1].sign != '.' &&
           !token[-1].is_arrow && !(token->sign == '(' && token[-1].kind == TOKEN_NAME);
}

bool line_tags_are_wanted(const struct unit *unit, const struct invocation *site) {
    return source_newlines(unit->source, site->begin, site->end);
}

static void add_tag(GString *text, const struct source *source, unsigned *done, unsigned at,
                    const char *space, unsigned from) {
    g_string_append_len(text, source->text + *done, at - *done);
    g_string_append_printf(text, "%s" TAG "%u ", space, from);
    *done = at;
}

const char *line_tags_add(const struct unit *unit, const struct invocation *site) {
    const struct source *source = unit->source;
    GString *text = g_string_new(NULL);
    unsigned done = site->begin, depth = 0;
    bool is_tagged = false;
    each_token (token, source, site->begin + 1, site->end) {
        bool starts_argument = depth == 1 && (token[-1].sign == '(' || token[-1].sign == ',');
        if (depth && may_have_tag(token) &&
            (starts_argument || source_newlines(source, token[-1].begin, token->begin))) {
            add_tag(text, source, &done, token->begin, "", token->begin);
            is_tagged = true;
        } else if (depth == 1 && is_tagged && ends_argument(token)) {
            /* The macro's own text follows. */
            add_tag(text, source, &done, token[-1].end, " ", site->begin);
            is_tagged = false;
        }
        depth += (token->sign == '(') - (token->sign == ')');
    }
    g_string_append_len(text, source->text + done, site->end - done);
    return arena_take(unit->arena, text);
}

static void drop_spaces(GString *text) {
    while (text->len && text->str[text->len - 1] == ' ')
        g_string_truncate(text, text->len - 1);
}

/* Goes down that many lines, and indents as the source's line at `offset` is. */
static void break_line(GString *text, unsigned breaks, const struct source *source,
                       unsigned offset) {
    const char *line = source->text + source->line_starts[source_line_index(source, offset)];
    drop_spaces(text);
    while (breaks--)
        g_string_append_c(text, '\n');
    g_string_append_len(text, line, (gssize)strspn(line, " \t"));
}

/* Turns the tags into line breaks and origins. One that has been quoted or pasted just goes. */
static void remove_tags(const struct unit *unit, struct edit *edit, const char *tagged) {
    const struct source *tokens = source_from_text(unit->arena, "", tagged);
    GString *text = g_string_new(NULL);
    unsigned line = 0;
    const char *done = tagged;
    for (const char *tag; (tag = strstr(done, TAG));) {
        g_string_append_len(text, done, tag - done);
        char *after = NULL;
        unsigned from = (unsigned)g_ascii_strtoull(tag + strlen(TAG), &after, 10);
        unsigned at = (unsigned)(tag - tagged);
        bool closes = from == edit->begin;
        done = after + (*after == ' ' && !closes);
        if (closes)
            drop_spaces(text);
        if (token_at(tokens, at)->begin != at || from < edit->begin || from >= edit->end)
            continue;
        unsigned wanted = source_newlines(unit->source, edit->begin, from);
        if (wanted > line)
            break_line(text, wanted - line, unit->source, from);
        line = MAX(line, wanted);
        list_add(unit->arena, edit->origins,
                 arena_make(unit->arena, struct edit_origin, (unsigned)text->len, from));
    }
    edit->text = arena_take(unit->arena, g_string_append(text, done));
}

static bool have_same_tokens(const struct source *a, const struct source *b) {
    for (unsigned i = 0; i < MIN(a->token_count, b->token_count); i++)
        if (!token_same(a, a->tokens + i, b, b->tokens + i))
            return false;
    return a->token_count == b->token_count;
}

struct edit *line_tags_follow(const struct unit *unit, const struct invocation *site,
                              const char *expansion, const char *tagged) {
    struct arena *arena = unit->arena;
    struct edit *edit = edit_new(arena, site->begin, site->end, expansion);
    unsigned missing = source_newlines(unit->source, site->begin, site->end);
    if (tagged && missing) {
        remove_tags(unit, edit, tagged);
        const struct source *untagged = source_from_text(arena, "", edit->text);
        if (have_same_tokens(untagged, source_from_text(arena, "", expansion)))
            missing -= untagged->line_count - 1;
        else
            edit = edit_new(arena, site->begin, site->end, expansion);
    }
    g_autofree char *padding = g_strnfill(missing, '\n');
    edit->text = arena_format(arena, "%s%s", edit->text, padding);
    return edit;
}

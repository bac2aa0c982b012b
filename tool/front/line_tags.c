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

const char *line_tags_add(const struct unit *unit, const struct invocation *site) {
    const struct source *source = unit->source;
    GString *text = g_string_new(NULL);
    unsigned done = site->begin, depth = 0;
    bool spans_lines = source_newlines(source, site->begin, site->end);
    each_token (token, source, site->begin + 1, spans_lines ? site->end : 0) {
        bool starts_argument = depth == 1 && (token[-1].sign == '(' || token[-1].sign == ',');
        if (depth && may_have_tag(token) &&
            (starts_argument || source_newlines(source, token[-1].begin, token->begin))) {
            g_string_append_len(text, source->text + done, token->begin - done);
            g_string_append_printf(text, TAG "%u ", token->begin);
            done = token->begin;
        }
        depth += (token->sign == '(') - (token->sign == ')');
    }
    g_string_append_len(text, source->text + done, site->end - done);
    return arena_take(unit->arena, text);
}

/* `offset` is at the start of its line, or else that line is not ahead of the text. */
static void break_line(GString *text, const struct source *source, unsigned offset,
                       unsigned breaks) {
    const char *line = source->text + source->line_starts[source_line_index(source, offset)];
    while (text->len && text->str[text->len - 1] == ' ')
        g_string_truncate(text, text->len - 1);
    while (breaks--)
        g_string_append_c(text, '\n');
    g_string_append_len(text, line, (gssize)strspn(line, " \t"));
}

struct edit *line_tags_follow(const struct unit *unit, const struct invocation *site,
                              const char *expansion) {
    const struct source *source = unit->source, *tagged = NULL;
    struct edit *edit = edit_new(unit->arena, site->begin, site->end, NULL);
    GString *text = g_string_new(NULL);
    unsigned line = 0, lines = source_newlines(source, site->begin, site->end);
    const char *done = expansion;
    for (const char *tag; lines && (tag = strstr(done, TAG));) {
        tagged = tagged ? tagged : source_from_text(unit->arena, "", expansion);
        g_string_append_len(text, done, tag - done);
        char *after = NULL;
        unsigned from = (unsigned)g_ascii_strtoull(tag + strlen(TAG), &after, 10);
        unsigned at = (unsigned)(tag - expansion);
        done = after + (*after == ' ');
        if (token_at(tagged, at)->begin != at || from < site->begin || from >= site->end)
            continue; /* it has been quoted or pasted */
        unsigned wanted = source_newlines(source, site->begin, from);
        if (wanted > line)
            break_line(text, source, from, wanted - line);
        line = MAX(line, wanted);
        list_add(unit->arena, edit->origins,
                 arena_make(unit->arena, struct edit_origin, (unsigned)text->len, from));
    }
    g_string_append(text, done);
    while (line++ < lines)
        g_string_append_c(text, '\n');
    edit->text = arena_take(unit->arena, text);
    return edit;
}

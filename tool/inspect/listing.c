/* The text in the model: places, the user's source, and the generated code that came of it. */
#include "inspect/builder.h"

#include "base/seams.h"
#include "base/token.h"

enum { LONGEST_QUOTE = 100, REPLACEMENT_CHARACTER = 0xfffd };

struct model_place listing_place(const struct unit *unit, unsigned offset) {
    const struct source *original = token_original(unit->source, &offset, &(bool){false});
    struct position position = source_position(original, offset);
    return (struct model_place){position.line, position.column, seams_row(original, offset)};
}

char *listing_text(struct arena *arena, const char *text, size_t length) {
    GString *out = g_string_sized_new(length);
    for (const char *at = text, *end = text + length; at < end;) {
        gunichar character = g_utf8_get_char_validated(at, end - at);
        bool is_utf8 = g_unichar_validate(character);
        if (!is_utf8)
            character = (unsigned char)*at;
        at = is_utf8 ? g_utf8_next_char(at) : at + 1;
        bool is_control = g_unichar_iscntrl(character) && character != '\t';
        g_string_append_unichar(out, is_control ? REPLACEMENT_CHARACTER : character);
    }
    return arena_take(arena, out);
}

/* The end of a word or a macro with its operand, as in `await table[i].call(x)`. */
static unsigned end_of_use(const struct token *token) {
    const struct token *last =
        token->sign == '(' ? token_closer(token) : token + (token[1].kind == TOKEN_NAME);
    while (last->kind != TOKEN_END && last[1].kind != TOKEN_END)
        if (last[1].sign == '(' || last[1].sign == '[')
            last = token_closer(last + 1);
        else if (last[1].sign == '.' || last[1].is_arrow)
            last += 2;
        else
            break;
    return last->end;
}

void listing_quote(const struct unit *unit, struct model_state *state, struct range range) {
    unsigned first_end = source_original_end(unit->source, range.begin + 1);
    bool is_found = false;
    const struct source *source = token_original(unit->source, &range.begin, &is_found);
    range.end = source_original_end(unit->source, range.end);
    const struct token *first = token_at(source, range.begin);
    /* The range of what a macro made runs to the end of the whole invocation. */
    if (!is_found || range.end <= range.begin)
        range.end = range.begin + (unsigned)strcspn(source->text + range.begin, "\n");
    else if (state->id && first_end > first->end)
        range.end = MIN(range.end, end_of_use(first));
    while (range.end > range.begin && strchr(" \t\n;", source->text[range.end - 1]))
        range.end--;
    state->last_row = seams_row(source, range.end);

    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *at = source->text + range.begin; at < source->text + range.end; at++)
        if (!g_ascii_isspace(*at) || !g_ascii_isspace(at[1]))
            g_string_append_c(line, g_ascii_isspace(*at) ? ' ' : *at);
    const char *text = listing_text(unit->arena, line->str, line->len);
    if (g_utf8_strlen(text, -1) > LONGEST_QUOTE)
        text = arena_format(unit->arena, "%.*s...",
                            (int)(g_utf8_offset_to_pointer(text, LONGEST_QUOTE) - text), text);
    state->text = text;
}

static struct model_line *line_at(struct arena *arena, const char *text, unsigned row) {
    return arena_make(arena, struct model_line,
                      .text = listing_text(arena, text, strcspn(text, "\n")), .row = row);
}

void listing_add_source(const struct builder *builder) {
    unsigned begin = builder->function->item->begin;
    unsigned end = source_original_end(builder->unit->source, builder->function->body->end);
    const struct source *source = source_original(builder->unit->source, &begin);
    unsigned row = seams_row(source, begin), last = source_line_index(source, end);
    for (unsigned index = source_line_index(source, begin); index <= last; index++) {
        unsigned start = source->line_starts[index];
        list_add(builder->arena, builder->coroutine->source,
                 line_at(builder->arena, source->text + start, row++));
        list_last(builder->coroutine->source)->line = source_position(source, start).line;
    }
}

static const struct model_field *field_used(const struct builder *builder,
                                            const struct member_use *use) {
    if (use->field)
        return g_hash_table_lookup(builder->fields,
                                   use->field->same_as ? use->field->same_as : use->field);
    each (field, builder->coroutine->header)
        if (g_str_equal(field->name, use->name))
            return field;
    return NULL;
}

void listing_add_code(const struct builder *builder, const listed_line_list *lines) {
    struct model_coroutine *coroutine = builder->coroutine;
    each (listed, *lines) {
        struct model_line *line =
            line_at(builder->arena, listed->text,
                    listed->at ? listing_place(builder->unit, listed->at).row : 0);
        line->state = listed->state ? coroutine->states.at[listed->state->id] : NULL;
        line->is_resume = listed->is_resume;
        each (use, listed->members)
            list_add(builder->arena, line->fields, field_used(builder, use));
        list_add(builder->arena, coroutine->code, line);
    }
}

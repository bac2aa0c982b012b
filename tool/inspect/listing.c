/* The text in the model: places, the user's source, and the generated code that came of it. */
#include "inspect/builder.h"

#include "base/seams.h"

enum { LONGEST_QUOTE = 100, REPLACEMENT_CHARACTER = 0xfffd };

static unsigned row_of(const struct source *source, unsigned offset) {
    const struct source *original = source_original(source, &offset);
    return seams_row(original, offset);
}

struct model_place listing_place(const struct unit *unit, unsigned offset) {
    unsigned line = source_position(unit->source, offset).line;
    const struct source *original = source_original(unit->source, &offset);
    unsigned index = source_line_index(original, offset);
    return (struct model_place){line, offset - original->line_starts[index] + 1,
                                seams_row(original, offset)};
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

void listing_quote(const struct unit *unit, struct model_state *state, struct range range) {
    const struct source *source = source_original(unit->source, &range.begin);
    source_original(unit->source, &range.end);
    /* Of what a macro made, only the start of the invocation is known. */
    if (range.end <= range.begin)
        range.end = range.begin + (unsigned)strcspn(source->text + range.begin, ";\n");
    while (range.end > range.begin && g_ascii_isspace(source->text[range.end - 1]))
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
    return arena_make(arena, struct model_line, listing_text(arena, text, strcspn(text, "\n")),
                      row);
}

void listing_add_source(const struct builder *builder) {
    unsigned begin = builder->function->item->begin, end = builder->function->body->end;
    const struct source *source = source_original(builder->unit->source, &begin);
    source_original(builder->unit->source, &end);
    unsigned row = seams_row(source, begin), last = source_line_index(source, end);
    for (unsigned index = source_line_index(source, begin); index <= last; index++)
        list_add(builder->arena, builder->coroutine->source,
                 line_at(builder->arena, source->text + source->line_starts[index], row++));
}

/* Follows the translation as a compiler would. */
struct follower {
    GHashTable *coroutines;            /* by the line that opens the frame's struct */
    struct model_coroutine *coroutine; /* whose code this is, or NULL */
    GHashTable *rows;                  /* of its source, by line */
    unsigned line;
    bool is_generated; /* inside CAW__GENERATED */
};

static void enter(struct follower *follower, const struct unit *unit,
                  struct model_coroutine *coroutine) {
    const struct function *function = g_hash_table_lookup(unit->functions_by_name, coroutine->name);
    const struct source *source = unit->source;
    follower->coroutine = coroutine;
    g_hash_table_remove_all(follower->rows);
    unsigned last = source_line_index(source, function->body->end);
    for (unsigned i = source_line_index(source, function->item->begin); i <= last; i++) {
        unsigned offset = source->line_starts[i];
        g_hash_table_insert(follower->rows, GUINT_TO_POINTER(source_position(source, offset).line),
                            GUINT_TO_POINTER(row_of(source, offset)));
    }
}

/* Whether the line is there only to steer the compiler's messages and debug information. */
static bool follow_scaffolding(struct follower *follower, const char *words) {
    if (g_str_has_prefix(words, "#line ")) {
        follower->line = (unsigned)g_ascii_strtoull(words + strlen("#line "), NULL, 10) - 1;
    } else if (g_str_equal(words, "#define CAW__GENERATED")) {
        follower->is_generated = true;
    } else if (g_str_has_suffix(words, "CAW__GENERATED")) {
        follower->is_generated = false;
    } else if (g_str_has_prefix(words, "CAW__END_MACHINE")) {
        follower->coroutine = NULL;
    } else {
        return g_str_has_prefix(words, "CAW__BEGIN_") || g_str_equal(words, "CAW__END_FRAME") ||
               g_str_has_prefix(words, "CAW__VARIABLES(");
    }
    return true;
}

void listing_add_code(const struct unit *unit, const char *code, const struct model *model) {
    struct arena *arena = unit->arena;
    struct follower follower = {arena_names(arena), .rows = arena_addresses(arena)};
    each (coroutine, model->coroutines)
        g_hash_table_insert(follower.coroutines,
                            arena_format(arena, "struct %s_co_frame {", coroutine->name),
                            coroutine);
    for (const char *at = code; *at; follower.line++) {
        size_t length = strcspn(at, "\n");
        g_autofree char *text = g_strndup(at, length);
        bool is_continued =
            g_str_has_suffix(text, " \\") &&
            (follower.is_generated || g_str_has_prefix(text, "#define CAW__GENERATED"));
        if (is_continued)
            text[length - strlen(" \\")] = '\0';
        at += length + (at[length] == '\n');
        if (follow_scaffolding(&follower, text + strspn(text, " ")))
            continue;
        struct model_coroutine *opened = g_hash_table_lookup(follower.coroutines, text);
        if (opened && follower.is_generated)
            enter(&follower, unit, opened);
        if (!follower.coroutine)
            continue;
        void *row = g_hash_table_lookup(follower.rows, GUINT_TO_POINTER(follower.line));
        /* A lone closing brace makes no code, so the emitter leaves it on any line. */
        if (g_str_equal(text + strspn(text, " "), "}") && follower.coroutine->code.count)
            row = GUINT_TO_POINTER(list_last(follower.coroutine->code)->row);
        list_add(arena, follower.coroutine->code,
                 line_at(arena, text, follower.is_generated ? 0 : GPOINTER_TO_UINT(row)));
    }
}

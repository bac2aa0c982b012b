// REQUIRES: native
// RUN: %gcc -Wall -Wextra -Werror -I %root/test/support %s %rooms -o %t && %t

/* Seeded fuzzing of the token scanner, and of the edits that splice text into a source. */
#include <string.h>

#include "base/source.h"
#include "base/token.h"
#include "check.h"

#define PICK(choices) choices[g_random_int_range(0, G_N_ELEMENTS(choices))]

static const char *const TOKENS[] = {"x", "await", "größe",  "L",      "0x1p+3",   "1'000", ".5e-1",
                                     "(", "}",     "<%",     "->",     "+=",       "/",     "'\\''",
                                     ";", "'\"'",  "u8\"\"", "\"/*\"", "\"\\\\\"", "L'a'"};
static const char *const GAPS[] = {
    " ", "\n", "\t", " /* \" \n */", " // ' /*\n", "\n # define A \"//\" /*\n*/ b\n"};

static void append_spliced(GString *text, const char *piece) {
    for (; *piece; piece++) {
        g_string_append_c(text, *piece);
        if (*piece != '\\' && g_random_int_range(0, 12) == 0)
            g_string_append(text, "\\\n");
    }
}

/* Whatever comments, directives and line splices stand between tokens, the tokens come back. */
static void finds_tokens(struct arena *arena) {
    enum { COUNT = 20 };
    const char *written[COUNT];
    unsigned directives = 0;
    GString *text = g_string_new(NULL);
    for (int i = 0; i < COUNT; i++) {
        const char *gap = PICK(GAPS);
        append_spliced(text, written[i] = PICK(TOKENS));
        append_spliced(text, gap);
        directives += strchr(gap, '#') != NULL;
    }
    const struct source *source = source_from_text(arena, "", arena_take(arena, text));
    CHECK_EQ(source->token_count, COUNT);
    CHECK_EQ(source->directives.count, directives);
    for (int i = 0; i < COUNT; i++) {
        CHECK(token_is(source, &source->tokens[i], written[i]));
        CHECK(strcmp(token_text(arena, source, &source->tokens[i]), written[i]) == 0);
    }
}

static const char *noise(struct arena *arena, int longest) {
    static const char bytes[] = "\\\\\n\n\"'/*#%:<>u8.e+ (){\xff";
    int length = g_random_int_range(0, longest);
    char *text = arena_alloc(arena, (size_t)length + 1);
    for (int i = 0; i < length; i++)
        text[i] = bytes[g_random_int_range(0, sizeof bytes - 1)];
    return text;
}

static void survives_noise(const struct source *source) {
    unsigned done = 0;
    each_token (token, source, 0, source->size) {
        CHECK(done <= token->begin && token->begin < token->end && token->end <= source->size);
        CHECK(token_at(source, token->begin) == token && token_closer(token) >= token);
        done = token->end;
    }
    each (directive, source->directives)
        CHECK(directive->begin < directive->end && directive->end <= source->size);
}

/* Each byte of an edited copy leads back to the same byte, or to the edit that made it. */
static void maps_edits_back(struct arena *arena, const struct source *source) {
    edit_list edits = {0};
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) origins = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned at = 0, length; at < source->size; at += length) {
        bool is_edit = g_random_int_range(0, 6) == 0;
        const char *new = is_edit ? noise(arena, 5) : arena_copy(arena, source->text + at, 1);
        length = is_edit ? (unsigned)g_random_int_range(0, (int)(source->size - at) / 4 + 2) : 1;
        if (is_edit)
            list_add(arena, edits, edit_new(arena, at, at + length, new));
        for (g_string_append(text, new); origins->len < text->len;)
            g_array_append_val(origins, at);
    }
    const struct source *edited = source_edit(arena, source, edits);
    CHECK(strcmp(edited->text, text->str) == 0);
    for (unsigned at = 0; at < edited->size; at++) {
        unsigned origin = at;
        CHECK(source_original(edited, &origin) == source);
        CHECK_EQ(origin, g_array_index(origins, unsigned, at));
    }
}

int main(void) {
    g_random_set_seed(1);
    for (int round = 0; round < 3000; round++) {
        struct arena *arena = arena_new();
        const struct source *source = source_from_text(arena, "", noise(arena, 60));
        finds_tokens(arena);
        survives_noise(source);
        maps_edits_back(arena, source);
        arena_free(arena);
    }
}

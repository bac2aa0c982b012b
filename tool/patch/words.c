/* A header gets the prefixed words, which mean nothing to the C++ and plain C that include it, and
 * take no names from them. A source file gets the short words, unless they may be names there. */
#include "patch/words.h"

bool words_chooses_features(const char *macro) {
    return macro[0] == '_' &&
           (g_str_has_suffix(macro, "_SOURCE") || g_str_has_suffix(macro, "_SOURCE_EXTENDED") ||
            g_str_equal(macro, "_FILE_OFFSET_BITS") || g_str_equal(macro, "_TIME_BITS") ||
            g_str_has_prefix(macro, "__STDC_WANT_"));
}

/* Whether no conditional leaves out the text at `from` and keeps that at `to`. */
static bool is_in_force(const struct source *text, unsigned from, unsigned to) {
    int depth = 0;
    each_between (directive, text->directives, from, to) {
        if (!depth && directive_is_conditional(directive) && directive->kind != DIRECTIVE_IF)
            return false;
        depth += (directive->kind == DIRECTIVE_IF) - (directive->kind == DIRECTIVE_ENDIF);
    }
    return true;
}

/* Whether one of the headers is included in time for all the edits. */
static bool includes(const struct file *file, const char *const *headers) {
    const struct source *text = file->text;
    each (directive, text->directives)
        for (const char *const *header = headers; *header; header++)
            if (directive->kind == DIRECTIVE_INCLUDE &&
                directive->end <= file->edits.at[0]->begin &&
                g_strstr_len(text->text + directive->begin, directive->end - directive->begin,
                             *header) &&
                is_in_force(text, directive->end, list_last(file->edits)->begin))
                return true;
    return false;
}

/* Among the directives that the file opens with: after its includes, or else inside its guard. */
static unsigned place_of_include(const struct file *file) {
    const struct source *text = file->text;
    unsigned limit = MIN(text->tokens[0].begin, file->edits.at[0]->begin);
    unsigned place = text->directives.count ? MIN(text->directives.at[0]->begin, limit) : limit;
    bool is_due = false;
    const struct directive *previous = NULL;
    each (directive, text->directives) {
        if (directive->end > limit)
            break;
        bool is_guard = previous == text->directives.at[0] && previous->kind == DIRECTIVE_IF &&
                        g_str_equal(previous->operand, directive->operand);
        is_due |= directive->kind == DIRECTIVE_INCLUDE || is_guard ||
                  g_str_equal(directive->operand, "once") ||
                  words_chooses_features(directive->operand);
        if (is_due && is_in_force(text, directive->end, list_last(file->edits)->begin)) {
            place = directive->end;
            is_due = false;
        }
        previous = directive;
    }
    return place;
}

static int compare_edits(const void *left, const void *right) {
    const struct edit *a = *(struct edit *const *)left, *b = *(struct edit *const *)right;
    return a->begin != b->begin ? ORDER(a->begin, b->begin) : ORDER(a->new_begin, b->new_begin);
}

static void add_include(struct arena *arena, struct file *file, unsigned place,
                        const char *header) {
    const char *newline = place && file->text->text[place - 1] != '\n' ? "\n" : "";
    list_add(arena, file->edits,
             edit_new(arena, place, place,
                      arena_format(arena, "%s#include <cawait/%s>\n", newline, header)));
    list_sort(file->edits, compare_edits);
}

edit_list words_spell(struct arena *arena, struct file *file) {
    list_sort(file->edits, compare_edits);
    bool is_short =
        includes(file, (const char *[]){"<cawait.h>", "\"cawait.h\"", "cawait/keywords.h", NULL});
    if (!is_short && !includes(file, (const char *[]){"cawait/", NULL})) {
        unsigned place = place_of_include(file);
        bool is_early = file->features_chosen > place;
        is_short = !is_early && !file->is_included && !file->meets_namesake;
        add_include(arena, file, place,
                    is_early   ? "core/adopted.h"
                    : is_short ? "keywords.h"
                               : "core.h");
    }
    each (edit, file->edits) {
        GString *text = g_string_new(edit->text);
        g_string_replace(text, "$async ", is_short ? "async " : "caw_async ", 0);
        g_string_replace(text, "$await ", is_short ? "await " : "caw_await ", 0);
        edit->text = arena_take(arena, text);
    }
    return file->edits;
}

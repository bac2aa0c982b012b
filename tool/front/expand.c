#include "front/expand.h"

#include "base/token.h"
#include "front/impersonation.h"
#include "front/line_tags.h"
#include "front/severities.h"
#include "front/wrappers.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define SITE_BEGIN "CAW__SITE_BEGIN"
#define SITE_END "CAW__SITE_END"

/* Once one use of __COUNTER__ has become a number, the others would count differently. */
static void keep_counter_in_step(struct reader *reader) {
    bool any = false;
    each (invocation, reader->unit->invocations)
        any = any || (invocation->must_expand && invocation->uses_counter);
    each (invocation, reader->unit->invocations)
        invocation->must_expand |= any && invocation->uses_counter;
}

/* Clang's macros expand to builtins that gcc lacks, ours read better unexpanded, and one that names
 * itself would be expanded a second time by the next parse. Constants and the system's macros are
 * left for the final compiler, whose target may differ. */
static bool is_kept(struct reader *reader, struct macro *macro, const struct invocation *site,
                    bool keeps_macros) {
    if (macro->is_word || (g_str_equal(macro->name, site->name) && !site->is_compilers))
        return false;
    if (macro->is_ours && g_str_has_prefix(macro->name, "CAW__JOIN"))
        return false; /* it makes a name, which would take another round to expose */
    if (macro->is_compilers || macro->is_ours)
        return keeps_macros && !macro_holds_word(reader, macro);
    if (keeps_macros && (macro->is_system || macro_is_constant(reader, macro)))
        return !macro_holds_word(reader, macro);
    return macro_reaches(reader, macro, macro->name) && !macro_holds_word(reader, macro);
}

typedef LIST(const char) text_list;

static const char *site_text(const struct unit *unit, const struct invocation *site,
                             struct expansion how) {
    return how.keeps_lines && line_tags_are_wanted(unit, site)
               ? line_tags_add(unit, site)
               : arena_copy(unit->arena, unit->source->text + site->begin, site->end - site->begin);
}

static const char *marked_site(struct reader *reader, const struct invocation *site,
                               struct expansion how, bool keeps_pragmas) {
    const struct source *source = reader->unit->source;
    macro_list reached = macros_reached(reader, site);
    GString *text = g_string_new("\n");
    g_autoptr(GString) after = g_string_new(NULL);
    each (macro, reached)
        if (is_kept(reader, macro, site, how.keeps_macros)) {
            g_string_append_printf(text, "#pragma push_macro(\"%s\")\n#undef %s\n", macro->name,
                                   macro->name);
            g_string_append_printf(after, "#pragma pop_macro(\"%s\")\n", macro->name);
        }
    /* clang would drop a pragma about a warning that it does not know. */
    if (keeps_pragmas) {
        g_string_append(text, "#pragma push_macro(\"_Pragma\")\n#undef _Pragma\n");
        g_string_append(after, "#pragma pop_macro(\"_Pragma\")\n");
    }
    g_string_append_printf(text, "#line %u\n" SITE_BEGIN " ",
                           source_position(source, site->begin).line);
    g_string_append(text, site_text(reader->unit, site, how));
    g_string_append_printf(text, " " SITE_END "\n%s#line %u\n", after->str,
                           source_position(source, site->end).line);
    return arena_take(reader->arena, text);
}

static void read_from(void *descriptor) {
    dup2(GPOINTER_TO_INT(descriptor), STDIN_FILENO);
}

static void remove_file(void *path) {
    g_unlink(path);
    g_free(path);
}

/* Gives a descriptor, or -1. The file's path is added to `files`. */
static int write_temporary(GPtrArray *files, const char *text, GError **error) {
    char *path = NULL;
    int descriptor = g_file_open_tmp("cawait-XXXXXX", &path, error);
    if (descriptor < 0)
        return -1;
    g_ptr_array_add(files, path);
    if (g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error))
        return descriptor;
    close(descriptor);
    return -1;
}

/* Of two for one file, the later counts. */
static bool add_overlays(GStrvBuilder *builder, const struct unit *unit, overlay_list headers,
                         GPtrArray *files, GError **error) {
    each (header, headers) {
        int descriptor = write_temporary(files, header->text, error);
        if (descriptor < 0)
            return false;
        close(descriptor);
        const char *mapping =
            arena_format(unit->arena, "%s;%s", header->path, (char *)files->pdata[files->len - 1]);
        g_strv_builder_add_many(builder, "-Xclang", "-remap-file", "-Xclang", mapping, NULL);
    }
    return true;
}

/* The text arrives as /dev/fd/0, beside which there is nothing for an #include to find. */
char *expand_preprocess(const struct unit *unit, const char *clang, const char *const *flags,
                        const char *marked, overlay_list headers, GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(remove_file);
    g_autofree char *directory = g_path_get_dirname(unit->source->path);
    g_autofree char *text = g_strdup(marked);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, clang, "-E", "-P", "-w", "-iquote", directory, NULL);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    parse_add_flags(kept, flags, marked);
    g_strv_builder_addv(builder, (const char **)kept->pdata);
    if (unit->impersonation) {
        each (flag, unit->impersonation->flags)
            g_strv_builder_add(builder, flag);
        impersonation_rename(unit->impersonation, text);
    }
    if ((unit->impersonation &&
         !add_overlays(builder, unit, unit->impersonation->headers, files, error)) ||
        !add_overlays(builder, unit, headers, files, error))
        return NULL;
    g_strv_builder_add_many(builder, "-D__CAWAIT__=1", "-DCAW__EXPANDING", "-xc", "/dev/fd/0",
                            NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    int descriptor = write_temporary(files, text, error), status = 0;
    if (descriptor < 0)
        return NULL;
    char *output = NULL;
    g_autofree char *complaints = NULL;
    /* A flag may name one of our descriptors. */
    if (g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                     read_from, GINT_TO_POINTER(descriptor), &output, &complaints, &status,
                     error) &&
        g_spawn_check_wait_status(status, error))
        impersonation_restore(output);
    else
        g_clear_pointer(&output, g_free);
    if (!output && complaints && *complaints)
        g_prefix_error(error, "%s: ", g_strchomp(complaints));
    close(descriptor);
    return output;
}

static const char *on_one_line(struct arena *arena, const char *begin, const char *end) {
    g_auto(GStrv) lines = g_strsplit(arena_copy(arena, begin, (size_t)(end - begin)), "\n", -1);
    GString *text = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        g_strstrip(*line);
        if (line != lines)
            g_string_append_c(text, ' ');
        if (g_str_has_prefix(*line, "#pragma ")) {
            g_string_append(text, "_Pragma(");
            source_quote(text, *line + strlen("#pragma "));
            g_string_append_c(text, ')');
        } else {
            g_string_append(text, *line);
        }
    }
    return arena_take(arena, text);
}

/* The preprocessor expands no macro inside itself (C11 6.10.3.4), but the next parse would. */
static const char *kept_apart(struct reader *reader, const char *text, unsigned site_begin,
                              bool keeps_macros) {
    const struct invocation *site = unit_invocation_at(reader->unit, site_begin);
    const struct source *expansion = source_from_text(reader->arena, "", text);
    macro_list reached = macros_reached(reader, site);
    edit_list edits = {0};
    each (macro, reached) {
        if (!macro->is_function_like || macro->is_word ||
            is_kept(reader, macro, site, keeps_macros) ||
            !macro_reaches(reader, macro, macro->name))
            continue;
        each_token (token, expansion, 0, expansion->size)
            if (token[1].sign == '(' && token_is(expansion, token, macro->name))
                list_add(reader->arena, edits,
                         edit_new(reader->arena, token->end, token->end, " CAW__APART "));
    }
    return edits.count ? source_edit(reader->arena, expansion, edits)->text : text;
}

/* `toupper(c)` may expand to a call of toupper, which the next parse must not expand again. */
static const char *shield_calls(struct arena *arena, const char *text, const char *name) {
    if (!strstr(text, name))
        return text;
    const struct source *source = source_from_text(arena, "", text);
    edit_list edits = {0};
    each_token (token, source, 0, source->size) {
        bool is_member = token > source->tokens && (token[-1].sign == '.' || token[-1].is_arrow);
        if (token[1].sign == '(' && !is_member && token_is(source, token, name))
            list_add(arena, edits,
                     edit_new(arena, token->begin, token->end, arena_format(arena, "(%s)", name)));
    }
    return source_edit(arena, source, edits)->text;
}

static bool may_join(char c) {
    return !g_ascii_isspace(c) && !strchr("(){};,[]", c);
}

static const char *set_apart(const struct unit *unit, const struct invocation *site,
                             const char *text) {
    const char *source = unit->source->text;
    return arena_format(unit->arena, "%s%s%s",
                        site->begin && may_join(source[site->begin - 1]) ? " " : "", text,
                        may_join(source[site->end]) ? " " : "");
}

static bool is_one_level_enough(struct reader *reader, const struct invocation *site) {
    macro_list reached = macros_reached(reader, site);
    each (macro, reached)
        if (!g_str_equal(macro->name, site->name) && !macro->is_word &&
            !is_kept(reader, macro, site, true))
            return false;
    return true;
}

/* Gives none if any site needs the preprocessor. */
static text_list wrapper_texts(struct reader *reader, struct expansion how) {
    text_list texts = {0};
    each (site, reader->unit->invocations) {
        if (!site->must_expand)
            continue;
        const char *text = is_one_level_enough(reader, site)
                               ? wrapper_expansion(reader, site, site_text(reader->unit, site, how))
                               : NULL;
        if (!text)
            return (text_list){0};
        list_add(reader->arena, texts, set_apart(reader->unit, site, text));
    }
    return texts;
}

static text_list preprocessor_texts(struct reader *reader, const char *clang,
                                    const char *const *flags, struct expansion how) {
    struct arena *arena = reader->arena;
    const struct source *source = reader->unit->source;
    GString *start = g_string_new("#line 1 ");
    source_quote(start, source->path);
    g_string_append_c(start, '\n');
    bool keeps_pragmas = severities_are_named(reader, flags);
    edit_list marks = {0};
    text_list texts = {0};
    list_add(arena, marks, edit_new(arena, 0, 0, arena_take(arena, start)));
    each (site, reader->unit->invocations)
        if (site->must_expand)
            list_add(arena, marks,
                     edit_new(arena, site->begin, site->end,
                              marked_site(reader, site, how, keeps_pragmas)));
    g_autoptr(GError) error = NULL;
    g_autofree char *output =
        expand_preprocess(reader->unit, clang, flags, source_edit(arena, source, marks)->text,
                          (overlay_list){0}, &error);
    const char *at = output, *limit = output ? output + strlen(output) : NULL;
    for (unsigned i = 1; i < marks.count; i++) {
        const struct edit *mark = marks.at[i];
        const char *begin = at ? g_strstr_len(at, limit - at, SITE_BEGIN) : NULL;
        at = begin ? g_strstr_len(begin, limit - begin, SITE_END) : NULL;
        if (!at && (how.keeps_macros || how.keeps_lines))
            return (text_list){0};
        if (!at) {
            unit_error(reader->unit, mark->begin, "'%s' could not expand this macro: %s", clang,
                       error ? error->message : "its expansion is not complete in itself");
            return (text_list){0};
        }
        const char *text = on_one_line(arena, begin + strlen(SITE_BEGIN), at);
        const struct invocation *site = unit_invocation_at(reader->unit, mark->begin);
        if (!site->is_compilers)
            text = shield_calls(arena, text, site->name);
        text = kept_apart(reader, text, mark->begin, how.keeps_macros);
        list_add(arena, texts, set_apart(reader->unit, site, text));
    }
    return texts;
}

/* One for each site that must be expanded, or none. */
static text_list expansions(struct reader *reader, const char *clang, const char *const *flags,
                            struct expansion how) {
    text_list texts = how.keeps_macros ? wrapper_texts(reader, how) : (text_list){0};
    return texts.count ? texts : preprocessor_texts(reader, clang, flags, how);
}

bool expand_spans_lines(const struct unit *unit) {
    each (site, unit->invocations)
        if (site->must_expand && line_tags_are_wanted(unit, site))
            return true;
    return false;
}

edit_list expand_edits(struct reader *reader, const char *clang, const char *const *flags,
                       struct expansion how) {
    keep_counter_in_step(reader);
    text_list plain = expansions(reader, clang, flags, (struct expansion){how.keeps_macros, false});
    if (!plain.count)
        return (edit_list){0};
    text_list tagged = {0};
    if (how.keeps_lines && expand_spans_lines(reader->unit))
        tagged = expansions(reader, clang, flags, how);
    edit_list edits = {0};
    each (site, reader->unit->invocations)
        if (site->must_expand) {
            struct edit *edit = line_tags_follow(reader->unit, site, plain.at[edits.count],
                                                 tagged.count ? tagged.at[edits.count] : NULL);
            list_add(reader->arena, edits, edit);
        }
    return edits;
}

void expand_note_assumptions(struct reader *reader, bool keeps_macros) {
    each (site, reader->unit->invocations) {
        macro_list reached = {0};
        if (site->must_expand)
            reached = macros_reached(reader, site);
        g_autoptr(GHashTable) expanded = g_hash_table_new(g_str_hash, g_str_equal);
        each_token (token, reader->unit->source, site->begin, reached.count ? site->end : 0)
            g_hash_table_add(expanded, token_text(reader->arena, reader->unit->source, token));
        /* Each comes after one that names it. What only a kept macro names stays as well. */
        each (macro, reached) {
            if (!g_hash_table_contains(expanded, macro->name) ||
                is_kept(reader, macro, site, keeps_macros))
                continue;
            assumptions_add(reader, site, macro);
            each (name, macro->names)
                g_hash_table_add(expanded, (char *)name);
        }
    }
}

GPtrArray *expand_meanings(const struct reader *reader) {
    GPtrArray *meanings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) shielded = g_regex_new("\\((\\w+)\\)(?=\\()", G_REGEX_RAW, 0, NULL);
    each (item, reader->unit->items) {
        CXString printed =
            clang_getCursorPrettyPrinted(CURSOR_AT(reader->top_level, item->order - 1), NULL);
        g_ptr_array_add(
            meanings, g_regex_replace(shielded, clang_getCString(printed), -1, 0, "\\1", 0, NULL));
        clang_disposeString(printed);
    }
    return meanings;
}

static const char *after_string(const char *quote) {
    for (quote++; *quote && *quote != '"' && *quote != '\n'; quote++)
        quote += *quote == '\\' && quote[1];
    return quote + (*quote == '"');
}

static const char *after_position(const char *at) {
    const char *close = at;
    while ((close = strchr(close + 1, ')')) && !g_ascii_isdigit(close[-1])) {
    }
    return close ? close : at + 1;
}

static bool quotes_word(const char *string, const char *end) {
    return g_strstr_len(string, end - string, "__extension__") ||
           g_strstr_len(string, end - string, "caw_");
}

/* Three things may differ: the column in "(unnamed struct at x.c:3:9)"; the operands of an
 * annotation, which print as addresses; and a word that was quoted after it had been expanded,
 * which now reads as it was written. */
static bool mean_the_same(const char *before, const char *after) {
    while (*before && *before == *after) {
        const char *end = *before == '"' && before[1] != '\'' ? after_string(before) : before + 1;
        if (*before == '(' &&
            (g_str_has_prefix(before, "(unnamed ") || g_str_has_prefix(before, "(anonymous "))) {
            before = after_position(before);
            after = after_position(after);
        } else if (*before == 'a' && g_str_has_prefix(before, "annotate(\"")) {
            before += strcspn(before, ")");
            after += strcspn(after, ")");
        } else if (quotes_word(before, end)) {
            before = end;
            after = after_string(after);
        } else if (strncmp(before, after, (size_t)(end - before)) == 0) {
            after += end - before;
            before = end;
        } else {
            return false;
        }
    }
    return *before == *after;
}

int expand_first_difference(const GPtrArray *before, const GPtrArray *after) {
    for (unsigned i = 0; i < MAX(before->len, after->len); i++)
        if (i >= before->len || i >= after->len ||
            !mean_the_same(before->pdata[i], after->pdata[i]))
            return (int)MIN(i, before->len - 1);
    return -1;
}

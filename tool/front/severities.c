/* libclang shows no pragmas, and one may come from a header or be put together by a macro. So the
 * real preprocessor is asked. It is given the file with a marker in front of each site that could
 * give a pragma, and each pragma in its output belongs to the marker before it. That run is only
 * made if the name of one of our warnings occurs in the user's text or flags.
 *
 * clang drops a pragma whose warning it does not know, so it is kept from recognising them: the
 * directives are misspelt, and _Pragma is made an ordinary macro. */
#include "front/severities.h"

#include "base/token.h"
#include "front/expand.h"

#define MARKER "CAW__PRAGMA_SITE_"

static bool holds_name(const char *text) {
    for (enum warning warning = 0; text && warning < WARNING_COUNT; warning++)
        if (strstr(text, warning_name(warning)))
            return true;
    return false;
}

static const char *disguised(struct arena *arena, const char *text) {
    g_autoptr(GRegex) pattern =
        g_regex_new("(pragma[\\s\\\\]+(?:GCC|clang)[\\s\\\\]+diagnostic)\\b", G_REGEX_RAW, 0, NULL);
    g_autofree char *changed = g_regex_replace(pattern, text, -1, 0, "\\1_", 0, NULL);
    return arena_copy(arena, changed, strlen(changed));
}

struct search {
    const struct reader *reader;
    overlay_list headers; /* those that hold a name, disguised */
};

static void search_file(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    (void)stack;
    struct search *search = data;
    struct arena *arena = search->reader->arena;
    const char *text = clang_getFileContents(search->reader->parse.unit, file, NULL);
    if (!depth || !holds_name(text))
        return;
    const char *path = parse_text(arena, clang_getFileName(file));
    if (!g_str_has_prefix(path, search->reader->our_directory))
        list_add(arena, search->headers,
                 arena_make(arena, struct overlay, path, disguised(arena, text)));
}

static struct edit *marker(struct arena *arena, unsigned begin, unsigned end, const char *gap) {
    return edit_new(arena, begin, begin,
                    arena_format(arena, " " MARKER "%u_%u%s", begin, end, gap));
}

static const char *marked_text(const struct unit *unit) {
    struct arena *arena = unit->arena;
    const struct source *source = unit->source;
    edit_list edits = {0};
    each (directive, source->directives)
        if ((directive->kind == DIRECTIVE_INCLUDE || directive->kind == DIRECTIVE_OTHER) &&
            !unit_invocation_at(unit, directive->begin))
            list_add(arena, edits, marker(arena, directive->begin, directive->end, "\n"));
    each_token (token, source, 0, source->size) {
        const struct invocation *site = unit_invocation_at(unit, token->begin);
        if (site ? site->begin == token->begin : token_is(source, token, "_Pragma"))
            list_add(arena, edits, marker(arena, token->begin, site ? site->end : token->end, " "));
    }
    return disguised(arena, source_edit(arena, source, edits)->text);
}

struct replay {
    struct diagnostics *diagnostics;
    struct range site;
    const struct setting *current;
    GPtrArray *pushed;
    unsigned first_closing; /* the settings from here on come from the pops that end the site */
};

static void record(struct replay *replay, struct setting setting, bool is_pop) {
    struct diagnostics *all = replay->diagnostics;
    struct setting *copy = arena_alloc(all->arena, sizeof *copy);
    *copy = setting;
    copy->begin = MAX(replay->site.begin, replay->current->begin);
    list_add(all->arena, all->settings, copy);
    replay->current = copy;
    if (!is_pop)
        replay->first_closing = all->settings.count;
}

/* A macro such as QUIETLY(call()) pushes, sets and pops, and means that for its whole text. */
static void end_site(struct replay *replay) {
    const struct diagnostics *all = replay->diagnostics;
    for (; replay->first_closing < all->settings.count; replay->first_closing++) {
        struct setting *setting = all->settings.at[replay->first_closing];
        setting->begin = MAX(setting->begin, replay->site.end);
    }
}

static void obey(struct replay *replay, const char *verb, const char *flag) {
    static const char *const verbs[] = {
        [SEVERITY_IGNORED] = "ignored", [SEVERITY_WARNING] = "warning", [SEVERITY_ERROR] = "error"};
    GPtrArray *pushed = replay->pushed;
    if (g_str_equal(verb, "push"))
        g_ptr_array_add(pushed, (void *)replay->current);
    if (g_str_equal(verb, "pop")) {
        /* As in gcc, one pop too many goes back to the flags. */
        const struct setting *saved =
            pushed->len ? g_ptr_array_steal_index(pushed, pushed->len - 1) : NULL;
        record(replay, saved ? *saved : (struct setting){0}, true);
    }
    enum warning warning;
    if (!warning_of_flag(flag, &warning))
        return;
    replay->diagnostics->pragma_names_ours |= warning_is_ours_alone(warning);
    for (enum severity severity = 0; severity < G_N_ELEMENTS(verbs); severity++)
        if (g_str_equal(verb, verbs[severity])) {
            struct setting setting = *replay->current;
            setting.is_set[warning] = true;
            setting.severity[warning] = severity;
            record(replay, setting, false);
        }
}

static unsigned number_in(const GMatchInfo *match, int group) {
    g_autofree char *digits = g_match_info_fetch(match, group);
    return (unsigned)g_ascii_strtoull(digits, NULL, 10);
}

static void replay_output(struct diagnostics *diagnostics, const char *output) {
    g_autoptr(GRegex) pattern = g_regex_new(
        MARKER "(\\d+)_(\\d+)|(?:^ *#pragma|_Pragma\\(L?\") *(?:GCC|clang) +diagnostic_? +(\\w+)"
               "(?: *\\\\?\"([\\w=+-]*))?",
        G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GPtrArray) pushed = g_ptr_array_new();
    g_autoptr(GMatchInfo) match = NULL;
    struct replay replay = {diagnostics, .current = &(struct setting){0}, .pushed = pushed};
    for (g_regex_match(pattern, output, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *verb = g_match_info_fetch(match, 3);
        g_autofree char *flag = g_match_info_fetch(match, 4);
        if (verb && *verb) {
            obey(&replay, verb, flag ? flag : "");
        } else {
            end_site(&replay);
            replay.site = (struct range){number_in(match, 1), number_in(match, 2)};
        }
    }
    end_site(&replay);
}

static overlay_list naming_headers(const struct reader *reader) {
    struct search search = {.reader = reader};
    clang_getInclusions(reader->parse.unit, search_file, &search);
    return search.headers;
}

bool severities_are_named(const struct reader *reader, const char *const *flags) {
    for (; *flags; flags++)
        if (holds_name(*flags))
            return true;
    return holds_name(reader->unit->source->text) || naming_headers(reader).count;
}

void severities_read(struct reader *reader, const char *clang, const char *const *flags) {
    if (!severities_are_named(reader, flags))
        return;
    struct unit *unit = reader->unit;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)flags);
    g_strv_builder_add(builder, "-D_Pragma(text)=_Pragma(text)");
    g_auto(GStrv) all_flags = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    g_autofree char *output = expand_preprocess(unit, clang, (const char *const *)all_flags,
                                                marked_text(unit), naming_headers(reader), &error);
    if (output)
        replay_output(unit->diagnostics, output);
    else
        unit_error(unit, 0, "'%s' could not read the pragmas of this file: %s", clang,
                   error->message);
}

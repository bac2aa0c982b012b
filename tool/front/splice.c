/* Four things depend on a header's being a file of its own: where its quoted names are looked for,
 * `#pragma once`, `#pragma GCC system_header` and its depth. */
#include "front/splice.h"

#include "base/seams.h"
#include "base/token.h"

#include <sys/stat.h>

static const char LEVEL[] = "__INCLUDE_LEVEL__";

static bool holds(const struct source *file, const struct directive *directive, const char *text) {
    return g_strstr_len(file->text + directive->begin, directive->end - directive->begin, text);
}

/* What cannot be mended, or NULL. */
static const char *need_of_own_file(const struct source *file) {
    each (directive, file->directives) {
        if (holds(file, directive, "include_next"))
            return "include_next";
        if (!directive_is_conditional(directive) && holds(file, directive, LEVEL))
            return LEVEL;
    }
    each_token (token, file, 0, file->size)
        if (token_is(file, token, LEVEL))
            return LEVEL;
    return NULL;
}

const struct source *splice_load(struct reader *reader, const char *path,
                                 const struct source *includer, unsigned at) {
    struct diagnostics *diagnostics = reader->unit->diagnostics;
    const char *problem = NULL;
    const struct source *file = source_load(reader->arena, splice_name(reader, path), &problem);
    if (!file) {
        diag_error(diagnostics, includer, at, "cannot read '%s': %s", path, problem);
        return NULL;
    }
    const char *need = need_of_own_file(file);
    if (need)
        diag_fix(diag_error(diagnostics, includer, at,
                            "this file has to be copied into the translation, which would change "
                            "what its '%s' does",
                            need),
                 "move that to a header which neither holds nor includes code with cawait's words, "
                 "and include it outside the function");
    return need ? NULL : file;
}

static bool is_once_directive(const struct directive *directive) {
    return directive->kind == DIRECTIVE_OTHER && g_str_equal(directive->operand, "once");
}

static bool is_once_operator(const struct source *file, const struct token *token) {
    return token_is(file, token, "_Pragma") && token[1].sign == '(' &&
           token_is(file, token + 2, "\"once\"");
}

bool splice_is_once(const struct source *file) {
    each (directive, file->directives)
        if (is_once_directive(directive))
            return true;
    each_token (token, file, 0, file->size)
        if (is_once_operator(file, token))
            return true;
    return false;
}

const char *splice_name(const struct reader *reader, const char *path) {
    bool is_clangs_dot = g_str_has_prefix(path, "./") && !strchr(reader->unit->source->path, '/');
    return is_clangs_dot ? path + strspn(path + 1, "/") + 1 : path;
}

typedef LIST(const char) directory_list;

static void add_directories(struct reader *reader, directory_list *list, const char *option) {
    for (const char *const *flag = reader->parse.flags; *flag; flag++) {
        if (!g_str_has_prefix(*flag, option))
            continue;
        const char *directory = (*flag)[strlen(option)] ? *flag + strlen(option) : flag[1];
        if (directory)
            list_add(reader->arena, *list, directory);
    }
}

static const char *directory_of(struct arena *arena, const char *path) {
    g_autofree char *directory = g_path_get_dirname(path);
    return arena_copy(arena, directory, strlen(directory));
}

/* NULL if the directory has no such file. */
static const char *find_in(struct arena *arena, const char *directory, const char *name) {
    const char *path = arena_format(arena, "%s/%s", directory, name);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : NULL;
}

static bool is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool leads_to(struct arena *arena, directory_list directories, const char *name,
                     const char *path) {
    each (directory, directories) {
        const char *found = find_in(arena, directory, name);
        if (found)
            return is_same_file(found, path);
    }
    return false;
}

/* Not canonical, since ".." after a symbolic link cannot be taken out. */
static const char *absolute(struct arena *arena, const char *path) {
    g_autofree char *here = g_get_current_dir();
    return g_path_is_absolute(path) ? path : arena_format(arena, "%s/%s", here, path);
}

static const char *name_from_main(struct reader *reader, const char *path) {
    struct arena *arena = reader->arena;
    directory_list directories = {0};
    list_add(arena, directories, directory_of(arena, reader->unit->source->path));
    static const char *const options[] = {"-iquote", "-I", "-isystem", "-idirafter"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        add_directories(reader, &directories, options[i]);
    each (directory, directories) {
        if (!g_str_has_prefix(path, directory))
            continue;
        const char *name = path + strlen(directory);
        name += strspn(name, "/");
        if (leads_to(arena, directories, name, path))
            return name;
    }
    return leads_to(arena, directories, path, path) ? path : absolute(arena, path);
}

bool splice_is_local(struct reader *reader, const struct source *includer, CXFile file) {
    return !clang_Location_isInSystemHeader(
               clang_getLocationForOffset(reader->parse.unit, file, 0)) ||
           g_str_has_prefix(parse_text(reader->arena, clang_getFileName(file)),
                            directory_of(reader->arena, includer->path));
}

const char *splice_include(struct reader *reader, const char *path) {
    return arena_format(reader->arena, "#include \"%s\"", name_from_main(reader, path));
}

struct move {
    struct reader *reader;
    const struct source *file;
    unsigned level;
};

/* A quoted name is looked for beside the file that holds it, and not beside the main file. */
static const char *moved_operand(const struct move *move, const char *name, bool is_data) {
    struct reader *reader = move->reader;
    struct arena *arena = reader->arena;
    const char *home = directory_of(arena, reader->unit->source->path);
    const char *directory = directory_of(arena, move->file->path);
    const char *found = find_in(arena, directory, name);
    if (g_path_is_absolute(name) || is_same_file(home, directory) ||
        (!found && !find_in(arena, home, name)))
        return arena_format(arena, "\"%s\"", name);
    directory_list quoted = {0};
    add_directories(reader, &quoted, "-iquote");
    each (other, quoted)
        found = found ? found : find_in(arena, other, name);
    if (!found)
        return arena_format(arena, "<%s>", name);
    return arena_format(arena, "\"%s\"",
                        is_data ? absolute(arena, found) : name_from_main(reader, found));
}

static gboolean mend(const GMatchInfo *match, GString *out, void *data) {
    const struct move *move = data;
    g_autofree char *keyword = g_match_info_fetch(match, 1), *name = g_match_info_fetch(match, 2);
    if (name && *name)
        g_string_append_printf(out, "%s%s", keyword,
                               moved_operand(move, name, strstr(keyword, "embed")));
    else
        g_string_append_printf(out, "%u", move->level);
    return FALSE;
}

static const char *mend_names(struct move move, const struct directive *directive) {
    static GRegex *pattern;
    if (!pattern)
        pattern = g_regex_new("((?:^(?:#|%:)(?&gap)(?:include|import|embed)|"
                              "\\b__has_(?:include|embed)(?&gap)\\()(?&gap))\"([^\"\\n]+)\"|"
                              "\\b__INCLUDE_LEVEL__\\b"
                              "(?(DEFINE)(?<gap>(?:[\\s\\\\]|/\\*.*?\\*/)*))",
                              G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    struct arena *arena = move.reader->arena;
    const char *text = arena_copy(arena, move.file->text + directive->begin,
                                  directive->end - directive->begin - 1);
    g_autofree char *mended = g_regex_replace_eval(pattern, text, -1, 0, 0, mend, &move, NULL);
    return g_str_equal(mended, text) ? NULL : arena_copy(arena, mended, strlen(mended));
}

const char *splice_directive(struct reader *reader, const struct source *file,
                             const struct directive *directive, unsigned level) {
    if (is_once_directive(directive))
        return "";
    if (directive->kind != DIRECTIVE_OTHER || !holds(file, directive, "system_header") ||
        !holds(file, directive, "pragma"))
        return mend_names((struct move){reader, file, level}, directive);
    struct position next = source_position(file, directive->begin);
    next.line++;
    GString *text = g_string_new(NULL);
    seams_append(text, SEAM_STAY, next, true, NULL);
    return arena_take(reader->arena, g_string_truncate(text, text->len - 1));
}

static struct edit *keep_lines(struct arena *arena, const struct source *file, unsigned begin,
                               unsigned end, const char *text) {
    unsigned lines = source_newlines(file, begin, end);
    for (const char *at = text; *at; at++)
        lines -= lines && *at == '\n';
    g_autofree char *newlines = g_strnfill(lines, '\n');
    return edit_new(arena, begin, end, arena_format(arena, "%s%s", text, newlines));
}

struct edit *splice_replace(struct arena *arena, const struct source *file,
                            const struct directive *directive, const char *text) {
    return keep_lines(arena, file, directive->begin, directive->end, text);
}

const char *splice_text(struct arena *arena, const struct source *file, edit_list edits) {
    each_token (token, file, 0, file->size)
        if (is_once_operator(file, token))
            list_add(arena, edits,
                     keep_lines(arena, file, token->begin, token_closer(token + 1)->end, ""));
    const char *text = edits.count ? source_edit(arena, file, edits)->text : file->text;
    return g_str_has_suffix(text, "\\\n") ? arena_format(arena, "%s\n", text) : text;
}

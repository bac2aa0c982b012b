#include "patch/files.h"

#include "base/token.h"

#include <stdlib.h>

static const struct spot NOWHERE;

static const char *real_path(struct arena *arena, const char *path) {
    g_autofree char *real = realpath(path, NULL);
    return real ? arena_copy(arena, real, strlen(real)) : NULL;
}

struct files files_new(struct arena *arena) {
    const char *here = real_path(arena, ".");
    const char *root = arena_format(arena, "%s/", here && here[1] ? here : "");
    return (struct files){arena, root, .by_path = arena_names(arena)};
}

static const struct source *with_open_macros(struct arena *arena, const struct source *source) {
    char *text = arena_copy(arena, source->text, source->size);
    each (directive, source->directives)
        if (directive->kind == DIRECTIVE_DEFINE && text[directive->begin] == '#')
            text[directive->begin] = ';';
    return source_from_text(arena, source->path, text);
}

struct file *files_get(struct files *files, const char *path) {
    const char *real = real_path(files->arena, path), *problem = NULL;
    struct file *file = real ? g_hash_table_lookup(files->by_path, real) : NULL;
    const struct source *text = real && !file ? source_load(files->arena, real, &problem) : NULL;
    if (!text)
        return file;
    file = arena_make(files->arena, struct file, real,
                      g_str_has_prefix(real, files->root) ? real + strlen(files->root) : NULL, text,
                      .open = with_open_macros(files->arena, text));
    g_hash_table_insert(files->by_path, (char *)real, file);
    list_add(files->arena, files->all, file);
    return file;
}

struct spot spot_at(struct file *file, unsigned line, unsigned column) {
    if (!file || !line || line > file->text->line_count)
        return NOWHERE;
    unsigned offset = file->text->line_starts[line - 1] + column - 1;
    /* To clang, a token begins with any line splice in front of it. */
    while (offset < file->text->size && g_str_has_prefix(file->text->text + offset, "\\\n"))
        offset += 2;
    const struct token *token = token_before(file->open, offset + 1);
    return token && offset < token->end ? (struct spot){file, token} : NOWHERE;
}

struct position spot_position(struct spot spot) {
    const struct source *text = spot.file->text;
    unsigned index = source_line_index(text, spot.token->begin);
    return (struct position){spot.file->name ? spot.file->name : spot.file->path, index + 1,
                             spot.token->begin - text->line_starts[index] + 1};
}

const char *spot_text(struct arena *arena, struct spot spot) {
    return spot.file ? token_text(arena, spot.file->open, spot.token) : "";
}

struct spot spot_macro(struct spot spot) {
    if (!spot.file)
        return NOWHERE;
    const struct source *text = spot.file->text;
    unsigned after = list_search(text->directives, begin, spot.token->begin + 1);
    const struct directive *directive = after ? text->directives.at[after - 1] : NULL;
    if (!directive || directive->end <= spot.token->begin)
        return NOWHERE;
    return (struct spot){spot.file, token_at(spot.file->open, directive->begin) + 2};
}

bool spots_are_together(struct spot a, struct spot b) {
    return a.file && a.file == b.file && spot_macro(a).token == spot_macro(b).token;
}

struct spot spot_step(struct spot spot, int count) {
    if (!spot.file)
        return NOWHERE;
    ptrdiff_t index = spot.token - spot.file->open->tokens + count;
    if (index < 0 || index >= spot.file->open->token_count)
        return NOWHERE;
    struct spot next = {spot.file, spot.token + count};
    return spots_are_together(spot, next) ? next : NOWHERE;
}

bool spot_is(struct spot spot, const char *signs) {
    return spot.file && spot.token->sign && strchr(signs, spot.token->sign);
}

struct spot spot_partner(struct spot bracket) {
    int direction = spot_is(bracket, "([{") ? 1 : -1, depth = 0;
    for (; bracket.file; bracket = spot_step(bracket, direction)) {
        depth += spot_is(bracket, "([{") - spot_is(bracket, ")]}");
        if (!depth)
            break;
    }
    return bracket;
}

bool macro_has_parameters(struct spot name) {
    return name.file && name.file->text->text[name.token->end] == '(';
}

struct spot macro_body(struct spot name) {
    return spot_step(macro_has_parameters(name) ? spot_partner(spot_step(name, 1)) : name, 1);
}

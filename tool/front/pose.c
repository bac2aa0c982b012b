#include "front/pose.h"

static const char *const NAMES[][2] = {
    {"__GNUC__", "__GCAW__"},
    {"__GNUC_MINOR__", "__GCAW_MINOR__"},
    {"__GNUC_PATCHLEVEL__", "__GCAW_PATCHLEVEL__"},
    {"__GNUC_PREREQ", "__GCAW_PREREQ"},
    {"__clang__", "__cawng__"},
    {"__clang_major__", "__cawng_major__"},
    {"__clang_minor__", "__cawng_minor__"},
    {"__clang_patchlevel__", "__cawng_patchlevel__"},
    {"__llvm__", "__lcaw__"},
};

static bool is_in_name(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

static bool exchange(char *text, unsigned from) {
    bool found = false;
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        size_t length = strlen(NAMES[i][from]);
        for (char *at = text; (at = strstr(at, NAMES[i][from])); at += length)
            if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[length])) {
                memcpy(at, NAMES[i][!from], length);
                found = true;
            }
    }
    return found;
}

bool pose_rename(char *text) {
    return exchange(text, 0);
}

void pose_restore(char *text) {
    exchange(text, 1);
}

struct search {
    struct arena *arena;
    const struct parse *parse;
    const char *our_directory;
    struct pose *pose;
};

static void add_header(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    (void)stack;
    const struct search *search = data;
    CXTranslationUnit unit = search->parse->unit;
    const char *path = parse_text(search->arena, clang_getFileName(file));
    if (!depth || g_str_has_prefix(path, search->our_directory) ||
        clang_Location_isInSystemHeader(clang_getLocationForOffset(unit, file, 0)))
        return;
    size_t size = 0;
    const char *contents = clang_getFileContents(unit, file, &size);
    char *text = contents ? arena_copy(search->arena, contents, size) : NULL;
    if (text && pose_rename(text))
        list_add(search->arena, search->pose->headers,
                 arena_make(search->arena, struct overlay, path, text));
}

static bool define_names(struct arena *arena, struct pose *pose, const char *compiler) {
    g_autofree char *macros = NULL;
    g_autofree char *complaints = NULL;
    const char *command = arena_format(arena, "%s -E -dM -xc /dev/null", compiler);
    if (!g_spawn_command_line_sync(command, &macros, &complaints, NULL, NULL) ||
        !strstr(macros, "#define __GNUC__ ") || strstr(macros, "#define __clang__ "))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        const char *definition = arena_format(arena, "#define %s ", NAMES[i][0]);
        const char *found = strstr(macros, definition);
        if (found)
            list_add(arena, pose->flags,
                     arena_format(arena, "-D%s=%ld", NAMES[i][1],
                                  strtol(found + strlen(definition), NULL, 10)));
    }
    list_add(arena, pose->flags,
             "-D__GCAW_PREREQ(a,b)=(__GCAW__ * 1000 + __GCAW_MINOR__ >= (a) * 1000 + (b))");
    return true;
}

struct pose *pose_find(struct arena *arena, const struct parse *parse, const struct source *source,
                       const char *compiler, const char *our_directory) {
    struct pose *pose = arena_alloc(arena, sizeof *pose);
    clang_getInclusions(parse->unit, add_header,
                        &(struct search){arena, parse, our_directory, pose});
    g_autofree char *text = g_strdup(source->text);
    bool is_tested = pose_rename(text) || pose->headers.count;
    return is_tested && define_names(arena, pose, compiler) ? pose : NULL;
}

#include "front/impersonation.h"

#include "base/identity.h"

enum { LONGEST_NAME = 63 };

static bool is_in_name(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

/* Turns a macro's name into its other name, and back, by the case of its second letter. */
static void flip(char *name) {
    char *letter = name + strspn(name, "_") + 1;
    *letter = g_ascii_isupper(*letter) ? g_ascii_tolower(*letter) : g_ascii_toupper(*letter);
}

static bool is_other_name(const char *name) {
    const char *letters = name + strspn(name, "_");
    if (g_ascii_isupper(letters[0]) == g_ascii_isupper(letters[1]))
        return false;
    g_autofree char *flipped = g_strdup(name);
    flip(flipped);
    return identity_of(flipped) != IDENTITY_NONE;
}

/* Flips each of `names`, or each other name if that is NULL. */
static bool flip_all(char *text, GHashTable *names) {
    bool found = false;
    for (char *at = text, *end; (at = strchr(at, '_')); at = end) {
        for (end = at; is_in_name(*end);)
            end++;
        const char *letters = at + strspn(at, "_");
        if ((at > text && is_in_name(at[-1])) || end - at > LONGEST_NAME ||
            !g_ascii_isalpha(letters[0]) || !g_ascii_isalpha(letters[1]))
            continue;
        char name[LONGEST_NAME + 1] = {0};
        memcpy(name, at, (size_t)(end - at));
        if (names ? g_hash_table_contains(names, name) : is_other_name(name)) {
            flip(at);
            found = true;
        }
    }
    return found;
}

bool impersonation_rename(const struct impersonation *impersonation, char *text) {
    return flip_all(text, impersonation->names);
}

void impersonation_restore(char *text) {
    flip_all(text, NULL);
}

struct search {
    struct arena *arena;
    const struct parse *parse;
    const char *our_directory;
    struct impersonation *impersonation;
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
    if (text && impersonation_rename(search->impersonation, text))
        list_add(search->arena, search->impersonation->headers,
                 arena_make(search->arena, struct overlay, path, text));
}

static void define_names(struct arena *arena, struct impersonation *impersonation,
                         const char *identity) {
    g_auto(GStrv) lines = g_strsplit(identity, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_hash_table_add(impersonation->names, arena_copy(arena, *line, strcspn(*line, "=(")));
        flip(*line);
        if (strchr(*line, '='))
            list_add(arena, impersonation->flags, arena_format(arena, "-D%s", *line));
    }
    if (!g_hash_table_contains(impersonation->names, "__GNUC__"))
        return;
    /* The C library's macro would compare clang's version. */
    g_hash_table_add(impersonation->names, "__GNUC_PREREQ");
    char *flag = arena_format(
        arena, "-D __GNUC_PREREQ(a,b)=(__GNUC__ * 1000 + __GNUC_MINOR__ >= (a) * 1000 + (b))");
    impersonation_rename(impersonation, flag);
    list_add(arena, impersonation->flags, flag);
}

struct impersonation *impersonation_find(struct arena *arena, const struct parse *parse,
                                         const struct source *source, const char *identity,
                                         const char *our_directory) {
    if (!identity)
        return NULL;
    struct impersonation *impersonation =
        arena_make(arena, struct impersonation, .names = arena_names(arena));
    define_names(arena, impersonation, identity);
    if (parse)
        clang_getInclusions(parse->unit, add_header,
                            &(struct search){arena, parse, our_directory, impersonation});
    g_autofree char *text = g_strdup(source->text);
    return impersonation_rename(impersonation, text) || impersonation->headers.count ? impersonation
                                                                                     : NULL;
}

#include "wrapper/includes.h"

#include "host/string_list.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

struct search {
    GPtrArray *directories;
    unsigned own_directories; /* those before the system's */
    GHashTable *seen;         /* paths, and names that were sought in every directory */
    unsigned uses;
};

static bool is_named(const char *name, const char *header) {
    if (!g_str_has_suffix(name, header))
        return false;
    size_t before = strlen(name) - strlen(header);
    return before == 0 || name[before - 1] == '/';
}

static unsigned uses_of(const char *name) {
    if (is_named(name, "cawait/tls.h"))
        return USES_RUNTIME | USES_TLS;
    if (is_named(name, "cawait/http.h"))
        return USES_RUNTIME | USES_HTTP;
    return g_str_has_prefix(name, "cawait/") || is_named(name, "cawait.h") ||
                   is_named(name, "cawait/core.h")
               ? USES_RUNTIME
               : 0;
}

static bool scan_file(struct search *search, const char *path, const char *directory, bool system);

static bool scan_in(struct search *search, const char *directory, const char *name, bool system) {
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(directory, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    return scan_file(search, path, parent, system);
}

/* Reads the header in every directory that has it, which covers #include_next as well. */
static void follow(struct search *search, const char *name, const char *beside, bool system) {
    unsigned uses = uses_of(name);
    search->uses |= uses;
    if (uses || (beside && scan_in(search, beside, name, system)))
        return;
    if (!g_hash_table_add(search->seen, g_strconcat("<", name, NULL)))
        return;
    for (unsigned i = 0; i < search->directories->len; i++)
        scan_in(search, search->directories->pdata[i], name, i >= search->own_directories);
}

static bool follows(const char *text, const char *at, const char *before) {
    size_t length = strlen(before);
    return (size_t)(at - text) >= length && memcmp(at - length, before, length) == 0;
}

/* Whether the word at `at` may be the name of a directive, or is the end of __has_include. */
static bool is_directive(const char *text, const char *at) {
    if (follows(text, at, "__has_"))
        return true;
    while (follows(text, at, " ") || follows(text, at, "\t"))
        at--;
    return follows(text, at, "#") || follows(text, at, "%:") || follows(text, at, "*/") ||
           follows(text, at, "\\\n") || follows(text, at, "\\\r\n");
}

static void scan_text(struct search *search, const char *text, size_t size, const char *directory,
                      bool system) {
    static const char word[] = "include";
    const char *end = text + size;
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), word, strlen(word)));) {
        bool directive = is_directive(text, at);
        at += strlen(word);
        if (!directive)
            continue;
        if (g_str_has_prefix(at, "_next"))
            at += strlen("_next");
        const char *operand = at + strspn(at, " \t(");
        if (*operand == '<' || *operand == '"') {
            bool quoted = *operand++ == '"';
            g_autofree char *name = g_strndup(operand, strcspn(operand, quoted ? "\"\n" : ">\n"));
            follow(search, name, quoted ? directory : NULL, system);
        } else if (!system && (operand > at || *at == '\\' || *at == '/')) {
            search->uses |= USES_UNKNOWN;
        }
    }
}

/* False if there is no such file. A pipe or a device counts as none: reading would drain it. */
static bool scan_file(struct search *search, const char *path, const char *directory, bool system) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    /* By identity, since "a/../a/x.h" can grow without end in a header that includes itself. */
    char *identity = g_strdup_printf("%jx %jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    g_autofree char *text = NULL;
    gsize size;
    if (g_hash_table_add(search->seen, identity) && g_file_get_contents(path, &text, &size, NULL))
        scan_text(search, text, size, directory, system);
    return true;
}

static void add_path_variable(GPtrArray *directories, const char *variable) {
    const char *value = g_getenv(variable);
    g_auto(GStrv) entries = g_strsplit(value ? value : "", ":", -1);
    for (char **entry = entries; *entry; entry++)
        strings_add(directories, **entry ? *entry : ".");
}

static void find_directories(struct search *search, const struct options *options) {
    each_argument (argument, options)
        if (argument->role == ROLE_INCLUDE_DIRECTORY)
            strings_add(search->directories, argument->value);
    add_path_variable(search->directories, "CPATH");
    add_path_variable(search->directories, "C_INCLUDE_PATH");
    add_path_variable(search->directories, "CPLUS_INCLUDE_PATH");
    search->own_directories = search->directories->len;
    const char *sysroot = options_value(options, ROLE_SYSROOT);
    strings_add_format(search->directories, "%s/usr/local/include", sysroot ? sysroot : "");
    strings_add_format(search->directories, "%s/usr/include", sysroot ? sysroot : "");
}

unsigned includes_guess(const struct options *options, const char *path, const char *directory) {
    g_autoptr(GPtrArray) directories = strings_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct search search = {.directories = directories, .seen = seen};
    find_directories(&search, options);
    each_argument (argument, options) {
        if (argument->role == ROLE_INCLUDE_FILE)
            follow(&search, argument->value, ".", false);
        if (argument->role == ROLE_PREPROCESSOR && strcasestr(argument->value, "-I"))
            search.uses |= USES_UNKNOWN;
    }
    scan_file(&search, path, directory, false);
    return search.uses;
}

unsigned includes_listed(const char *rule) {
    g_auto(GStrv) names = g_strsplit_set(rule, " \n", -1);
    unsigned uses = 0;
    for (char **name = names; *name; name++)
        if (is_named(*name, "cawait/core.h") || is_named(*name, "cawait/tls.h") ||
            is_named(*name, "cawait/http.h"))
            uses |= uses_of(*name);
    return uses;
}

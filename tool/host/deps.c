#include "host/deps.h"

#include "host/report.h"
#include "host/string_list.h"

#include <string.h>

static char *quote(const char *path) {
    GString *quoted = g_string_new("");
    for (const char *at = path; *at; at++) {
        if (*at == ' ' || *at == '\t')
            for (const char *before = at; before > path && before[-1] == '\\'; before--)
                g_string_append_c(quoted, '\\');
        if (strchr(" \t#$", *at))
            g_string_append_c(quoted, *at == '$' ? '$' : '\\');
        g_string_append_c(quoted, *at);
    }
    return g_string_free(quoted, FALSE);
}

static char *with_suffix(const char *path, const char *suffix) {
    const char *dot = strrchr(path, '.');
    size_t kept = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    return g_strdup_printf("%.*s%s", (int)kept, path, suffix);
}

char *deps_sibling_name(const char *path, const char *suffix) {
    g_autofree char *name = g_path_get_basename(path);
    return with_suffix(name, suffix);
}

char *deps_path(const struct options *options, const char *source) {
    const struct argument *file = options_last(options, ROLE_DEPENDENCY_FILE);
    bool implied = file && strcmp(file->name, "-MF") != 0;
    if (!implied && !options_last(options, ROLE_DEPENDENCIES))
        return NULL;
    if (file)
        return g_strdup(file->value);
    const char *output = options_value(options, ROLE_OUTPUT);
    return output ? with_suffix(output, ".d") : deps_sibling_name(source, ".d");
}

static bool append_name(GString *rule, const char *before, const char *path, const char *after) {
    if (strchr(path, '\n'))
        return report_error("a dependency file cannot hold a name with a line break: '%s'", path);
    g_autofree char *quoted = quote(path);
    g_string_append(rule, before);
    for (const char *at = quoted; *at; at++) {
        if (*at == ':')
            g_string_append_c(rule, '\\');
        g_string_append_c(rule, *at);
    }
    g_string_append(rule, after);
    return true;
}

static bool append_targets(GString *rule, const struct options *options) {
    if (!options_last(options, ROLE_DEPENDENCY_TARGET))
        return append_name(rule, "", options_value(options, ROLE_OUTPUT), "");
    each_argument (argument, options) {
        if (argument->role != ROLE_DEPENDENCY_TARGET)
            continue;
        const char *space = rule->len ? " " : "";
        if (strcmp(argument->name, "-MT") == 0)
            g_string_append_printf(rule, "%s%s", space, argument->value);
        else if (!append_name(rule, space, argument->value, ""))
            return false;
    }
    return true;
}

GString *deps_rule(const struct options *options, const char *source, const GPtrArray *includes) {
    g_autoptr(GString) rule = g_string_new("");
    bool ok = append_targets(rule, options) &&
              append_name(rule, source ? ": " : ":", source ? source : "", "");
    for (unsigned i = 0; ok && i < includes->len; i++)
        ok = append_name(rule, " \\\n ", includes->pdata[i], "");
    g_string_append_c(rule, '\n');
    if (options_last(options, ROLE_DEPENDENCY_PHONY))
        for (unsigned i = 0; ok && i < includes->len; i++)
            ok = append_name(rule, "", includes->pdata[i], ":\n");
    return ok ? g_steal_pointer(&rule) : NULL;
}

bool deps_lists_system_headers(const struct options *options) {
    const struct argument *flag = options_last(options, ROLE_DEPENDENCIES);
    return flag ? !strstr(flag->name, "MMD") : options_named(options, "-Wp,-MD,") != NULL;
}

static size_t end_of_first_rule(const char *rules) {
    size_t end = 0;
    while (rules[end] && (rules[end] != '\n' || (end && rules[end - 1] == '\\')))
        end++;
    return end;
}

/* The reverse of `quote`, for the name at `at`. Returns its end. */
static const char *read_name(const char *at, GString *name) {
    while (*at && !strchr(" \t\n", *at) && !g_str_has_prefix(at, "\\\n")) {
        size_t slashes = strspn(at, "\\");
        if (slashes && (at[slashes] == ' ' || at[slashes] == '\t')) {
            g_string_append_len(name, at, (gssize)(slashes / 2));
            at += slashes;
            if (slashes % 2 == 0)
                break;
        } else if (g_str_has_prefix(at, "\\#") || g_str_has_prefix(at, "\\:") ||
                   g_str_has_prefix(at, "$$")) {
            at++;
        }
        g_string_append_c(name, *at++);
    }
    return at;
}

GPtrArray *deps_prerequisites(const char *rules) {
    GPtrArray *paths = strings_new();
    bool past_targets = false;
    for (const char *at = rules, *end = rules + end_of_first_rule(rules); at < end;) {
        g_autoptr(GString) name = g_string_new("");
        const char *next = read_name(at, name);
        if (past_targets && name->len)
            strings_add(paths, name->str);
        past_targets |= g_str_has_suffix(name->str, ":");
        at = MAX(next, at + 1);
    }
    return paths;
}

/* ccache may have made the path relative, so it is known by its end. */
void deps_rename(GString *rules, const char *translation, const char *source) {
    g_autofree char *directory = g_path_get_dirname(translation);
    const char *unique = translation + (g_strrstr(directory, "/cawait-") - directory) + 1;
    g_autoptr(GPtrArray) paths = deps_prerequisites(rules->str);
    g_autofree char *to = quote(source);
    for (const char *const *path = strings_argv(paths); *path; path++) {
        g_autofree char *from = quote(*path);
        if (g_str_has_suffix(*path, unique))
            g_string_replace(rules, from, to, 0);
    }
}

bool deps_extend(GString *rules, const struct options *options, const GPtrArray *paths) {
    g_autoptr(GPtrArray) present = deps_prerequisites(rules->str);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *const *path = strings_argv(present); *path; path++)
        g_hash_table_add(known, g_canonicalize_filename(*path, NULL));
    g_autoptr(GString) more = g_string_new("");
    for (const char *const *path = strings_argv(paths); *path; path++) {
        if (!g_hash_table_add(known, g_canonicalize_filename(*path, NULL)))
            continue;
        const char *name = g_str_has_prefix(*path, "./") ? *path + 2 : *path;
        if (!append_name(more, " \\\n ", name, ""))
            return false;
        if (options_last(options, ROLE_DEPENDENCY_PHONY))
            append_name(rules, "", name, ":\n");
    }
    g_string_insert(rules, (gssize)end_of_first_rule(rules->str), more->str);
    return true;
}

#include "host/deps.h"

#include "host/report.h"

#include <string.h>

char *deps_quote(const char *path) {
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
    g_autofree char *quoted = deps_quote(path);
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
    bool ok = append_targets(rule, options) && append_name(rule, ": ", source, "");
    for (unsigned i = 0; ok && i < includes->len; i++)
        ok = append_name(rule, " \\\n ", includes->pdata[i], "");
    g_string_append_c(rule, '\n');
    if (options_last(options, ROLE_DEPENDENCY_PHONY))
        for (unsigned i = 0; ok && i < includes->len; i++)
            ok = append_name(rule, "", includes->pdata[i], ":\n");
    return ok ? g_steal_pointer(&rule) : NULL;
}

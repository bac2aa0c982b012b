#include "host/probe.h"

#include "host/cache.h"
#include "host/memory_file.h"
#include "host/output.h"
#include "host/process.h"
#include "host/report.h"
#include "host/response.h"
#include "host/string_list.h"

#include <string.h>
#include <unistd.h>

/* -dM leaves out the preprocessor's operators, so the question defines a witness for each. */
#define WITNESS "CAW_OPERATOR"
#define ASK(name) "#ifdef " #name "\n#define " WITNESS #name "\n#endif\n"
static const char QUESTION[] = ASK(__has_feature) ASK(__has_extension) ASK(__has_warning)
    ASK(__has_builtin) ASK(__has_c_attribute) ASK(__has_declspec_attribute) ASK(__has_embed);

/* A reply is three texts. MACROS is empty if the compiler failed. */
enum { MACROS, LOG, COMPLAINTS, TEXTS };

static bool run(const char *const *command, const char *flag, char **out, char **err) {
    g_autoptr(GPtrArray) args = strings_new();
    /* The log is read in English, and the parser reads the other two variables for itself. */
    strings_add_all(
        args, (const char *[]){"/usr/bin/env", "-uCPATH", "-uC_INCLUDE_PATH", "LC_ALL=C", NULL});
    strings_add_all(args, command);
    strings_add_all(args, (const char *[]){"-w", flag, "-E", "-dM", "-xc", "-", NULL});
    struct memory_file files[] = {memory_file_new(QUESTION), memory_file_new(""),
                                  memory_file_new("")};
    int status = process_run(strings_argv(args),
                             (struct streams){files[0].path, files[1].path, files[2].path});
    bool is_read = g_file_get_contents(files[1].path, out, NULL, NULL) &&
                   g_file_get_contents(files[2].path, err, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        close(files[i].descriptor);
    return is_read && status == STATUS_OK;
}

static GStrv ask(const char *const *command) {
    GStrv reply = g_new0(char *, TEXTS + 1);
    if (!run(command, "-v", &reply[MACROS], &reply[LOG])) {
        /* Once more, so that the log does not bury the message. */
        g_autofree char *ignored = NULL;
        run(command, "-w", &ignored, &reply[COMPLAINTS]);
        g_clear_pointer(&reply[MACROS], g_free);
    }
    for (int i = 0; i < TEXTS; i++)
        reply[i] = reply[i] ? reply[i] : g_strdup("");
    return reply;
}

static const char *after(const char *line, const char *prefix) {
    return g_str_has_prefix(line, prefix) ? line + strlen(prefix) : NULL;
}

static void read_macros(struct probe *probe, char *text) {
    for (char *rest = NULL, *line = strtok_r(text, "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest)) {
        const char *macro = after(line, "#define ");
        if (!macro)
            continue;
        const char *name = after(macro, WITNESS), *body = macro + strcspn(macro, " ");
        GString *definition = g_string_new(NULL);
        if (!name) {
            name = macro;
            g_string_append_len(definition, macro, body - macro);
            g_string_append_c(definition, '=');
            g_string_append(definition, body + (*body == ' '));
        }
        g_tree_insert(probe->macros, g_strndup(name, strcspn(name, " (")),
                      g_string_free(definition, FALSE));
    }
}

static void watch_program(const char *line, GPtrArray *watched) {
    g_autoptr(GPtrArray) args = strings_new();
    response_split(line, args);
    char *program = args->len ? g_find_program_in_path(args->pdata[0]) : NULL;
    if (!program)
        return;
    g_ptr_array_add(watched, program);
    /* Specs and configuration files take effect by appearing there. */
    g_ptr_array_add(watched, g_path_get_dirname(program));
}

/* Also collects the files that the answer depends on. */
static void read_log(struct probe *probe, const char *log, GPtrArray *watched) {
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    bool is_listing = false;
    for (char **line = lines; *line; line++) {
        const char *rest = NULL;
        if (is_listing && (rest = after(*line, " "))) {
            strings_add(probe->directories, rest);
            strings_add_format(watched, "%s/", rest);
            strings_add_format(watched, "%s/stdc-predef.h", rest);
            continue;
        }
        is_listing = after(*line, "#include <...> search starts here");
        if (!probe->target && (rest = after(*line, "Target: ")))
            probe->target = g_strdup(rest);
        else if ((rest = after(*line, "ignoring nonexistent directory \"")))
            strings_add_format(watched, "%.*s/", (int)strlen(rest) - 1, rest);
        else if ((rest = after(*line, "Reading specs from ")) ||
                 (rest = after(*line, "Configuration file: ")))
            strings_add(watched, rest);
        else if ((rest = after(*line, "COLLECT_GCC=")) || (rest = after(*line, " ")))
            watch_program(rest, watched);
    }
}

static int compare_names(const void *one, const void *other, void *unused) {
    (void)unused;
    return strcmp(one, other);
}

struct probe *probe_ask(const char *const *command, bool expects_refusal) {
    g_autofree char *key = cache_key(command);
    g_auto(GStrv) reply = key ? cache_load(key) : NULL;
    bool is_new = !reply || g_strv_length(reply) != TEXTS;
    if (is_new) {
        g_strfreev(reply);
        reply = ask(command);
    }
    struct probe *probe = g_new(struct probe, 1);
    *probe = (struct probe){.succeeded = strstr(reply[MACROS], "#define __"),
                            .complaints = g_strdup(reply[COMPLAINTS]),
                            .directories = strings_new(),
                            .macros = g_tree_new_full(compare_names, NULL, g_free, g_free)};
    g_autoptr(GPtrArray) watched = strings_new();
    read_log(probe, reply[LOG], watched);
    bool is_refusal = expects_refusal && strstr(probe->complaints, "error: ");
    if (key && is_new && (probe->succeeded || is_refusal))
        cache_store(key, (const char *const *)reply, strings_argv(watched));
    read_macros(probe, reply[MACROS]);
    return probe;
}

void probe_free(struct probe *probe) {
    g_free(probe->complaints);
    g_free(probe->target);
    g_ptr_array_unref(probe->directories);
    g_tree_unref(probe->macros);
    g_free(probe);
}

bool probe_defines(const struct probe *probe, const char *name, const char *value) {
    const char *definition = g_tree_lookup(probe->macros, name);
    const char *equals = definition ? strchr(definition, '=') : NULL;
    return value ? equals && g_str_equal(equals + 1, value) : definition != NULL;
}

long probe_number(const struct probe *probe, const char *name) {
    const char *definition = g_tree_lookup(probe->macros, name);
    return definition ? strtol(definition + strlen(name) + 1, NULL, 10) : 0;
}

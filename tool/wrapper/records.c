#include "wrapper/records.h"

#include "host/deps.h"
#include "host/output.h"
#include "host/string_list.h"

#include <string.h>

static const char *source_name(const struct input *input) {
    return input->copy ? "" : input->argument->value;
}

/* The compiler never opens a file whose text was copied into the translation. */
bool records_publish_rule(const struct job *job, const struct step *step, const char *path) {
    g_autoptr(GString) rule = output_read(step->rule);
    if (!rule)
        return true;
    const struct input *last = NULL;
    each_input (input, job) {
        if (input->translation)
            deps_rename(rule, input->translation, source_name(input));
        if (input->argument->language && step_covers(step, input))
            last = input;
    }
    /* Each source of a command overwrites the rule of the one before. */
    return (!last || !last->translation || deps_extend(rule, &job->options, last->includes)) &&
           output_write(path, rule);
}

/* As a line marker spells a path. */
static char *string_quote(const char *path) {
    GString *quoted = g_string_new(path);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    g_string_replace(quoted, "\n", "\\n", 0);
    return g_string_free(quoted, FALSE);
}

/* ccache learns from the line markers which files an object depends on. */
static void mark_includes(GString *text, const struct input *input) {
    for (const char *const *path = strings_argv(input->includes); *path; path++) {
        g_autofree char *quoted = string_quote(*path);
        g_autofree char *name = g_strdup_printf(" \"%s\"", quoted);
        if (!strstr(text->str, name))
            g_string_append_printf(text, "# 1%s\n", name);
    }
}

bool records_publish_preprocessed(const struct job *job, const struct step *step) {
    g_autoptr(GString) text = output_read(step->preprocessed);
    if (!text)
        return true;
    each_input (input, job) {
        if (!input->translation || !step_covers(step, input))
            continue;
        g_autofree char *from = string_quote(input->translation);
        g_autofree char *to = string_quote(source_name(input));
        g_string_replace(text, from, to, 0);
        if (g_str_has_prefix(text->str, "# "))
            mark_includes(text, input);
    }
    return output_write(options_value(&job->options, ROLE_OUTPUT), text);
}

bool records_mend_database(const struct job *job) {
    const struct argument *file = options_named(&job->options, "-MJ");
    if (!file || !g_file_test(file->value, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(GString) entries = output_read(file->value);
    /* The flags of disguise.c, as clang writes them in JSON. */
    g_autoptr(GRegex) ours =
        g_regex_new(", \"-Xclang\", \"-remap-file\", \"-Xclang\", \"([^\"\\\\]|\\\\.)*\""
                    "|, \"-D(\", \")?(__CAWAIT__|CAW__OUTPUT)=[0-9]+\""
                    "|, \"-ffile-prefix-map=[^\"]*/cawait-[^\"]*/=[^\"]*\"",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *mended =
        g_regex_replace_literal(ours, entries ? entries->str : "", -1, 0, "", 0, NULL);
    if (!strstr(job->database->str, mended))
        g_string_append(job->database, mended);
    each_input (input, job) {
        if (!input->translation)
            continue;
        g_autofree char *from = string_quote(input->translation);
        g_autofree char *to = string_quote(input->argument->value);
        g_string_replace(job->database, from, to, 0);
    }
    return output_write(file->value, job->database);
}

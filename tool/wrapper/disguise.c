#include "wrapper/disguise.h"

#include "config.h"
#include "host/install.h"
#include "host/output.h"
#include "host/process.h"
#include "host/report.h"
#include "host/scratch.h"
#include "host/string_list.h"

#include <stdio.h>
#include <string.h>

/* The compiler applies only one map to a path, so ours must do the work of the user's too. */
static char *mapped_directory(const struct input *input, const struct options *options) {
    char *mapped = g_strdup(input->directory);
    each_argument (argument, options) {
        if (argument->role != ROLE_PREFIX_MAP || g_str_has_prefix(argument->name, "-fmacro"))
            continue;
        const char *equals = strrchr(argument->value, '=');
        size_t length = equals ? (size_t)(equals - argument->value) : 0;
        if (equals && strncmp(input->directory, argument->value, length) == 0) {
            g_free(mapped);
            mapped = g_strconcat(equals + 1, input->directory + length, NULL);
        }
    }
    return mapped;
}

/* gcc hashes the unmapped name of its input into a profile, and it splits a map at the last '='. */
static bool map_fails_gcc(const struct input *input, const struct options *options) {
    static const char *const flags[] = {"-fprofile-", "--coverage", "-coverage",
                                        "-fbranch-probabilities"};
    each_argument (argument, options)
        for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
            if (g_str_has_prefix(argument->args[0], flags[i]))
                return true;
    g_autofree char *directory = mapped_directory(input, options);
    return strchr(directory, '=');
}

static bool includes_itself(const struct input *input) {
    g_autofree char *source = g_canonicalize_filename(input->argument->value, NULL);
    bool found = false;
    for (const char *const *path = strings_argv(input->includes); *path; path++) {
        g_autofree char *included = g_canonicalize_filename(*path, NULL);
        found |= g_str_equal(included, source);
    }
    return found;
}

static enum disguise choose(const struct input *input, const struct options *options) {
    const char *source = input->argument->value;
    if (input->family == FAMILY_CLANG && !input->copy && !strchr(source, ';') &&
        !includes_itself(input))
        return DISGUISE_REMAP;
    if (input->family == FAMILY_GCC && !options_last(options, ROLE_PREPROCESS_ONLY) &&
        map_fails_gcc(input, options))
        return DISGUISE_PREAMBLE;
    return DISGUISE_PREFIX_MAP;
}

static bool is_forced_include(const struct argument *argument) {
    return argument->role == ROLE_INCLUDE_FILE && g_str_equal(argument->name, "-include");
}

/* Such a file is looked for in the working directory first. */
static void append_forced_include(GString *text, const char *name) {
    g_autofree char *here = g_get_current_dir();
    bool is_here = !g_path_is_absolute(name) && g_file_test(name, G_FILE_TEST_EXISTS);
    g_string_append_printf(text, "#include \"%s%s%s\"\n", is_here ? here : "", is_here ? "/" : "",
                           name);
}

/* gcc takes the name of a preprocessed input from its first line. With -fdirectives-only it still
 * obeys that input's directives and expands its macros, but predefines none. So the translation
 * gets, as a preamble, what gcc makes of an empty file: that first line and the definitions. */
static int add_preamble(const struct input *input, const struct options *options,
                        const GPtrArray *compiler) {
    g_autoptr(GPtrArray) command = strings_new();
    strings_add_all(command, strings_argv(compiler));
    each_argument (argument, options)
        if (role_affects_preprocessing(argument->role) && !is_forced_include(argument))
            strings_add_all(command, argument->args);
    disguise_add_macros(command);
    strings_add_all(command, (const char *[]){"-I", install_include_directory(), "-w", "-E",
                                              "-fdirectives-only", "-xc", "/dev/null", NULL});
    struct streams streams = {.out = scratch_path("preamble")};
    int status = process_run_long(strings_argv(command), compiler->len, streams);
    g_autoptr(GString) text = output_read(streams.out);
    g_autoptr(GString) translation = output_read(input->translation);
    if (status != STATUS_OK || !text || !translation)
        return STATUS_ERROR;

    g_autofree char *escaped = g_strescape(input->copy ? "<stdin>" : input->argument->value, NULL);
    g_autofree char *name = g_strdup_printf("\"%s\"", escaped);
    g_string_replace(text, "\"/dev/null\"", name, 0);
    each_argument (argument, options)
        if (is_forced_include(argument) && !input->holds_forced)
            append_forced_include(text, argument->value);
    g_string_append_len(text, translation->str, (gssize)translation->len);
    return output_write(input->translation, text) ? STATUS_OK : STATUS_ERROR;
}

int disguise_prepare(struct input *input, const struct options *options,
                     const GPtrArray *compiler) {
    input->disguise = choose(input, options);
    if (input->disguise == DISGUISE_PREAMBLE && add_preamble(input, options, compiler) != STATUS_OK)
        return STATUS_ERROR;
    input->translation = scratch_share(input->translation);
    return STATUS_OK;
}

const char *disguise_path(const struct input *input) {
    return input->disguise == DISGUISE_REMAP ? input->argument->value : input->translation;
}

void disguise_add_macros(GPtrArray *command) {
    strings_add_all(command,
                    (const char *[]){"-D__CAWAIT__=1", ("-DCAW__OUTPUT=" CONFIG_ABI), NULL});
}

void disguise_add_flags(const struct input *input, const struct options *options,
                        GPtrArray *command) {
    /* A forced include comes even before the translation's first line. */
    if (options_last(options, ROLE_INCLUDE_FILE) || options_last(options, ROLE_PREPROCESSOR) ||
        options_named(options, "-include-pch"))
        disguise_add_macros(command);
    if (input->disguise == DISGUISE_REMAP) {
        strings_add_all(command, (const char *[]){"-Xclang", "-remap-file", "-Xclang", NULL});
        strings_add_format(command, "%s;%s", input->argument->value, input->translation);
        return;
    }
    /* ccache would drop -fdirectives-only, but passes on its long spelling. */
    if (input->disguise == DISGUISE_PREAMBLE)
        strings_add_all(command, (const char *[]){"-fpreprocessed", "--directives-only",
                                                  "-Wno-unused-macros", NULL});
    g_autofree char *from = g_path_get_dirname(input->translation);
    g_autofree char *to = mapped_directory(input, options);
    strings_add_format(command, "-f%s-prefix-map=%s/=%s",
                       input->family == FAMILY_OLD_GCC ? "debug" : "file", from, to);
}

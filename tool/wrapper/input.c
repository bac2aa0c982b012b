#include "wrapper/input.h"

#include "host/install.h"
#include "host/output.h"
#include "host/process.h"
#include "host/report.h"
#include "host/scratch.h"
#include "host/words.h"
#include "wrapper/includes.h"

#include <stdio.h>
#include <string.h>

static const char *readable_path(const struct input *input) {
    return input->copy ? input->copy : input->argument->value;
}

static bool copy_standard_input(struct input *input) {
    g_autoptr(GString) text = g_string_new("");
    char block[BUFSIZ];
    while (!feof(stdin) && !ferror(stdin))
        g_string_append_len(text, block, (gssize)fread(block, 1, sizeof block, stdin));
    input->copy = scratch_path("stdin.c");
    return output_write(input->copy, text);
}

static bool affects_preprocessing(enum role role) {
    return role_is_for_parser(role) || role == ROLE_PREPROCESSOR || role == ROLE_COMPILER ||
           role == ROLE_UNKNOWN;
}

/* If the compiler cannot tell, the guess stands, and a later step reports what is wrong. */
static unsigned ask_compiler(const struct input *input, const struct options *options,
                             const GPtrArray *compiler) {
    g_autoptr(GPtrArray) command = words_new();
    words_add_all(command, words_argv(compiler));
    each_argument (argument, options)
        if (affects_preprocessing(argument->role))
            words_add_all(command, argument->words);
    words_add_all(command,
                  (const char *[]){"-I", install_include_directory(), "-w", "-M", "-x",
                                   input->argument->language, input->argument->value, NULL});
    struct streams streams = {.in = input->copy, .out = scratch_path("rule"), .err = "/dev/null"};
    int status = process_run_long(words_argv(command), compiler->len, streams);
    g_autoptr(GString) rule = output_read(streams.out);
    return (rule ? includes_listed(rule->str) : 0) | (status == STATUS_OK ? 0 : input->uses);
}

bool input_examine(struct input *input, const struct options *options, const GPtrArray *compiler) {
    const char *path = input->argument->value, *language = input->argument->language;
    const char *slash = strrchr(path, '/');
    g_autofree char *directory = g_strndup(path, slash ? (size_t)(slash + 1 - path) : 0);
    input->directory = g_intern_string(directory);
    if (!language || strcmp(language, "assembler") == 0 || g_str_has_suffix(language, "cpp-output"))
        return true;
    if (strcmp(path, "-") == 0 && !copy_standard_input(input))
        return false;
    input->uses = includes_guess(options, readable_path(input), slash ? directory : ".");
    input->needs_headers = input->uses & USES_RUNTIME;
    if (input->uses)
        input->uses = ask_compiler(input, options, compiler) & ~(unsigned)USES_UNKNOWN;
    input->needs_headers |= input->uses != 0;
    return true;
}

static char *shell_words(const GPtrArray *words) {
    GString *line = g_string_new("");
    for (const char *const *word = words_argv(words); *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(line, "%s ", quoted);
    }
    return g_string_free(line, FALSE);
}

static bool concerns_transform(enum role role) {
    return affects_preprocessing(role) || role == ROLE_WARNING || role == ROLE_OUR_WARNING ||
           role == ROLE_TRANSFORM || role == ROLE_HEADER;
}

int input_translate(struct input *input, const struct options *options, const GPtrArray *compiler) {
    bool wanted = input->uses || options_last(options, ROLE_HEADER);
    if (!wanted || g_strcmp0(input->argument->language, "c") != 0 ||
        options_last(options, ROLE_DEPENDENCIES_ONLY))
        return STATUS_OK;
    g_autofree char *name = g_path_get_basename(readable_path(input));
    input->translation = scratch_path(name);
    input->needs_headers = true;

    g_autofree char *compiler_line = shell_words(compiler);
    g_autoptr(GPtrArray) command = words_new();
    words_add_all(command, (const char *[]){install_passes(), readable_path(input), "-o",
                                            input->translation, "--compiler", compiler_line, NULL});
    if (input->copy)
        words_add(command, "-iquote.");
    each_argument (argument, options)
        if (concerns_transform(argument->role))
            words_add_all(command, argument->words);
    return process_run_long(words_argv(command), 1, (struct streams){0});
}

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

void input_add_disguise(const struct input *input, const struct options *options,
                        GPtrArray *command) {
    g_autofree char *from = g_path_get_dirname(input->translation);
    g_autofree char *to = mapped_directory(input, options);
    words_add_format(command, "-ffile-prefix-map=%s/=%s", from, to);
    /* The translation starts with these, but a forced include comes even before that. */
    if (options_last(options, ROLE_INCLUDE_FILE) || options_last(options, ROLE_PREPROCESSOR))
        words_add_all(command, (const char *[]){"-D__CAWAIT__=1", "-DCAW__OUTPUT=1", NULL});
    if (input->copy) {
        g_autofree char *beside_copy = g_path_get_dirname(input->copy);
        words_add_format(command, "-ffile-prefix-map=%s/=", beside_copy);
    }
}

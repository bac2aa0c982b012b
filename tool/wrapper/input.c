#include "wrapper/input.h"

#include "base/seams.h"
#include "host/deps.h"
#include "host/install.h"
#include "host/output.h"
#include "host/process.h"
#include "host/report.h"
#include "host/scratch.h"
#include "host/string_list.h"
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

/* Under -v, a compiler's driver shows the program that does its work. */
static enum family family_in_log(const char *path) {
    g_autoptr(GString) log = output_read(path);
    if (log && strstr(log->str, " -cc1 "))
        return FAMILY_CLANG;
    if (log && g_str_has_prefix(log->str, "tcc: ")) /* an older one refuses -M */
        return FAMILY_TCC;
    if (!log || !strstr(log->str, "/cc1 "))
        return FAMILY_OTHER;
    bool is_old =
        g_regex_match_simple("^gcc \\S+ [4-7]\\.", log->str, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    return is_old ? FAMILY_OLD_GCC : FAMILY_GCC;
}

/* If the compiler cannot tell, the guess stands, and a later step reports what is wrong. */
static unsigned ask_compiler(struct input *input, const struct options *options,
                             const GPtrArray *compiler) {
    g_autoptr(GPtrArray) command = strings_new();
    strings_add_all(command, strings_argv(compiler));
    each_argument (argument, options)
        if (role_affects_preprocessing(argument->role))
            strings_add_all(command, argument->args);
    strings_add_all(command,
                    (const char *[]){"-I", install_include_directory(), "-w", "-v", "-M", "-x",
                                     input->argument->language, input->argument->value, NULL});
    struct streams streams = {
        .in = input->copy, .out = scratch_path("rule"), .err = scratch_path("log")};
    int status = process_run_long(strings_argv(command), compiler->len, streams);
    g_autoptr(GString) rule = output_read(streams.out);
    bool is_tcc = rule && g_str_has_prefix(rule->str, "tcc version");
    input->family = is_tcc ? FAMILY_TCC : family_in_log(streams.err);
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
    if (options_named(options, "-include-pch"))
        input->uses |= USES_UNKNOWN;
    unsigned adopted =
        options_last(options, ROLE_ADOPTION) && g_str_equal(language, "c") ? USES_RUNTIME : 0;
    input->needs_headers = input->uses & USES_RUNTIME;
    if (input->uses || adopted)
        input->uses = (ask_compiler(input, options, compiler) & ~(unsigned)USES_UNKNOWN) | adopted;
    input->needs_headers |= input->uses != 0;
    return true;
}

static char *shell_args(const GPtrArray *args) {
    GString *line = g_string_new("");
    for (const char *const *arg = strings_argv(args); *arg; arg++) {
        g_autofree char *quoted = g_shell_quote(*arg);
        g_string_append_printf(line, "%s ", quoted);
    }
    return g_string_free(line, FALSE);
}

static bool concerns_transform(const struct argument *argument) {
    enum role role = argument->role;
    return role_affects_preprocessing(argument->role) || role == ROLE_WARNING ||
           role == ROLE_OUR_WARNING || role == ROLE_TRANSFORM || role == ROLE_ADOPTION ||
           role == ROLE_HEADER;
}

/* As the compiler would. */
static bool name_standard_input(const struct input *input) {
    g_autoptr(GString) text = output_read(input->translation);
    if (text)
        g_string_replace(text, input->copy, "<stdin>", 0);
    return text && output_write(input->translation, text);
}

/* The parser cannot read another clang's precompiled header, so it gets the header itself. To
 * preprocess, clang too includes that, and it is the first file that its output enters. */
static void add_precompiled_header(const struct options *options, const GPtrArray *compiler,
                                   GPtrArray *flags) {
    const struct argument *precompiled = options_named(options, "-include-pch");
    if (!precompiled)
        return;
    g_autoptr(GPtrArray) command = strings_new();
    strings_add_all(command, strings_argv(compiler));
    strings_add_all(command, precompiled->args);
    strings_add_all(command, (const char *[]){"-E", "-xc", "/dev/null", NULL});
    struct streams streams = {.out = scratch_path("header"), .err = "/dev/null"};
    process_run(strings_argv(command), streams);
    g_autoptr(GString) text = output_read(streams.out);
    g_auto(GStrv) parts = g_regex_split_simple("^# 1 \"([^<].*)\" 1", text ? text->str : "",
                                               G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 2)
        return;
    g_autofree char *header = g_strcompress(parts[1]);
    strings_add_all(flags, (const char *[]){"-include", header, NULL});
}

int input_translate(struct input *input, const struct options *options, const GPtrArray *compiler) {
    bool wanted = input->uses || options_last(options, ROLE_HEADER);
    /* CMake has gcc precompile an empty file, and names the real header with -include. */
    bool may_force_code =
        g_strcmp0(input->argument->language, "c-header") == 0 && options_named(options, "-include");
    if (!wanted || (g_strcmp0(input->argument->language, "c") != 0 && !may_force_code) ||
        options_last(options, ROLE_DEPENDENCIES_ONLY))
        return STATUS_OK;
    g_autofree char *name = g_path_get_basename(readable_path(input));
    input->translation = scratch_path(name);
    input->needs_headers = true;

    g_autofree char *compiler_line = shell_args(compiler);
    g_autoptr(GPtrArray) command = strings_new();
    strings_add_all(command,
                    (const char *[]){install_passes(), readable_path(input), "-o",
                                     input->translation, "--compiler", compiler_line, NULL});
    if (input->copy)
        strings_add(command, "-iquote.");
    add_precompiled_header(options, compiler, command);
    each_argument (argument, options)
        if (concerns_transform(argument))
            strings_add_all(command, argument->args);
    const char *rule_path = scratch_path("rule");
    if (!strchr(input->argument->value, '\n'))
        strings_add_all(command,
                        (const char *[]){deps_lists_system_headers(options) ? "-MD" : "-MMD", "-MF",
                                         rule_path, "-MT", "translation", NULL});
    int status = process_run_long(strings_argv(command), 1, (struct streams){0});
    g_autoptr(GString) code = output_read(input->translation);
    input->holds_forced = code && strstr(code->str, SEAMS_HOLDS_FORCED);
    if (may_force_code && !input->holds_forced)
        input->translation = NULL;
    g_autoptr(GString) rule = output_read(rule_path);
    input->includes = deps_prerequisites(rule ? rule->str : "");
    if (input->includes->len)
        g_ptr_array_remove_index(input->includes, 0); /* the source */
    return status == STATUS_OK && input->copy && input->translation && !name_standard_input(input)
               ? STATUS_ERROR
               : status;
}

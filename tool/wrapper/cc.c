/* Each C input that includes one of our headers is translated into a temporary file of the same
 * name, so that the compiler chooses the same names for its outputs. The real path is put back
 * wherever the compiler would record the temporary one. */
#include "wrapper/cc.h"

#include "base/warnings.h"
#include "host/deps.h"
#include "host/install.h"
#include "host/output.h"
#include "host/process.h"
#include "host/report.h"
#include "host/scratch.h"
#include "host/words.h"
#include "wrapper/includes.h"
#include "wrapper/input.h"
#include "wrapper/link.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

struct job {
    GPtrArray *compiler;
    struct options options;
    struct input *inputs; /* one for each argument; only those of inputs are filled in */
    bool links;
};

#define each_input(it, job)                                                                        \
    for (struct input *it = (job)->inputs; it < (job)->inputs + (job)->options.count; it++)        \
        if (it->argument)

/* One run of the compiler. */
struct step {
    const struct input *only; /* NULL for every input */
    const char *object;       /* set to compile `only` ahead of the link */
    const char *rule;         /* where the dependencies go until their names are mended */
    const char *preprocessed; /* the same for the output of -E */
};

static bool is_for_linker(enum role role) {
    return role == ROLE_LIBRARY || role == ROLE_LIBRARY_DIRECTORY || role == ROLE_LINKER;
}

static bool covers(const struct step *step, const struct input *input) {
    return step->only ? input == step->only : !input->object;
}

static void add_input(const struct job *job, const struct input *input, GPtrArray *command) {
    bool forced = options_last(&job->options, ROLE_LANGUAGE);
    if (forced) {
        const char *language = input->object ? NULL : input->argument->language;
        words_add_format(command, "-x%s", language ? language : "none");
    }
    words_add(command, input->object        ? input->object
                       : input->translation ? input->translation
                                            : input->argument->value);
}

static void add_argument(const struct job *job, const struct step *step,
                         const struct argument *argument, GPtrArray *command) {
    enum role role = argument->role;
    if (role == ROLE_INPUT) {
        const struct input *input = &job->inputs[argument - job->options.arguments];
        if (!step->only || step->only == input)
            add_input(job, input, command);
    } else if (role == ROLE_DEPENDENCY_FILE && step->rule) {
        words_add_format(command, "%s%s", argument->name, step->rule);
    } else if (role == ROLE_OUTPUT && (step->object || step->preprocessed)) {
        return;
    } else if (!role_is_ours(role) && role != ROLE_LANGUAGE &&
               !(step->object && is_for_linker(role))) {
        words_add_all(command, argument->words);
    }
}

static void add_headers_and_runtime(const struct job *job, const struct step *step,
                                    GPtrArray *command) {
    unsigned uses = 0;
    bool needs_headers = false;
    each_input (input, job) {
        uses |= input->uses;
        needs_headers |= input->needs_headers && covers(step, input);
    }
    if (needs_headers)
        words_add_all(command, (const char *[]){"-I", install_include_directory(), NULL});
    /* After gcc's -I-, our headers do not find those beside them. */
    each_argument (argument, &job->options)
        if (needs_headers && g_str_equal(argument->name, "-I") && g_str_equal(argument->value, "-"))
            words_add_format(command, "-idirafter%s/cawait", install_include_directory());
    if (job->links && !step->object)
        link_add_runtime(&job->options, uses, command);
}

static const struct input *first_translated(const struct job *job, const struct step *step) {
    each_input (input, job)
        if (input->translation && covers(step, input))
            return input;
    return NULL;
}

static const char *program_name(const struct job *job) {
    const char *output = options_value(&job->options, ROLE_OUTPUT);
    return output ? output : "a.out";
}

/* We give this warning for a translation, in the compiler's place: see check/skips.c. */
static bool asks_about_jumps(const struct job *job) {
    enum warning warning;
    each_argument (argument, &job->options)
        if (warning_of_flag(argument->words[0], &warning) && warning == WARNING_JUMP_MISSES_INIT)
            return true;
    return false;
}

static GPtrArray *command_for(const struct job *job, const struct step *step) {
    GPtrArray *command = words_new();
    words_add_all(command, words_argv(job->compiler));
    const struct input *translated = first_translated(job, step);
    if (translated)
        words_add_format(command, "-iquote%s",
                         *translated->directory ? translated->directory : ".");
    each_argument (argument, &job->options)
        add_argument(job, step, argument, command);
    if (translated && asks_about_jumps(job))
        words_add_format(command, "-Wno-%s", warning_name(WARNING_JUMP_MISSES_INIT));
    each_input (input, job)
        if (input->translation && covers(step, input))
            input_add_disguise(input, &job->options, command);
    if (step->object)
        words_add_all(command, (const char *[]){"-c", "-o", step->object, NULL});
    if (step->rule && !options_last(&job->options, ROLE_DEPENDENCY_FILE))
        words_add_format(command, "-MF%s", step->rule);
    if (step->rule && step->object && !options_last(&job->options, ROLE_DEPENDENCY_TARGET))
        words_add_format(command, "-MQ%s", program_name(job));
    add_headers_and_runtime(job, step, command);
    return command;
}

/* As a line marker spells a path. */
static char *string_quote(const char *path) {
    GString *quoted = g_string_new(path);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    g_string_replace(quoted, "\n", "\\n", 0);
    return g_string_free(quoted, FALSE);
}

static bool publish_mended(const struct job *job, const char *draft, const char *path,
                           char *(*quote)(const char *)) {
    g_autoptr(GString) text = output_read(draft);
    if (!text)
        return true;
    each_input (input, job) {
        if (!input->translation)
            continue;
        g_autofree char *from = quote(input->translation);
        g_autofree char *to = quote(input->copy ? "" : input->argument->value);
        g_string_replace(text, from, to, 0);
    }
    return output_write(path, text);
}

static int run_step(const struct job *job, struct step step) {
    const struct input *translated = first_translated(job, &step);
    g_autofree char *rule_path =
        translated ? deps_path(&job->options, translated->argument->value) : NULL;
    if (rule_path)
        step.rule = scratch_path("rule");
    if (translated && options_last(&job->options, ROLE_PREPROCESS_ONLY))
        step.preprocessed = scratch_path("preprocessed");
    struct streams streams = {.out = step.preprocessed};
    each_input (input, job)
        if (input->copy)
            streams.in = input->copy;

    g_autoptr(GPtrArray) command = command_for(job, &step);
    int status = process_run_long(words_argv(command), job->compiler->len, streams);
    if (step.rule && !publish_mended(job, step.rule, rule_path, deps_quote))
        return STATUS_ERROR;
    const char *output = options_value(&job->options, ROLE_OUTPUT);
    if (status == STATUS_OK && step.preprocessed &&
        !publish_mended(job, step.preprocessed, output, string_quote))
        return STATUS_ERROR;
    return status;
}

/* Notes for gcov and the like are named after the object, so it goes where gcc would put them. */
static const char *object_path(const struct job *job, const struct input *input) {
    g_autofree char *name = deps_sibling_name(input->argument->value, ".o");
    if (!options_last(&job->options, ROLE_SIDE_FILES))
        return scratch_path(name);
    const char *output = options_value(&job->options, ROLE_OUTPUT);
    g_autofree char *path = g_strconcat(output ? output : "a", "-", name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? scratch_path(name) : g_intern_string(path);
}

static int compile_then_link(const struct job *job) {
    int status = STATUS_OK;
    each_input (input, job) {
        if (!input->translation)
            continue;
        const char *object = object_path(job, input);
        if (run_step(job, (struct step){.only = input, .object = object}) != STATUS_OK)
            status = STATUS_ERROR;
        input->object = object;
    }
    if (status == STATUS_OK)
        status = run_step(job, (struct step){0});
    each_input (input, job)
        if (input->object)
            g_unlink(input->object);
    return status;
}

/* A translation finds its neighbours through -iquote, which the other sources must not see. */
static bool directories_differ(const struct job *job) {
    const struct input *translated = first_translated(job, &(struct step){0});
    each_input (input, job)
        if (translated && input->argument->language && input->directory != translated->directory)
            return true;
    return false;
}

static int compile(const struct job *job) {
    if (job->links)
        return directories_differ(job) || asks_about_jumps(job) ? compile_then_link(job)
                                                                : run_step(job, (struct step){0});
    /* With -o, more than one input is an error for the compiler to report. */
    if (!first_translated(job, &(struct step){0}) || options_last(&job->options, ROLE_OUTPUT))
        return run_step(job, (struct step){0});
    int status = STATUS_OK;
    each_input (input, job)
        if (run_step(job, (struct step){.only = input}) != STATUS_OK)
            status = STATUS_ERROR;
    return status;
}

static bool changes_nothing(const struct job *job) {
    each_argument (argument, &job->options)
        if (role_is_ours(argument->role))
            return false;
    each_input (input, job)
        if (input->translation || input->copy)
            return false;
    return true;
}

static int pass_on(const struct job *job, const char *const *argv, bool may_replace) {
    g_autoptr(GPtrArray) command = words_new();
    words_add_all(command, words_argv(job->compiler));
    words_add_all(command, argv);
    add_headers_and_runtime(job, &(struct step){0}, command);
    if (!may_replace)
        return process_run(words_argv(command), (struct streams){0});
    scratch_remove();
    return process_replace(words_argv(command));
}

static bool links(const struct options *options) {
    if (options_last(options, ROLE_COMPILE_ONLY) || options_last(options, ROLE_PREPROCESS_ONLY) ||
        options_last(options, ROLE_DEPENDENCIES_ONLY))
        return false;
    each_argument (argument, options)
        if (argument->role == ROLE_INPUT && argument->language &&
            g_str_has_suffix(argument->language, "-header"))
            return false;
    return true;
}

static bool check_usage(const struct options *options) {
    unsigned sources = 0;
    each_argument (argument, options)
        sources += argument->role == ROLE_INPUT && g_strcmp0(argument->language, "c") == 0;
    if (options_last(options, ROLE_HEADER) && sources != 1)
        return report_usage("--header needs exactly one C file");
    each_argument (argument, options)
        if (argument->role == ROLE_INSPECT || argument->role == ROLE_TARGET_COMPILER)
            return report_usage("'%s' is not an option of 'cawait cc'", argument->name);
    return true;
}

static int run_job(struct job *job, const char *const *argv, bool may_replace) {
    const struct options *options = &job->options;
    job->links = links(options);
    job->inputs = g_new0(struct input, options->count + 1);
    for (size_t i = 0; i < options->count; i++)
        if (options->arguments[i].role == ROLE_INPUT)
            job->inputs[i].argument = &options->arguments[i];

    int status = STATUS_OK;
    each_input (input, job)
        if (!input_examine(input, options, job->compiler) ||
            input_translate(input, options, job->compiler) != STATUS_OK)
            status = STATUS_ERROR;
    if (status != STATUS_OK)
        return status;
    return changes_nothing(job) ? pass_on(job, argv, may_replace) : compile(job);
}

static int check_compiler(const char *name) {
    g_autofree char *found = g_find_program_in_path(name);
    g_autofree char *path = found ? realpath(found, NULL) : NULL;
    if (!path) {
        report_error("cannot find the compiler '%s'", name);
        return STATUS_ERROR;
    }
    if (strcmp(path, install_driver()) == 0) {
        report_usage("CAWAIT_CC must name a C compiler, not cawait");
        return STATUS_USAGE;
    }
    return STATUS_OK;
}

static bool compiler_from_environment(GPtrArray *compiler) {
    const char *line = g_getenv("CAWAIT_CC");
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line && *line ? line : "cc", NULL, &words, NULL))
        return report_usage("CAWAIT_CC is not a command: %s", line);
    words_add_all(compiler, (const char *const *)words);
    return true;
}

/* Splits `[OURS...] -- COMPILER... ARGUMENTS...`, the form in which a build system hands a launcher
 * its command, or else takes the compiler from the environment. */
static bool find_compiler(const char *const *argv, GPtrArray *compiler, GPtrArray *rest) {
    const char *const *word = argv;
    while (*word && g_str_has_prefix(*word, "--") && (*word)[2])
        word++;
    if (!*word || strcmp(*word, "--") != 0) {
        words_add_all(rest, argv);
        return compiler_from_environment(compiler);
    }
    while (argv < word)
        words_add(rest, *argv++);
    /* A project that uses us as its launcher may itself be built with CC="cawait cc". */
    if (word[1] && g_str_has_suffix(word[1], "cawait") && g_strcmp0(word[2], "cc") == 0)
        return find_compiler(word + 3, compiler, rest);
    for (word++; *word && **word != '-' && **word != '@'; word++)
        words_add(compiler, *word);
    words_add_all(rest, word);
    return compiler->len || report_usage("'--' must be followed by a compiler");
}

static int cc(const char *const *argv, bool may_replace) {
    g_autoptr(GPtrArray) compiler = words_new();
    g_autoptr(GPtrArray) rest = words_new();
    if (!find_compiler(argv, compiler, rest))
        return STATUS_USAGE;
    struct job job = {.compiler = compiler};
    g_autofree char *mistake = options_parse(words_argv(rest), &job.options);
    bool usable = mistake ? report_usage("%s", mistake) : check_usage(&job.options);
    int status = usable ? check_compiler(compiler->pdata[0]) : STATUS_USAGE;
    if (status == STATUS_OK)
        status = run_job(&job, words_argv(rest), may_replace);
    g_free(job.inputs);
    options_clear(&job.options);
    return status;
}

int cc_command(const char *const *argv) {
    return cc(argv, true);
}

int cc_build(const char *const *argv) {
    return cc(argv, false);
}

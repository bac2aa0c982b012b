/* Each C input that includes one of our headers is translated into a temporary file, which the
 * compiler is made to take for the source. This file decides how many runs of the compiler that
 * takes. */
#include "wrapper/cc.h"

#include "host/deps.h"
#include "host/process.h"
#include "host/report.h"
#include "host/scratch.h"
#include "host/string_list.h"
#include "wrapper/compiler.h"
#include "wrapper/disguise.h"
#include "wrapper/link.h"
#include "wrapper/step.h"

#include <glib/gstdio.h>
#include <stdio.h>

static bool leaves_side_files(const struct options *options) {
    each_argument (argument, options)
        if (argument->role == ROLE_SIDE_FILES ||
            g_str_has_prefix(argument->args[0], "-fprofile-") ||
            g_str_has_prefix(argument->args[0], "-gsplit-dwarf"))
            return true;
    return false;
}

/* Notes for gcov and the like are named after the object, so it goes where gcc would put them. */
static const char *object_path(const struct job *job, const struct input *input) {
    g_autofree char *name = deps_sibling_name(input->argument->value, ".o");
    if (!leaves_side_files(&job->options))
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
        if (step_run(job, (struct step){.only = input, .object = object}) != STATUS_OK)
            status = STATUS_ERROR;
        input->object = object;
    }
    if (status == STATUS_OK)
        status = step_run(job, (struct step){0});
    each_input (input, job)
        if (input->object)
            g_unlink(input->object);
    return status;
}

static int compile_and_link(const struct job *job) {
    each_input (input, job)
        if (input->translation && step_must_be_alone(job, input))
            return compile_then_link(job);
    return step_run(job, (struct step){0});
}

static int compile(const struct job *job) {
    if (job->links)
        return compile_and_link(job);
    /* With -o, more than one input is an error for the compiler to report. */
    if (!step_first_translated(job, &(struct step){0}) || options_last(&job->options, ROLE_OUTPUT))
        return step_run(job, (struct step){0});
    int status = STATUS_OK;
    each_input (input, job)
        if (step_run(job, (struct step){.only = input}) != STATUS_OK)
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
    g_autoptr(GPtrArray) command = strings_new();
    strings_add_all(command, strings_argv(job->compiler));
    strings_add_all(command, argv);
    if (!step_add_headers_and_runtime(job, &(struct step){0}, command))
        return STATUS_ERROR;
    for (const char *const *arg = strings_argv(command); *arg; arg++)
        may_replace &= !scratch_holds(*arg);
    if (!may_replace)
        return process_run(strings_argv(command), (struct streams){0});
    scratch_remove();
    return process_replace(strings_argv(command));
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

/* Its regions ignore #line, so llvm-cov would lay the translation's counts over the source's text.
 */
static void warn_of_coverage_mapping(const struct job *job) {
    bool maps = false, is_silent = false;
    each_argument (argument, &job->options) {
        const char *flag = argument->args[0];
        maps = g_str_equal(flag, "-fcoverage-mapping") ||
               (maps && !g_str_equal(flag, "-fno-coverage-mapping"));
        is_silent |= g_str_equal(flag, "-w") || argument->role == ROLE_PREPROCESS_ONLY;
    }
    each_input (input, job)
        if (maps && !is_silent && input->translation)
            fprintf(stderr,
                    "cawait: warning: llvm-cov will show the counts of '%s' on the wrong lines, "
                    "since -fcoverage-mapping ignores #line; use --coverage and 'llvm-cov gcov'\n",
                    input->argument->value);
}

static int run_job(struct job *job, const char *const *argv, bool may_replace) {
    const struct options *options = &job->options;
    job->links = links(options);
    if (job->links && !link_check_versions(options))
        return STATUS_ERROR;
    job->inputs = g_new0(struct input, options->count + 1);
    for (size_t i = 0; i < options->count; i++)
        if (options->arguments[i].role == ROLE_INPUT)
            job->inputs[i].argument = &options->arguments[i];

    int status = STATUS_OK;
    each_input (input, job)
        if (!input_examine(input, options, job->compiler) ||
            input_translate(input, options, job->compiler) != STATUS_OK ||
            (input->translation && disguise_prepare(input, options, job->compiler) != STATUS_OK))
            status = STATUS_ERROR;
    if (status != STATUS_OK)
        return status;
    warn_of_coverage_mapping(job);
    return changes_nothing(job) ? pass_on(job, argv, may_replace) : compile(job);
}

static int cc(const char *const *argv, bool may_replace) {
    g_autoptr(GPtrArray) compiler = strings_new();
    g_autoptr(GPtrArray) rest = strings_new();
    if (!compiler_split(argv, compiler, rest))
        return STATUS_USAGE;
    g_autoptr(GString) database = g_string_new("");
    struct job job = {.compiler = compiler, .database = database};
    g_autofree char *mistake = options_parse(strings_argv(rest), &job.options);
    bool usable = mistake ? report_usage("%s", mistake) : check_usage(&job.options);
    int status = usable ? compiler_check(compiler) : STATUS_USAGE;
    if (status == STATUS_OK)
        status = run_job(&job, strings_argv(rest), may_replace);
    for (size_t i = 0; job.inputs && i < job.options.count; i++)
        g_clear_pointer(&job.inputs[i].includes, g_ptr_array_unref);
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

#include "wrapper/step.h"

#include "base/warnings.h"
#include "host/deps.h"
#include "host/install.h"
#include "host/process.h"
#include "host/report.h"
#include "host/scratch.h"
#include "host/string_list.h"
#include "wrapper/disguise.h"
#include "wrapper/link.h"
#include "wrapper/records.h"

static bool is_for_linker(enum role role) {
    return role == ROLE_LIBRARY || role == ROLE_LIBRARY_DIRECTORY || role == ROLE_LINKER;
}

static void add_input(const struct job *job, const struct input *input, const char *path,
                      GPtrArray *command) {
    bool forced = options_last(&job->options, ROLE_LANGUAGE);
    if (forced) {
        const char *language = input->object ? NULL : input->argument->language;
        strings_add_format(command, "-x%s", language ? language : "none");
    }
    strings_add(command, path);
}

static void add_argument(const struct job *job, const struct step *step,
                         const struct argument *argument, GPtrArray *command) {
    enum role role = argument->role;
    if (role == ROLE_INPUT) {
        const struct input *input = &job->inputs[argument - job->options.arguments];
        if (!step->only || step->only == input)
            add_input(job, input,
                      input->object        ? input->object
                      : input->translation ? disguise_path(input)
                                           : argument->value,
                      command);
    } else if (role == ROLE_DEPENDENCY_FILE && step->rule) {
        strings_add_format(command, "%s%s", argument->name, step->rule);
    } else if (role == ROLE_OUTPUT && (step->object || step->preprocessed)) {
        return;
    } else if (!role_is_ours(role) && role != ROLE_LANGUAGE &&
               !(step->object && is_for_linker(role))) {
        strings_add_all(command, argument->args);
    }
}

bool step_add_headers_and_runtime(const struct job *job, const struct step *step,
                                  GPtrArray *command) {
    unsigned uses = 0;
    bool needs_headers = false, precompiles = false;
    each_input (input, job) {
        uses |= input->uses;
        precompiles |= input->uses && step_covers(step, input) &&
                       g_str_equal(input->argument->language, "c-header");
        needs_headers |= input->needs_headers && step_covers(step, input);
    }
    /* Only translations can use such a precompiled header, and it must agree with their macros. */
    if (precompiles)
        disguise_add_macros(command);
    if (needs_headers)
        strings_add_all(command, (const char *[]){"-I", install_include_directory(), NULL});
    /* After gcc's -I-, our headers do not find those beside them. */
    each_argument (argument, &job->options)
        if (needs_headers && g_str_equal(argument->name, "-I") && g_str_equal(argument->value, "-"))
            strings_add_format(command, "-idirafter%s/cawait", install_include_directory());
    return !job->links || step->object ||
           link_add_runtime(job->compiler, &job->options, uses, command);
}

const struct input *step_first_translated(const struct job *job, const struct step *step) {
    each_input (input, job)
        if (input->translation && step_covers(step, input))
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
        if (warning_of_flag(argument->args[0], &warning) && warning == WARNING_JUMP_MISSES_INIT)
            return true;
    return false;
}

/* A translation finds its neighbours through -iquote, unless clang opens it by the source's path.
 * tcc has only -I. */
bool step_must_be_alone(const struct job *job, const struct input *input) {
    each_input (other, job)
        if (other != input && other->argument->language &&
            (asks_about_jumps(job) || input->holds_forced || input->disguise == DISGUISE_PREAMBLE ||
             (input->disguise == DISGUISE_PREFIX_MAP && other->directory != input->directory)))
            return true;
    return false;
}

static bool forces_include(const char *flag) {
    return g_str_equal(flag, "-include") || g_str_equal(flag, "-include-pch");
}

/* How many arguments from this one on say to include a file first. CMake hides them from clang's
 * driver, as in -Xclang -include -Xclang FILE. */
static size_t forced_arguments(const struct argument *argument) {
    if (argument->role != ROLE_PREPROCESSOR)
        return argument->name && forces_include(argument->name);
    if (forces_include(argument->value))
        return 2;
    return g_regex_match_simple("^-include,[^,]*$", argument->value, G_REGEX_RAW, 0) ? 1 : 0;
}

static GPtrArray *command_for(const struct job *job, const struct step *step) {
    GPtrArray *command = strings_new();
    strings_add_all(command, strings_argv(job->compiler));
    const struct input *translated = step_first_translated(job, step);
    each_input (input, job)
        if (input->translation && input->disguise != DISGUISE_REMAP && step_covers(step, input))
            strings_add_format(command, "%s%s", input->family == FAMILY_TCC ? "-I" : "-iquote",
                               *input->directory ? input->directory : ".");
    each_argument (argument, &job->options) {
        size_t dropped = translated && translated->holds_forced ? forced_arguments(argument) : 0;
        if (dropped)
            argument += dropped - 1;
        else
            add_argument(job, step, argument, command);
    }
    if (translated && asks_about_jumps(job))
        strings_add_format(command, "-Wno-%s", warning_name(WARNING_JUMP_MISSES_INIT));
    each_input (input, job)
        if (input->translation && step_covers(step, input))
            disguise_add_flags(input, &job->options, command);
    if (step->object)
        strings_add_all(command, (const char *[]){"-c", "-o", step->object, NULL});
    if (step->rule && !options_last(&job->options, ROLE_DEPENDENCY_FILE))
        strings_add_format(command, "-MF%s", step->rule);
    if (step->rule && step->object && !options_last(&job->options, ROLE_DEPENDENCY_TARGET))
        strings_add_format(command, "-MQ%s", program_name(job));
    return command;
}

/* bear makes a compilation database of the compilers that it sees start, and sets this. */
static bool is_watched_by_bear(void) {
    return g_getenv("INTERCEPT_REPORT_DESTINATION");
}

/* Starts the command as the user gave it. -MG makes it fail at once, and bear leaves that flag out.
 */
static void show_to_bear(const struct job *job, const struct step *step) {
    g_autoptr(GPtrArray) command = strings_new();
    strings_add_all(command, strings_argv(job->compiler));
    each_argument (argument, &job->options) {
        const struct input *input = &job->inputs[argument - job->options.arguments];
        if (argument->role == ROLE_INPUT ? step_covers(step, input) : !role_is_ours(argument->role))
            strings_add_all(command, argument->args);
    }
    strings_add_all(command, (const char *[]){"-I", install_include_directory(), "-MG", NULL});
    process_run_long(strings_argv(command), job->compiler->len,
                     (struct streams){"/dev/null", "/dev/null", "/dev/null"});
}

int step_run(const struct job *job, struct step step) {
    const struct input *translated = step_first_translated(job, &step);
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

    /* bear does not look into a response file. */
    bool hides = translated && !step.preprocessed && is_watched_by_bear();
    if (hides)
        show_to_bear(job, &step);
    g_autoptr(GPtrArray) command = command_for(job, &step);
    if (!step_add_headers_and_runtime(job, &step, command))
        return STATUS_ERROR;
    int status = (hides ? process_run_from_file : process_run_long)(strings_argv(command),
                                                                    job->compiler->len, streams);
    if (step.rule && !records_publish_rule(job, &step, rule_path))
        return STATUS_ERROR;
    if (status == STATUS_OK && step.preprocessed && !records_publish_preprocessed(job, &step))
        return STATUS_ERROR;
    return records_mend_database(job) ? status : STATUS_ERROR;
}

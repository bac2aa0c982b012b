/* Reads every file of a program into one graph, solves that, and writes what was asked for. */
#include "runner/adopt.h"

#include "adopt/verdict.h"
#include "host/deps.h"
#include "host/output.h"
#include "host/report.h"
#include "host/string_list.h"
#include "patch/patch.h"
#include "runner/program.h"

#include <stdio.h>

struct command {
    struct options options; /* those that other commands have too */
    const char *database, *output;
    GPtrArray *plain, *why;
    bool wants_diff;
    struct program program;
    struct graph *graph;
};

/* To a compiler, -p means something else. */
static bool take_own_options(struct command *command, const char *const *argv, GPtrArray *rest) {
    for (; *argv; argv++) {
        const char *arg = *argv, *value = NULL;
        if ((value = options_take_value(&argv, "-p")))
            command->database = value;
        else if ((value = options_take_value(&argv, "--plain")))
            strings_add(command->plain, value);
        else if ((value = options_take_value(&argv, "--why")))
            strings_add(command->why, value);
        else if (g_str_equal(arg, "--diff"))
            command->wants_diff = true;
        else
            strings_add(rest, arg);
        if (value && !*value)
            return report_usage("'%s' needs a value", arg);
    }
    return true;
}

static bool check_usage(const struct command *command) {
    each_argument (argument, &command->options) {
        if (argument->role == ROLE_INPUT && !argument->language && !command->database &&
            !g_file_test(argument->value, G_FILE_TEST_EXISTS))
            return report_error("there is no file '%s'", argument->value);
        if (role_is_ours(argument->role) && argument->role != ROLE_TARGET_COMPILER &&
            argument->role != ROLE_OUR_WARNING)
            return report_usage("'%s' is not an option of 'cawait adopt'", argument->name);
    }
    if (options_last(&command->options, ROLE_DEPENDENCIES) && !command->output)
        return report_usage("-MD needs -o, to name the list");
    if (options_named(&command->options, "-MF") &&
        !options_last(&command->options, ROLE_DEPENDENCIES))
        return report_usage("-MF needs -MD");
    if (command->wants_diff && (command->why->len || !g_strcmp0(command->output, "-")))
        return report_usage("'--diff' and '%s' would both write to standard output",
                            command->why->len ? "--why" : "-o -");
    if (command->output &&
        (g_str_has_suffix(command->output, ".c") || g_str_has_suffix(command->output, ".h")))
        return report_usage("writing the list to '%s' would overwrite a source", command->output);
    return true;
}

static void note_file(void *context, const struct program_file *file,
                      struct pipeline_result *result) {
    struct adoption_list *list = context;
    bool has_main = false;
    each (function, result->unit->functions)
        has_main |= function_is_main(function);
    list_enter(list, has_main ? "main" : "file", file->name,
               has_main ? "defines main" : "is part of the program");
}

static bool check_plain(const struct command *command, const char *name) {
    each (slot, command->graph->slots)
        if (slot->kind == SLOT_FUNCTION && slot->is_defined && verdict_is_named(slot, name))
            return true;
    return report_error("--plain names '%s', but the program defines no such function", name);
}

static int survey(struct command *command) {
    struct adoption_list *list = command->program.list;
    int status = STATUS_OK;
    for (const char *const *name = strings_argv(command->plain); *name; name++)
        list_enter(list, "plain", *name, "is named by --plain");
    each (file, command->program.files)
        if (status != STATUS_USAGE) {
            int own = program_read(&command->program, file, command->graph, note_file, list);
            status = MAX(status, own);
        }
    for (const char *const *name = strings_argv(command->plain); *name && status == STATUS_OK;
         name++)
        status = check_plain(command, *name) ? STATUS_OK : STATUS_ERROR;
    graph_solve(command->graph, true);
    return status;
}

static bool explain(const struct command *command) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *const *name = strings_argv(command->why); *name; name++)
        if (!verdict_why(command->graph, *name, text))
            return report_error("the program has no function or pointer called '%s'", *name);
    return output_write(NULL, text);
}

static GString *report(const struct command *command) {
    unsigned functions = 0, taken = 0, pointers = 0;
    each (slot, command->graph->slots) {
        bool is_function = slot->kind == SLOT_FUNCTION;
        functions += is_function && slot->is_defined;
        taken += is_function && verdict_kind(slot);
        pointers += !is_function && verdict_kind(slot);
    }
    GString *text = g_string_new(NULL);
    unsigned barriers = verdict_barriers(command->graph, text);
    g_autofree char *summary =
        g_strdup_printf("%s: %u of %u functions and %u pointer%s are async; %u barrier%s\n",
                        command->output ? command->output : "cawait", taken, functions, pointers,
                        pointers == 1 ? "" : "s", barriers, barriers == 1 ? "" : "s");
    return g_string_prepend(text, summary);
}

/* An unchanged list keeps its time, so that a build does not compile everything again. */
static bool write_list(const struct command *command) {
    g_autoptr(GString) text = list_text(command->program.list);
    bool is_file = command->output && !g_str_equal(command->output, "-");
    g_autoptr(GString) old = is_file && g_file_test(command->output, G_FILE_TEST_IS_REGULAR)
                                 ? output_read(command->output)
                                 : NULL;
    return (old && g_string_equal(old, text)) || output_write(command->output, text);
}

/* By default it is LIST.d, since the rule for main.o would be in the way of main.adopt's. */
static bool write_rule(const struct command *command) {
    const struct options *options = &command->options;
    if (!options_last(options, ROLE_DEPENDENCIES))
        return true;
    g_autoptr(GList) paths =
        g_list_sort(g_hash_table_get_keys(command->program.inputs), (GCompareFunc)strcmp);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    for (const GList *path = paths; path; path = path->next)
        g_ptr_array_add(inputs, path->data);
    g_autoptr(GString) rule = deps_rule(options, NULL, inputs);
    g_autofree char *beside = g_strconcat(command->output, ".d", NULL);
    const char *path = options_value(options, ROLE_DEPENDENCY_FILE);
    return rule && output_write(path ? path : beside, rule);
}

static bool write_patch(const struct command *command) {
    g_autoptr(GString) warnings = g_string_new(NULL);
    patch_settle(command->program.patch, command->graph, warnings);
    (void)fputs(warnings->str, stderr);
    g_autoptr(GString) text = patch_text(command->program.patch);
    return text ? output_write(NULL, text) : report_error("a source changed while it was read");
}

static int adopt(struct command *command) {
    if (!program_find(&command->program, &command->options, command->database))
        return STATUS_ERROR;
    if (!command->program.files.count) {
        report_usage("no input file");
        return STATUS_USAGE;
    }
    if (command->wants_diff)
        command->program.patch = patch_new(command->graph->arena);
    int status = survey(command);
    if (status != STATUS_OK || !explain(command))
        return MAX(status, STATUS_ERROR);
    g_autoptr(GString) errors = g_string_new(NULL);
    if (verdict_errors(command->graph, errors)) {
        (void)fputs(errors->str, stderr);
        return STATUS_ERROR;
    }
    verdict_fill(command->graph, command->program.list);
    bool prints_other = command->why->len || command->wants_diff;
    if ((command->output || !prints_other) && !(write_rule(command) && write_list(command)))
        return STATUS_ERROR;
    g_autoptr(GString) text = report(command);
    bool has_stdout = !prints_other && command->output && !g_str_equal(command->output, "-");
    if (!command->why->len)
        (void)fputs(text->str, has_stdout ? stdout : stderr);
    return !command->wants_diff || write_patch(command) ? STATUS_OK : STATUS_ERROR;
}

int adopt_command(const char *const *argv) {
    g_autoptr(GPtrArray) rest = strings_new();
    g_autoptr(GPtrArray) plain = strings_new();
    g_autoptr(GPtrArray) why = strings_new();
    g_autoptr(GHashTable) inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct command command = {.plain = plain, .why = why, .program.inputs = inputs};
    if (!take_own_options(&command, argv, rest))
        return STATUS_USAGE;
    g_autofree char *mistake = options_parse(strings_argv(rest), &command.options);
    command.output = options_value(&command.options, ROLE_OUTPUT);
    command.graph = graph_new();
    command.program.list = list_new(command.graph->arena, command.output ? command.output : "-");
    bool is_usable = mistake ? report_usage("%s", mistake) : check_usage(&command);
    int status = is_usable ? adopt(&command) : STATUS_USAGE;
    graph_free(command.graph);
    options_clear(&command.options);
    return status;
}

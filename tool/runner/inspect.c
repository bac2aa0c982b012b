/* Runs the passes on each file, joins what they found, and writes one view of that. */
#include "runner/inspect.h"

#include "host/output.h"
#include "host/process.h"
#include "host/report.h"
#include "host/scratch.h"
#include "host/string_list.h"
#include "inspect/views.h"
#include "inspect/whole.h"
#include "runner/program.h"

#include <unistd.h>

static const char *const formats[] = {"text", "json", "dot", "html", NULL};
static const enum role refused[] = {ROLE_HEADER, ROLE_DEPENDENCIES, ROLE_DEPENDENCY_FILE,
                                    ROLE_INPUT};

struct command {
    struct arena *arena;
    struct options options;
    const char *database, *format;
    const char *output;         /* as a whole path, since files are read in other directories */
    struct adoption_list *list; /* or NULL */
    struct whole *whole;
    LIST(struct arena) units; /* which the model points into */
};

static const char *value_of(const struct command *command, const char *name) {
    const struct argument *argument = options_named(&command->options, name);
    return argument ? argument->value : NULL;
}

static const char *whole_path(struct arena *arena, const char *path) {
    g_autofree char *here = g_get_current_dir();
    return !path || g_path_is_absolute(path) ? path : arena_format(arena, "%s/%s", here, path);
}

static bool wants_colour(const char *path) {
    const char *refusal = g_getenv("NO_COLOR");
    return (!path || g_str_equal(path, "-")) && isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static GString *make_page(const struct model *model) {
    g_autofree char *dot = g_find_program_in_path("dot");
    if (!dot) {
        report_error("--format=html needs Graphviz to lay out the diagrams, and there is no 'dot' "
                     "on PATH; install the package 'graphviz', or choose another format");
        return NULL;
    }
    process_postpone_signals();
    struct streams streams = {.in = scratch_path("graphs"), .out = scratch_path("layout")};
    g_autoptr(GString) request = view_html_request(model);
    bool ran = output_write(streams.in, request) &&
               process_run((const char *[]){dot, "-Tplain", NULL}, streams) == STATUS_OK;
    g_autoptr(GString) layout = ran ? output_read(streams.out) : NULL;
    scratch_remove();
    process_deliver_signals();
    GString *page = layout ? view_html(model, layout->str) : NULL;
    if (!page)
        report_error("Graphviz ('%s') did not lay out the diagrams", dot);
    return page;
}

static GString *render(const struct model *model, const char *format, const char *path) {
    if (g_str_equal(format, "text"))
        return view_text(model, wants_colour(path));
    if (g_str_equal(format, "json"))
        return view_json(model);
    return g_str_equal(format, "dot") ? view_dot(model) : make_page(model);
}

static int read_file(void *context, struct request *request) {
    struct command *command = context;
    if (!request_may_write(command->output, request->pipeline.path))
        return STATUS_USAGE;
    request->pipeline.wants_sizes = true;
    struct pipeline_result result;
    bool ok = pipeline_run(&request->pipeline, &result) &&
              request_spares_includes(command->output, &result);
    if (ok && whole_add(command->whole, result.unit, request->pipeline.adoption)) {
        list_add(command->arena, command->units, result.arena);
        result.arena = arena_new();
    }
    pipeline_result_free(&result);
    return ok ? STATUS_OK : STATUS_ERROR;
}

/* A file of a program comes with the flags that say what it means. This adds the other options. */
static int read_part(struct command *command, const struct program_file *file) {
    if (file->is_adopted && !command->list) {
        report_usage("'%s' is compiled as adopted code, so give its list with --adopt",
                     file->argv[0]);
        return STATUS_USAGE;
    }
    g_autoptr(GPtrArray) args = strings_new();
    strings_add_all(args, file->argv);
    each_argument (argument, &command->options) {
        if (argument->role == ROLE_ADOPTION && file->directory)
            strings_add_all(
                args,
                (const char *[]){"--adopt", whole_path(command->arena, argument->value), NULL});
        else if (argument->role != ROLE_INPUT && !role_affects_preprocessing(argument->role))
            strings_add_all(args, argument->args);
    }
    return program_visit(file->directory, strings_argv(args), refused, read_file, command);
}

static int read_program(struct command *command) {
    const struct options *options = &command->options;
    each_argument (argument, options)
        if (argument->role == ROLE_INPUT && !command->database &&
            g_strcmp0(argument->language, "c") != 0) {
            report_usage("'%s' is not a C file", argument->value);
            return STATUS_USAGE;
        }
    struct program program = {.list =
                                  command->list ? command->list : list_new(command->arena, "-")};
    if (!program_find(&program, options, command->database))
        return STATUS_ERROR;
    if (command->database && !program_may_write(&program, command->output))
        return STATUS_USAGE;
    /* A database may hold other programs than the adopted one. */
    bool list_chooses = command->list && !options_last(options, ROLE_INPUT);
    int status = STATUS_OK;
    unsigned count = 0;
    each (file, program.files)
        if (status != STATUS_USAGE && (!list_chooses || list_has_file(command->list, file->name))) {
            int own = read_part(command, file);
            status = MAX(status, own);
            count++;
        }
    if (!count)
        report_error("'%s' has no command for a C file%s", command->database,
                     list_chooses ? " that the list has" : "");
    return count ? status : STATUS_ERROR;
}

static bool show(const struct command *command) {
    const char *name = value_of(command, "--function");
    const char *path = options_value(&command->options, ROLE_OUTPUT);
    const struct model *model = whole_join(command->whole, name);
    if (name && !model->coroutines.count)
        return model->is_program
                   ? report_error("the program defines no coroutine called '%s'", name)
                   : report_error("'%s' defines no coroutine called '%s'", model->path, name);
    g_autoptr(GString) text = render(model, command->format, path);
    return text && output_write(path, text);
}

static int inspect(struct command *command, const char *const *argv) {
    const char *list = options_value(&command->options, ROLE_ADOPTION);
    if (list && !(command->list = request_read_list(command->arena, list)))
        return STATUS_ERROR;
    unsigned inputs = 0;
    each_argument (argument, &command->options)
        inputs += argument->role == ROLE_INPUT;
    bool is_program = command->database || inputs > 1;
    command->output = options_value(&command->options, ROLE_OUTPUT);
    if (command->database)
        command->output = whole_path(command->arena, command->output);
    command->whole = whole_new(command->arena, is_program, command->list);
    int status =
        is_program ? read_program(command) : program_visit(NULL, argv, refused, read_file, command);
    return status == STATUS_OK && !show(command) ? STATUS_ERROR : status;
}

static bool read_options(struct command *command, const char *const *argv, GPtrArray *rest) {
    for (; *argv; argv++) {
        const char *database = options_take_value(&argv, "-p");
        if (database)
            command->database = database;
        else
            strings_add(rest, *argv);
    }
    g_autofree char *mistake = options_parse(strings_argv(rest), &command->options);
    if (mistake)
        return report_usage("%s", mistake);
    if (command->database && !*command->database)
        return report_usage("'-p' needs a value");
    const char *format = value_of(command, "--format");
    command->format = format ? format : formats[0];
    return g_strv_contains(formats, command->format) ||
           report_usage("unknown format '%s': there are text, json, dot and html", format);
}

int inspect_command(const char *const *argv) {
    g_autoptr(GPtrArray) rest = strings_new();
    struct command command = {.arena = arena_new()};
    int status =
        read_options(&command, argv, rest) ? inspect(&command, strings_argv(rest)) : STATUS_USAGE;
    each (unit, command.units)
        arena_free(unit);
    arena_free(command.arena);
    options_clear(&command.options);
    return status;
}

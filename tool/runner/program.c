#include "runner/program.h"

#include "host/report.h"
#include "host/string_list.h"

#include <errno.h>
#include <jansson.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static void note_input(const struct program *program, const char *path) {
    if (program->inputs)
        g_hash_table_add(program->inputs, g_canonicalize_filename(path, NULL));
}

static void note_named(struct program *program, const char *path, const char *directory) {
    g_autofree char *whole = g_canonicalize_filename(path, directory);
    list_add(program->list->arena, program->named, arena_format(program->list->arena, "%s", whole));
}

static bool is_source(const struct argument *argument) {
    return argument->role == ROLE_INPUT && g_strcmp0(argument->language, "c") == 0;
}

/* A precompiled header may not be built yet, and CMake names the header itself too. */
static void add_flags(GPtrArray *args, const struct options *options) {
    each_argument (argument, options)
        if ((role_affects_preprocessing(argument->role) ||
             argument->role == ROLE_TARGET_COMPILER) &&
            !g_str_equal(argument->name, "-include-pch"))
            strings_add_all(args, argument->args);
}

static void add_file(struct program *program, const char *directory, const char *path,
                     const GPtrArray *flags) {
    struct arena *arena = program->list->arena;
    g_autofree char *whole = g_canonicalize_filename(path, directory);
    const char **argv = arena_alloc(arena, (flags->len + 2) * sizeof *argv);
    argv[0] = arena_format(arena, "%s", path);
    for (unsigned i = 0; i < flags->len; i++)
        argv[i + 1] = arena_format(arena, "%s", (char *)flags->pdata[i]);
    list_add(arena, program->files,
             arena_make(arena, struct program_file,
                        list_name_of_file(program->list, directory ? whole : path),
                        directory ? arena_format(arena, "%s", directory) : NULL, argv, false));
}

/* An entry has either "arguments" or a "command" for the shell. */
static GPtrArray *args_of_entry(const json_t *entry) {
    GPtrArray *args = strings_new();
    const char *command = json_string_value(json_object_get(entry, "command"));
    const json_t *arguments = json_object_get(entry, "arguments");
    g_auto(GStrv) split = NULL;
    for (size_t i = 0; i < json_array_size(arguments); i++)
        if (json_is_string(json_array_get(arguments, i)))
            strings_add(args, json_string_value(json_array_get(arguments, i)));
    if (!args->len && command && g_shell_parse_argv(command, NULL, &split, NULL))
        strings_add_all(args, (const char *const *)split);
    unsigned end = 0;
    /* As a launcher, `cawait cc --` is followed by the real command. */
    if (args->len > 2 && g_str_has_suffix(args->pdata[0], "cawait") &&
        g_ptr_array_find_with_equal_func(args, "--", g_str_equal, &end))
        g_ptr_array_remove_range(args, 0, end + 1);
    return args;
}

/* The compiler is the last argument before the first flag or source. Launchers come before it. */
static char *compiler_of(const struct options *command) {
    const char *compiler = "cc", *wrapped = g_getenv("CAWAIT_CC");
    each_argument (argument, command) {
        if (argument->role != ROLE_INPUT || argument->language)
            break;
        g_autofree char *name = g_path_get_basename(argument->value);
        if (g_str_equal(name, "cawait"))
            return g_strdup(wrapped && *wrapped ? wrapped : "cc");
        compiler = argument->value;
    }
    return g_shell_quote(compiler);
}

/* The files that the command line names choose among the entries, as sources or as objects. */
struct choice {
    GHashTable *wanted, *found; /* by their names in the list */
};

static bool choose(const struct choice *choice, const char *name) {
    bool is_wanted = g_hash_table_contains(choice->wanted, name);
    if (is_wanted)
        g_hash_table_add(choice->found, (char *)name);
    return is_wanted || !g_hash_table_size(choice->wanted);
}

static bool add_entry(struct program *program, const json_t *entry, const struct options *options,
                      const char *database, const struct choice *choice) {
    const char *written = json_string_value(json_object_get(entry, "directory"));
    const char *file = json_string_value(json_object_get(entry, "file"));
    g_autoptr(GPtrArray) args = args_of_entry(entry);
    if (!written || !file || !args->len)
        return report_error("'%s' has an entry without a directory, a file and a command",
                            database);
    g_autofree char *beside = g_path_get_dirname(database), *here = g_get_current_dir();
    g_autofree char *base = g_canonicalize_filename(beside, NULL);
    g_autofree char *directory = g_canonicalize_filename(written, base);
    note_named(program, file, directory);
    if (chdir(directory) != 0) /* for its response files */
        return !g_str_has_suffix(file, ".c") ||
               report_error("cannot enter '%s', which '%s' names: %s", directory, database,
                            g_strerror(errno));
    struct options command;
    g_autofree char *mistake = options_parse(strings_argv(args), &command);
    bool is_c = false, is_adopted = false;
    each_argument (argument, &command) {
        is_c |= is_source(argument);
        is_adopted |= argument->role == ROLE_ADOPTION ||
                      g_str_equal(argument->args[0], "-DCAW__ADOPTED_TARGET");
    }
    g_autoptr(GPtrArray) flags = strings_new();
    g_autofree char *compiler = compiler_of(&command);
    strings_add_all(flags, (const char *[]){"--compiler", compiler, NULL});
    add_flags(flags, &command);
    add_flags(flags, options);
    const char *object = options_value(&command, ROLE_OUTPUT);
    bool is_chosen = choose(choice, list_name_of_file(program->list, file));
    is_chosen |= object && choose(choice, list_name_of_file(program->list, object));
    bool is_cxx = g_str_has_suffix(compiler, "++'"); /* its name is quoted for a shell */
    if (is_c && !is_cxx && is_chosen) {
        add_file(program, directory, file, flags);
        list_last(program->files)->is_adopted = is_adopted;
    }
    options_clear(&command);
    return chdir(here) == 0 && (!mistake || report_error("in '%s': %s", database, mistake));
}

static bool add_entries(struct program *program, const json_t *entries,
                        const struct options *options, const char *database) {
    struct arena *arena = program->list->arena;
    const struct choice choice = {arena_names(arena), arena_names(arena)};
    each_argument (argument, options)
        if (argument->role == ROLE_INPUT)
            g_hash_table_add(choice.wanted,
                             (char *)list_name_of_file(program->list, argument->value));
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!add_entry(program, json_array_get(entries, i), options, database, &choice))
            return false;
    each_argument (argument, options)
        if (argument->role == ROLE_INPUT &&
            !g_hash_table_contains(choice.found, list_name_of_file(program->list, argument->value)))
            return report_error("'%s' has no command for '%s'", database, argument->value);
    return true;
}

static bool read_database(struct program *program, const struct options *options,
                          const char *given) {
    g_autofree char *database = g_file_test(given, G_FILE_TEST_IS_DIR)
                                    ? g_build_filename(given, "compile_commands.json", NULL)
                                    : g_strdup(given);
    const char *problem = NULL;
    const struct source *source = source_load(program->list->arena, database, &problem);
    if (!source)
        return report_error("cannot read '%s': %s", database, problem);
    json_error_t error;
    g_autoptr(json_t) entries = json_loads(source->text, 0, &error);
    if (!entries)
        return report_error("cannot read '%s': line %d: %s", database, error.line, error.text);
    if (!json_is_array(entries))
        return report_error("'%s' is not a list of commands", database);
    note_input(program, database);
    note_named(program, database, NULL);
    return add_entries(program, entries, options, database);
}

static int compare_files(const void *a, const void *b) {
    return strcmp((*(struct program_file *const *)a)->name,
                  (*(struct program_file *const *)b)->name);
}

bool program_find(struct program *program, const struct options *options, const char *database) {
    if (database && !read_database(program, options, database))
        return false;
    g_autoptr(GPtrArray) flags = strings_new();
    add_flags(flags, options);
    each_argument (argument, options)
        if (!database && is_source(argument))
            add_file(program, NULL, argument->value, flags);
    list_sort(program->files, compare_files);
    return true;
}

bool program_may_write(const struct program *program, const char *path) {
    each (named, program->named)
        if (!request_may_write(path, named))
            return false;
    return true;
}

int program_visit(const char *directory, const char *const *argv, const enum role *refused,
                  int (*visit)(void *context, struct request *), void *context) {
    g_autofree char *here = g_get_current_dir();
    if (directory && chdir(directory) != 0) {
        report_error("cannot enter '%s': %s", directory, g_strerror(errno));
        return STATUS_ERROR;
    }
    struct request request;
    int status = request_read(&request, argv, refused);
    if (status == STATUS_OK)
        status = visit(context, &request);
    request_clear(&request);
    return !directory || chdir(here) == 0 ? status : STATUS_ERROR;
}

struct reading {
    const struct program *program;
    const struct program_file *file;
    struct graph *survey;
    void (*use)(void *context, const struct program_file *, struct pipeline_result *);
    void *context;
};

static int read_file(void *context, struct request *request) {
    const struct reading *reading = context;
    const struct program *program = reading->program;
    struct pipeline_result result;
    request->adoption =
        (struct adoption){program->list, reading->file->name, reading->survey, program->patch};
    request->pipeline.adoption = &request->adoption;
    bool ok = pipeline_run(&request->pipeline, &result);
    if (ok)
        reading->use(reading->context, reading->file, &result);
    note_input(program, request->pipeline.path);
    for (unsigned i = 0; i < result.includes->len; i++)
        note_input(program, result.includes->pdata[i]);
    pipeline_result_free(&result);
    return ok ? STATUS_OK : STATUS_ERROR;
}

int program_read(const struct program *program, const struct program_file *file,
                 struct graph *survey,
                 void (*use)(void *context, const struct program_file *, struct pipeline_result *),
                 void *context) {
    return program_visit(file->directory, file->argv, (const enum role[]){ROLE_INPUT}, read_file,
                         &(struct reading){program, file, survey, use, context});
}

#include "runner/program.h"

#include "host/report.h"
#include "host/words.h"
#include "runner/request.h"

#include <errno.h>
#include <jansson.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static bool is_source(const struct argument *argument) {
    return argument->role == ROLE_INPUT && g_strcmp0(argument->language, "c") == 0;
}

static void add_flags(GPtrArray *words, const struct options *options) {
    each_argument (argument, options)
        if (role_affects_preprocessing(argument->role) || argument->role == ROLE_TARGET_COMPILER)
            words_add_all(words, argument->words);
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
                        directory ? arena_format(arena, "%s", directory) : NULL, argv));
}

/* An entry has either "arguments" or a "command" for the shell. */
static GPtrArray *words_of_entry(const json_t *entry) {
    GPtrArray *words = words_new();
    const char *command = json_string_value(json_object_get(entry, "command"));
    const json_t *arguments = json_object_get(entry, "arguments");
    g_auto(GStrv) split = NULL;
    for (size_t i = 0; i < json_array_size(arguments); i++)
        if (json_is_string(json_array_get(arguments, i)))
            words_add(words, json_string_value(json_array_get(arguments, i)));
    if (!words->len && command && g_shell_parse_argv(command, NULL, &split, NULL))
        words_add_all(words, (const char *const *)split);
    return words;
}

/* The compiler is the last word before the first flag or source. Launchers come before it. */
static const char *compiler_of(const struct options *command) {
    const char *compiler = NULL;
    each_argument (argument, command) {
        if (argument->role != ROLE_INPUT || argument->language)
            break;
        g_autofree char *name = g_path_get_basename(argument->value);
        if (g_str_equal(name, "cawait"))
            return NULL;
        compiler = argument->value;
    }
    return compiler;
}

static bool add_entry(struct program *program, const json_t *entry, const struct options *options,
                      const char *database) {
    const char *written = json_string_value(json_object_get(entry, "directory"));
    const char *file = json_string_value(json_object_get(entry, "file"));
    g_autoptr(GPtrArray) words = words_of_entry(entry);
    if (!written || !file || !words->len)
        return report_error("'%s' has an entry without a directory, a file and a command",
                            database);
    g_autofree char *beside = g_path_get_dirname(database), *here = g_get_current_dir();
    g_autofree char *base = g_canonicalize_filename(beside, NULL);
    g_autofree char *directory = g_canonicalize_filename(written, base);
    if (chdir(directory) != 0) /* for its response files */
        return report_error("cannot enter '%s', which '%s' names: %s", directory, database,
                            g_strerror(errno));
    struct options command;
    g_autofree char *mistake = options_parse(words_argv(words), &command);
    bool is_c = false;
    each_argument (argument, &command)
        is_c |= is_source(argument);
    g_autoptr(GPtrArray) flags = words_new();
    g_autofree char *compiler = g_shell_quote(compiler_of(&command) ? compiler_of(&command) : "");
    if (compiler_of(&command))
        words_add_all(flags, (const char *[]){"--compiler", compiler, NULL});
    add_flags(flags, &command);
    add_flags(flags, options);
    if (is_c)
        add_file(program, directory, file, flags);
    options_clear(&command);
    return chdir(here) == 0 && (!mistake || report_error("in '%s': %s", database, mistake));
}

static bool keep_chosen(struct program *program, const struct options *options,
                        const char *database) {
    __typeof__(program->files) chosen = {0};
    each_argument (argument, options) {
        unsigned known = chosen.count;
        if (!is_source(argument))
            continue;
        const char *name = list_name_of_file(program->list, argument->value);
        each (file, program->files)
            if (g_str_equal(file->name, name))
                list_add(program->list->arena, chosen, file);
        if (chosen.count == known)
            return report_error("'%s' has no command for '%s'", database, argument->value);
    }
    if (chosen.count)
        program->files = chosen;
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
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!add_entry(program, json_array_get(entries, i), options, database))
            return false;
    return keep_chosen(program, options, database);
}

static int compare_files(const void *a, const void *b) {
    return strcmp((*(struct program_file *const *)a)->name,
                  (*(struct program_file *const *)b)->name);
}

bool program_find(struct program *program, const struct options *options, const char *database) {
    if (database && !read_database(program, options, database))
        return false;
    g_autoptr(GPtrArray) flags = words_new();
    add_flags(flags, options);
    each_argument (argument, options)
        if (!database && is_source(argument))
            add_file(program, NULL, argument->value, flags);
    list_sort(program->files, compare_files);
    return true;
}

int program_read(const struct program *program, const struct program_file *file,
                 struct graph *survey,
                 void (*use)(void *context, const struct program_file *, struct pipeline_result *),
                 void *context) {
    g_autofree char *here = g_get_current_dir();
    if (file->directory && chdir(file->directory) != 0) {
        report_error("cannot enter '%s': %s", file->directory, g_strerror(errno));
        return STATUS_ERROR;
    }
    struct request request;
    int status = request_read(&request, file->argv, (const enum role[]){ROLE_INPUT});
    if (status == STATUS_OK) {
        struct pipeline_result result;
        request.pipeline.adoption = &(struct adoption){program->list, file->name, survey};
        if (pipeline_run(&request.pipeline, &result))
            use(context, file, &result);
        else
            status = STATUS_ERROR;
        pipeline_result_free(&result);
    }
    request_clear(&request);
    return chdir(here) == 0 ? status : STATUS_ERROR;
}

/* Each directory of the source is a room. A file that is not for the platform compiles to nothing,
 * so there is no list of files here. Each is a member of its own, so that a program takes only what
 * it uses, and needs a port only if that is the scheduler. */
#include "wrapper/runtime.h"

#include "host/cache.h"
#include "host/install.h"
#include "host/output.h"
#include "host/process.h"
#include "host/report.h"
#include "host/scratch.h"
#include "host/string_list.h"
#include "wrapper/archive.h"

#include <stdio.h>
#include <string.h>

static const char *const OTHER_DIRECTORIES[] = {"tls", "http", "include", "package", "plain", NULL};
/* Leaving these out only saves time. */
static const char *const HOSTED_ROOMS[] = {"hosted", "posix", NULL};
static const char *const IO_ROOMS[] = {"backend", "offload", "io", NULL};

static int compare_words(const void *one, const void *other) {
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static GPtrArray *entries_of(const char *path) {
    GPtrArray *names = strings_new();
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        strings_add(names, name);
    g_ptr_array_sort(names, compare_words);
    return names;
}

static void find_files(const char *directory, const char *suffix, GPtrArray *paths) {
    g_autoptr(GPtrArray) names = entries_of(directory);
    for (const char *const *name = strings_argv(names); *name; name++) {
        g_autofree char *path = g_build_filename(directory, *name, NULL);
        if (g_str_has_suffix(*name, suffix))
            strings_add(paths, path);
        else if (!strchr(*name, '.') && !g_strv_contains(OTHER_DIRECTORIES, *name))
            find_files(path, suffix, paths);
    }
}

static bool belongs_to_runtime(const struct platform *platform, const char *room) {
    if (!platform_has_scheduler(platform))
        return g_str_equal(room, "core");
    if (g_strv_contains(IO_ROOMS, room))
        return platform_has_io(platform);
    if (g_strv_contains(HOSTED_ROOMS, room))
        return platform_is_hosted(platform);
    return !g_strv_contains(OTHER_DIRECTORIES, room);
}

static GPtrArray *find_sources(const struct platform *platform, const char *only) {
    GPtrArray *sources = strings_new();
    g_autoptr(GPtrArray) rooms = entries_of(install_source_directory());
    for (const char *const *room = strings_argv(rooms); *room; room++) {
        g_autofree char *directory = g_build_filename(install_source_directory(), *room, NULL);
        if (only ? g_str_equal(*room, only) : belongs_to_runtime(platform, *room))
            find_files(directory, ".c", sources);
    }
    return sources;
}

/* A library is optimised however the program is, and has few variants. */
static const char *optimisation(const struct platform *platform, const struct options *options) {
    const struct argument *level = options_named(options, "-O");
    const char *value = level ? level->value : "0";
    if (g_str_equal(value, "s") || g_str_equal(value, "z"))
        return level->args[0];
    bool wants_speed = g_strv_contains((const char *[]){"2", "3", "fast", NULL}, value);
    return wants_speed || platform_is_hosted(platform) ? "-O2" : "-Os";
}

static GPtrArray *command_for(const struct platform *platform, const struct options *options,
                              const char *room) {
    GPtrArray *command = strings_new();
    strings_add_all(command, strings_argv(platform->command));
    strings_add_all(command,
                    (const char *[]){"-std=gnu11", "-Wno-error",
                                     "-Werror=implicit-function-declaration",
                                     "-D_GNU_SOURCE=", "-ffunction-sections", "-fdata-sections",
                                     optimisation(platform, options), NULL});
    if (platform_is_posix(platform))
        strings_add_all(command, (const char *[]){"-fPIC", "-fvisibility=hidden", NULL});
    if (options_named(options, "-shared"))
        strings_add(command, "-DCAW__OWN_COPY");
    const struct argument *debugging = options_named(options, "-g");
    if (debugging && !g_str_equal(debugging->value, "0"))
        strings_add(command, "-g");
    strings_add_format(command, "-I%s", install_include_directory());
    strings_add_format(command, "-I%s", install_source_directory());
    /* OpenSSL and libcurl may be anywhere. */
    each_argument (argument, options)
        if (room && argument->role == ROLE_INCLUDE_DIRECTORY)
            strings_add_all(command, argument->args);
    return command;
}

static gboolean describe_macro(void *name, void *definition, void *text) {
    g_string_append_printf(text, "%s %s\n", (char *)name, (char *)definition);
    return FALSE;
}

/* The compiler's answers stand for the environment and the working directory, which mostly differ
 * in ways that do not matter. */
static char *key_of(const struct platform *platform, const GPtrArray *command,
                    const GPtrArray *sources, const char *room) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_tree_foreach(platform->probe->macros, describe_macro, text);
    g_autoptr(GPtrArray) files = strings_new();
    strings_add_all(files, strings_argv(sources));
    strings_add(files, install_passes());
    find_files(install_source_directory(), ".h", files);
    g_autofree char *own = g_build_filename(install_source_directory(), room, NULL);
    g_autofree char *public = g_build_filename(install_include_directory(), "cawait", NULL);
    if (room)
        find_files(own, ".h", files);
    find_files(public, ".h", files);
    strings_add_format(files, "%s.h", public);
    for (const char *const *path = strings_argv(platform->probe->directories); *path; path++)
        strings_add_format(files, "%s/errno.h", *path);
    return cache_product_key(strings_argv(command), strings_argv(files), text->str);
}

static bool is_async(const char *source) {
    g_autoptr(GString) text = output_read(source);
    return text && (strstr(text->str, "#include <cawait.h>") ||
                    strstr(text->str, "#include <cawait/keywords.h>"));
}

static GPtrArray *compilation(const GPtrArray *command, const char *source, const char *object) {
    GPtrArray *args = strings_new();
    if (is_async(source))
        strings_add_all(args, (const char *[]){install_driver(), "cc", "--", NULL});
    strings_add_all(args, strings_argv(command));
    strings_add_all(args, (const char *[]){"-c", "-xc", source, "-o", object, NULL});
    return args;
}

static const char *object_of(const char *source) {
    g_autofree char *name = g_strdup(source + strlen(install_source_directory()) + 1);
    name[strlen(name) - 1] = 'o';
    return scratch_path(g_strdelimit(name, "/", '-'));
}

static void report_failure(const struct process *process) {
    g_autoptr(GString) log = output_read(process->streams.err);
    g_autofree char *line = g_strjoinv(" ", (char **)process->argv);
    (void)fputs(log ? log->str : "", stderr);
    report_error("there is no runtime library for this target, and building one failed at:\n  %s\n"
                 "To use a library of your own, name the directory of its libcawait.a with -L.",
                 line);
}

static GString *build(const GPtrArray *command, const GPtrArray *sources) {
    g_autoptr(GPtrArray) objects = strings_new();
    g_autoptr(GPtrArray) commands =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autofree struct process *processes = g_new(struct process, sources->len);
    for (unsigned i = 0; i < sources->len; i++) {
        strings_add(objects, object_of(sources->pdata[i]));
        g_ptr_array_add(commands, compilation(command, sources->pdata[i], objects->pdata[i]));
        processes[i] = (struct process){strings_argv(commands->pdata[i]),
                                        {"/dev/null", "/dev/null", scratch_path("log")}};
    }
    const struct process *failed;
    if (!process_run_all(processes, sources->len, &failed)) {
        if (failed)
            report_failure(failed);
        return NULL;
    }
    GString *archive = archive_of(strings_argv(objects));
    if (!archive)
        report_error("cannot make a runtime library of this compiler's objects: build one, and "
                     "name the directory of its libcawait.a with -L");
    return archive;
}

char *runtime_library(const struct platform *platform, const struct options *options,
                      const char *room) {
    g_autoptr(GPtrArray) sources = find_sources(platform, room);
    if (!sources->len) {
        report_error("there is no runtime library for this target, and no source for one in '%s'",
                     install_source_directory());
        return NULL;
    }
    g_autoptr(GPtrArray) command = command_for(platform, options, room);
    g_autofree char *key = key_of(platform, command, sources, room);
    g_autofree char *name = g_strconcat("libcawait", room ? "-" : "", room ? room : "", ".a", NULL);
    struct cache_product product = cache_claim(key, name);
    if (!product.is_made) {
        if (!product.path)
            product.path = g_strdup(scratch_path(name));
        g_autoptr(GString) archive = build(command, sources);
        if (!archive || !output_write(product.path, archive))
            g_clear_pointer(&product.path, g_free);
    }
    cache_release(&product);
    return product.path;
}

#include "wrapper/link.h"

#include "config.h"
#include "host/install.h"
#include "host/report.h"
#include "host/string_list.h"
#include "wrapper/includes.h"
#include "wrapper/runtime.h"
#include "wrapper/symbols.h"

#include <stdlib.h>
#include <string.h>

static char *find_in_directories(const struct options *options, const char *name) {
    each_argument (argument, options) {
        if (argument->role != ROLE_LIBRARY_DIRECTORY)
            continue;
        g_autofree char *path = g_build_filename(argument->value, name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static void read_library(struct symbols *symbols, const struct options *options,
                         const char *library) {
    g_autofree char *name =
        library[0] == ':' ? g_strdup(library + 1) : g_strconcat("lib", library, ".a", NULL);
    g_autofree char *path = find_in_directories(options, name);
    if (path)
        symbols_read(symbols, path);
}

static void read_argument(struct symbols *symbols, const struct options *options,
                          const struct argument *argument) {
    if (argument->role == ROLE_INPUT && argument->language)
        symbols_read_source(symbols, argument->value);
    else if (argument->role == ROLE_INPUT)
        symbols_read(symbols, argument->value);
    else if (argument->role == ROLE_LIBRARY)
        read_library(symbols, options, argument->value);
    if (argument->role != ROLE_LINKER)
        return;
    g_auto(GStrv) args = g_strsplit(argument->value, ",", -1);
    for (char **arg = args; *arg; arg++) {
        if (g_str_has_prefix(*arg, "-l"))
            read_library(symbols, options, *arg + 2);
        else if (g_str_has_suffix(*arg, ".a") || g_str_has_suffix(*arg, ".o"))
            symbols_read(symbols, *arg);
    }
}

static gboolean is_in(void *name, void *value, void *set) {
    (void)value;
    return g_hash_table_contains(set, name);
}

/* Whether one of our libraries defines any of the names. */
static bool provides(const struct options *options, const char *library, GHashTable *names) {
    struct symbols ours = symbols_new("caw_");
    for (const char *const *suffix = (const char *[]){".a", ".so", NULL}; *suffix; suffix++) {
        g_autofree char *name = g_strconcat(library, *suffix, NULL);
        g_autofree char *chosen = find_in_directories(options, name);
        g_autofree char *installed = g_build_filename(install_library_directory(), name, NULL);
        if (symbols_read(&ours, chosen ? chosen : installed))
            break;
    }
    bool found = g_hash_table_find(names, is_in, ours.defined);
    symbols_clear(&ours);
    return found;
}

/* Where the compiler has listed our headers, they say more than C text does, part of which an #if
 * may skip. */
static unsigned uses_of_arguments(const struct options *options, bool has_headers) {
    struct symbols theirs = symbols_new("caw_");
    each_argument (argument, options)
        if (!has_headers || g_strcmp0(argument->language, "c") != 0)
            read_argument(&theirs, options, argument);
    unsigned uses = 0;
    if (g_hash_table_size(theirs.undefined)) {
        uses |= provides(options, "libcawait", theirs.undefined) ? USES_RUNTIME : 0;
        uses |= provides(options, "libcawait-tls", theirs.undefined) ? USES_RUNTIME | USES_TLS : 0;
        uses |=
            provides(options, "libcawait-http", theirs.undefined) ? USES_RUNTIME | USES_HTTP : 0;
    }
    symbols_clear(&theirs);
    return uses;
}

/* Only in version 1 did a frame's fingerprint follow with no version before it. */
static gboolean names_first_version(void *name, void *value, void *unused) {
    (void)value, (void)unused;
    return (strstr(name, "_co_init_") || strstr(name, "_co_place_")) &&
           g_regex_match_simple("_co_(init|place)_[0-9a-f]{8}$", name, G_REGEX_RAW, 0);
}

/* Whether a name lacks the suffix that <cawait/core/abi.h> gives it. */
static bool lacks_version(const struct options *options, GHashTable *names) {
    g_autoptr(GHashTable) current = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree const char **all = (const char **)g_hash_table_get_keys_as_array(names, NULL);
    for (const char **name = all; *name; name++)
        if (!g_str_has_suffix(*name, "_abi" CONFIG_ABI) &&
            (g_str_has_prefix(*name, "caw__") || g_str_has_suffix(*name, "_co_wait_start")))
            g_hash_table_add(current, g_strconcat(*name, "_abi" CONFIG_ABI, NULL));
    return g_hash_table_size(current) && provides(options, "libcawait", current);
}

static bool is_outdated(const struct options *options, const struct argument *argument) {
    struct symbols theirs = symbols_new("caw_");
    theirs.infix = "_co_";
    read_argument(&theirs, options, argument);
    bool outdated = g_hash_table_find(theirs.defined, names_first_version, NULL) ||
                    g_hash_table_find(theirs.undefined, names_first_version, NULL) ||
                    lacks_version(options, theirs.undefined);
    symbols_clear(&theirs);
    return outdated;
}

bool link_check_versions(const struct options *options) {
    bool all_current = true;
    each_argument (argument, options) {
        bool is_source = argument->role == ROLE_INPUT && argument->language;
        if (!is_source && is_outdated(options, argument))
            all_current = report_error("'%s%s' was built for an older version of cawait: translate "
                                       "and compile its sources again",
                                       argument->role == ROLE_LIBRARY ? "-l" : "", argument->value);
    }
    return all_current;
}

/* As from pkg-config: the command has chosen its runtime itself. */
static bool names_runtime(const struct options *options) {
    each_argument (argument, options) {
        g_autofree char *name = g_path_get_basename(argument->value);
        if (argument->role == ROLE_LIBRARY && strcmp(argument->value, "cawait") == 0)
            return true;
        if (argument->role == ROLE_INPUT && g_str_has_prefix(name, "libcawait."))
            return true;
    }
    return false;
}

/* From the source that is installed, or from objects that were compiled from it. */
static bool brings_core(const struct options *options) {
    struct symbols theirs = symbols_new("caw_coro_poll");
    bool found = false;
    each_argument (argument, options) {
        if (argument->role != ROLE_INPUT || !argument->language) {
            read_argument(&theirs, options, argument);
            continue;
        }
        g_autofree char *path = realpath(argument->value, NULL);
        g_autofree char *core = g_strconcat(install_source_directory(), "/core/", NULL);
        found |= path && g_str_has_prefix(path, core);
    }
    found |= g_hash_table_contains(theirs.defined, "caw_coro_poll");
    symbols_clear(&theirs);
    return found;
}

static void add_dependencies(const char *runtime, unsigned uses, GPtrArray *command) {
    /* The archive may be another target's, built without these. */
    static const struct {
        const char *symbol, *flag;
    } NEEDS[] = {
        {"io_uring_queue_exit", "-luring"}, {"pthread_create", "-lpthread"}, {"dlopen", "-ldl"}};
    struct symbols archive = symbols_new("");
    symbols_read(&archive, runtime);
    g_autoptr(GPtrArray) flags = strings_new();
    if (uses & USES_TLS)
        strings_add_all(flags, (const char *[]){"-lssl", "-lcrypto", NULL});
    if (uses & USES_HTTP)
        strings_add(flags, "-lcurl");
    for (size_t i = 0; i < G_N_ELEMENTS(NEEDS); i++)
        if (g_hash_table_contains(archive.undefined, NEEDS[i].symbol))
            strings_add(flags, NEEDS[i].flag);
    if (archive.has_windows) {
        strings_add_all(command, strings_argv(flags));
        strings_add(command, "-lws2_32");
    } else if (flags->len) {
        strings_add(command, "-Wl,--push-state,--as-needed");
        strings_add_all(command, strings_argv(flags));
        strings_add(command, "-Wl,--pop-state");
    }
    symbols_clear(&archive);
}

static void add_libraries(const char *directory, bool shared, unsigned uses, GPtrArray *command) {
    const char *suffix = shared ? ".so" : ".a";
    g_autofree char *runtime = g_strconcat(directory, "/libcawait", suffix, NULL);
    if (uses & USES_HTTP)
        strings_add_format(command, "%s/libcawait-http%s", directory, suffix);
    if (uses & USES_TLS)
        strings_add_format(command, "%s/libcawait-tls%s", directory, suffix);
    strings_add(command, runtime);
    if (!shared) {
        add_dependencies(runtime, uses, command);
    } else if (!g_str_has_prefix(directory, "/usr/lib")) {
        g_autofree char *absolute = g_canonicalize_filename(directory, NULL);
        strings_add_all(command,
                        (const char *[]){"-Xlinker", "-rpath", "-Xlinker", absolute, NULL});
    }
}

/* A linker does not go back to an archive, and those of the command may hold the port, memcpy or
 * the compiler's helpers. */
static void repeat_archives(const struct options *options, GPtrArray *command) {
    each_argument (argument, options)
        if (argument->role == ROLE_LIBRARY ||
            (argument->role == ROLE_INPUT && g_str_has_suffix(argument->value, ".a")))
            strings_add_all(command, argument->args);
}

static bool add_built_library(const struct platform *platform, const struct options *options,
                              const char *room, GPtrArray *command) {
    char *path = runtime_library(platform, options, room);
    if (path)
        g_ptr_array_add(command, path);
    return path;
}

static bool add_built_libraries(const struct platform *platform, const struct options *options,
                                unsigned uses, GPtrArray *command) {
    if (options_last(options, ROLE_SHARED_RUNTIME))
        return report_error("there is no shared runtime for this target: leave out "
                            "--shared-runtime, or name the directory of its libcawait.so with -L");
    if ((uses & USES_HTTP && !add_built_library(platform, options, "http", command)) ||
        (uses & USES_TLS && !add_built_library(platform, options, "tls", command)) ||
        !add_built_library(platform, options, NULL, command))
        return false;
    const char *runtime = command->pdata[command->len - 1];
    if (platform_is_hosted(platform)) {
        add_dependencies(runtime, uses, command);
    } else {
        repeat_archives(options, command);
        strings_add(command, runtime);
    }
    return true;
}

static bool add_runtime(const GPtrArray *compiler, const struct options *options, unsigned uses,
                        GPtrArray *command) {
    /* Each shared library with a runtime of its own would have a loop of its own. */
    bool shared = options_named(options, "-shared") || options_last(options, ROLE_SHARED_RUNTIME);
    g_autofree char *chosen = find_in_directories(options, shared ? "libcawait.so" : "libcawait.a");
    if (chosen) {
        g_autofree char *directory = g_path_get_dirname(chosen);
        add_libraries(directory, shared, uses, command);
        return true;
    }
    struct platform platform = platform_of(compiler, options);
    bool is_added = true;
    if (!platform_is_ours(&platform))
        is_added = brings_core(options) || add_built_libraries(&platform, options, uses, command);
    else if (!options_named(options, "-ffreestanding") && !options_named(options, "-nostdlib"))
        add_libraries(install_library_directory(), shared, uses, command);
    platform_clear(&platform);
    return is_added;
}

bool link_add_runtime(const GPtrArray *compiler, const struct options *options, unsigned uses,
                      GPtrArray *command) {
    if (options_named(options, "-r") || names_runtime(options))
        return true;
    uses |= uses_of_arguments(options, uses != 0);
    g_autoptr(GPtrArray) libraries = strings_new();
    if (uses & USES_RUNTIME && !add_runtime(compiler, options, uses, libraries))
        return false;
    if (libraries->len && options_last(options, ROLE_LANGUAGE))
        strings_add(command, "-xnone");
    strings_add_all(command, strings_argv(libraries));
    return true;
}

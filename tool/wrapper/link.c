#include "wrapper/link.h"

#include "host/install.h"
#include "host/words.h"
#include "wrapper/includes.h"

#include <string.h>

static bool mentions(GMappedFile *file, const char *symbol) {
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    return size && memmem(g_mapped_file_get_contents(file), size, symbol, strlen(symbol));
}

static unsigned uses_of_file(const char *path, bool in_archive);

/* A thin archive holds only its members' paths, as lines that end in a slash. */
static unsigned uses_of_members(const char *archive, const char *bytes, size_t size) {
    enum { MAGIC = 8, HEADER = 60, SIZE_FIELD = 48, SIZE_DIGITS = 10 };
    g_autofree char *directory = g_path_get_dirname(archive);
    unsigned uses = 0;
    for (size_t at = MAGIC; at + HEADER <= size && bytes[at] == '/';) {
        g_autofree char *digits = g_strndup(bytes + at + SIZE_FIELD, SIZE_DIGITS);
        size_t length = MIN(g_ascii_strtoull(digits, NULL, 10), size - at - HEADER);
        if (bytes[at + 1] == '/') {
            g_autofree char *table = g_strndup(bytes + at + HEADER, length);
            g_auto(GStrv) members = g_strsplit(table, "/\n", -1);
            for (char **member = members; *member; member++) {
                g_autofree char *path =
                    g_build_filename(g_path_is_absolute(*member) ? "" : directory, *member, NULL);
                uses |= uses_of_file(path, true);
            }
            break;
        }
        at += HEADER + length + length % 2;
    }
    return uses;
}

/* Symbols' names stand as plain text in assembly, ELF files, archives and objects for LTO. */
static unsigned uses_of_file(const char *path, bool in_archive) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return 0;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    if (!in_archive && size > 8 && memcmp(g_mapped_file_get_contents(file), "!<thin>\n", 8) == 0)
        return uses_of_members(path, g_mapped_file_get_contents(file), size);
    if (!mentions(file, "caw_"))
        return 0;
    return USES_RUNTIME | (mentions(file, "caw_tls_") ? USES_TLS : 0) |
           (mentions(file, "caw_http_") ? USES_HTTP : 0);
}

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

static unsigned uses_of_library(const struct options *options, const char *library) {
    g_autofree char *name =
        library[0] == ':' ? g_strdup(library + 1) : g_strconcat("lib", library, ".a", NULL);
    g_autofree char *path = find_in_directories(options, name);
    return path ? uses_of_file(path, false) : 0;
}

static unsigned uses_of_argument(const struct options *options, const struct argument *argument) {
    if (argument->role == ROLE_INPUT)
        return uses_of_file(argument->value, false);
    if (argument->role == ROLE_LIBRARY)
        return uses_of_library(options, argument->value);
    if (argument->role != ROLE_LINKER)
        return 0;
    unsigned uses = 0;
    g_auto(GStrv) words = g_strsplit(argument->value, ",", -1);
    for (char **word = words; *word; word++) {
        if (g_str_has_prefix(*word, "-l"))
            uses |= uses_of_library(options, *word + 2);
        else if (g_str_has_suffix(*word, ".a") || g_str_has_suffix(*word, ".o"))
            uses |= uses_of_file(*word, false);
    }
    return uses;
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

static void add_dependencies(const char *runtime, unsigned uses, GPtrArray *command) {
    g_autoptr(GMappedFile) archive = g_mapped_file_new(runtime, FALSE, NULL);
    words_add(command, "-Wl,--push-state,--as-needed");
    if (uses & USES_TLS)
        words_add_all(command, (const char *[]){"-lssl", "-lcrypto", NULL});
    if (uses & USES_HTTP)
        words_add(command, "-lcurl");
    /* The archive may be another target's, built without these. */
    if (mentions(archive, "io_uring_queue_exit"))
        words_add(command, "-luring");
    if (mentions(archive, "pthread_create"))
        words_add(command, "-lpthread");
    words_add(command, "-Wl,--pop-state");
}

void link_add_runtime(const struct options *options, unsigned uses, GPtrArray *command) {
    if (options_named(options, "-r") || names_runtime(options))
        return;
    each_argument (argument, options)
        uses |= uses_of_argument(options, argument);
    if (!(uses & USES_RUNTIME))
        return;

    /* Each shared library with a runtime of its own would have a loop of its own. */
    bool shared = options_named(options, "-shared") || options_last(options, ROLE_SHARED_RUNTIME);
    const char *suffix = shared ? ".so" : ".a";
    g_autofree char *name = g_strconcat("libcawait", suffix, NULL);
    g_autofree char *runtime = find_in_directories(options, name);
    if (!runtime) {
        if (options_named(options, "-ffreestanding") || options_named(options, "-nostdlib"))
            return;
        runtime = g_build_filename(install_library_directory(), name, NULL);
    }
    g_autofree char *directory = g_path_get_dirname(runtime);

    if (options_last(options, ROLE_LANGUAGE))
        words_add(command, "-xnone");
    if (uses & USES_HTTP)
        words_add_format(command, "%s/libcawait-http%s", directory, suffix);
    if (uses & USES_TLS)
        words_add_format(command, "%s/libcawait-tls%s", directory, suffix);
    words_add(command, runtime);
    if (!shared) {
        add_dependencies(runtime, uses, command);
    } else if (!g_str_has_prefix(directory, "/usr/lib")) {
        g_autofree char *absolute = g_canonicalize_filename(directory, NULL);
        words_add_all(command, (const char *[]){"-Xlinker", "-rpath", "-Xlinker", absolute, NULL});
    }
}

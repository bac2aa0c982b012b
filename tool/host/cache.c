#include "host/cache.h"

#include "config.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The key, the watched paths, their stamps and the texts. */
#define ENTRY "(saayayaay)"

/* A file is named by the start of its key, so the cache never has more than 16^3 of them. */
enum { NAME_LENGTH = 3 };

enum { UNUSED_PRODUCT_SECONDS = 14 * 24 * 60 * 60 };

/* Shells and build tools change these from one command to the next. Any other variable might mean
 * something to a compiler or a launcher. */
static const char *const PASSING_VARIABLES[] = {
    "_=",         "OLDPWD=",   "PWD=",    "SHLVL=", "MAKEFLAGS=",
    "MAKELEVEL=", "MAKE_TERM", "MFLAGS=", "TMPDIR="};

static void add_stamp(GString *text, const char *path) {
    struct stat file;
    if (stat(path, &file) != 0)
        g_string_append(text, "none\n");
    else if (g_str_has_suffix(path, "/"))
        g_string_append(text, "directory\n");
    else
        g_string_append_printf(text, "%ju %jd %jd.%ld\n", (uintmax_t)file.st_ino,
                               (intmax_t)file.st_size, (intmax_t)file.st_ctim.tv_sec,
                               file.st_ctim.tv_nsec);
}

static char *stamps_of(const char *const *paths) {
    GString *stamps = g_string_new(NULL);
    for (; *paths; paths++)
        add_stamp(stamps, *paths);
    return g_string_free(stamps, FALSE);
}

static bool is_script(const char *path) {
    char start[2];
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    bool found = fread(start, 1, 2, file) == 2 && start[0] == '#' && start[1] == '!';
    (void)fclose(file);
    return found;
}

/* Any argument may name a program or a file, as in `ccache gcc -specs=board.specs -Btools/`. */
static bool add_word(GString *text, const char *arg) {
    g_string_append_len(text, arg, (gssize)strlen(arg) + 1);
    g_autofree char *program = *arg == '-' ? NULL : g_find_program_in_path(arg);
    const char *equals = strrchr(arg, '=');
    const char *path = program ? program : equals ? equals + 1 : arg;
    if (g_str_has_prefix(path, "-B"))
        path += strlen("-B");
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autofree char *specs = g_build_filename(path, "specs", NULL);
        g_autofree char *compiler = g_build_filename(path, "cc1", NULL);
        add_stamp(text, specs);
        add_stamp(text, compiler);
    }
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        add_stamp(text, path);
    return !program || !is_script(program);
}

static int compare_strings(const void *one, const void *other) {
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static void add_environment(GString *text) {
    g_auto(GStrv) variables = g_get_environ();
    qsort(variables, g_strv_length(variables), sizeof *variables, compare_strings);
    for (char **variable = variables; *variable; variable++) {
        bool passes = false;
        for (size_t i = 0; i < G_N_ELEMENTS(PASSING_VARIABLES); i++)
            passes |= g_str_has_prefix(*variable, PASSING_VARIABLES[i]);
        if (!passes)
            g_string_append_len(text, *variable, (gssize)strlen(*variable) + 1);
    }
}

char *cache_key(const char *const *command) {
    g_autoptr(GString) text = g_string_new(CONFIG_VERSION "\n");
    add_stamp(text, "/proc/self/exe");
    /* -march=native depends on the processor, and machines can share a home directory. */
    g_autofree char *boot = NULL;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
    g_autofree char *directory = realpath(".", NULL);
    g_string_append_printf(text, "%s\n%s\n", boot ? boot : "", directory ? directory : "");
    for (; *command; command++)
        if (!add_word(text, *command))
            return NULL;
    add_environment(text);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
}

static char *path_of(const char *key) {
    return g_strdup_printf("%s/cawait/%.*s", g_get_user_cache_dir(), NAME_LENGTH, key);
}

GStrv cache_load(const char *key) {
    g_autofree char *path = path_of(key), *data = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &data, &size, NULL))
        return NULL;
    g_autoptr(GVariant) entry = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(ENTRY), data, size, FALSE, NULL, NULL));
    g_autofree char *found = NULL, *stamps = NULL;
    g_auto(GStrv) watched = NULL;
    g_auto(GStrv) texts = NULL;
    g_variant_get(entry, "(s^aay^ay^aay)", &found, &watched, &stamps, &texts);
    g_autofree char *now = stamps_of((const char *const *)watched);
    bool holds = g_str_equal(found, key) && g_str_equal(stamps, now);
    return holds ? g_steal_pointer(&texts) : NULL;
}

void cache_store(const char *key, const char *const *texts, const char *const *watched) {
    g_autofree char *path = path_of(key), *directory = g_path_get_dirname(path);
    g_autofree char *stamps = stamps_of(watched);
    g_autoptr(GVariant) entry =
        g_variant_ref_sink(g_variant_new("(s^aay^ay^aay)", key, watched, stamps, texts));
    if (g_mkdir_with_parents(directory, 0700) == 0)
        g_file_set_contents_full(path, g_variant_get_data(entry), (gssize)g_variant_get_size(entry),
                                 G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

char *cache_product_key(const char *const *command, const char *const *inputs, const char *facts) {
    g_autoptr(GString) text = g_string_new(facts);
    add_stamp(text, "/proc/self/exe");
    for (; *command; command++)
        add_word(text, *command);
    for (; *inputs; inputs++)
        add_stamp(text, *inputs);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
}

/* Each product has a directory, whose time is that of the last use. */
static void remove_if_unused(const char *directory) {
    struct stat status;
    if (lstat(directory, &status) != 0 || !S_ISDIR(status.st_mode) ||
        time(NULL) - status.st_mtime < UNUSED_PRODUCT_SECONDS)
        return;
    g_autoptr(GDir) files = g_dir_open(directory, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        unlink(path);
    }
    rmdir(directory);
}

static void remove_unused(const char *parent) {
    g_autoptr(GDir) products = g_dir_open(parent, 0, NULL);
    for (const char *name; products && (name = g_dir_read_name(products));) {
        g_autofree char *directory = g_build_filename(parent, name, NULL);
        remove_if_unused(directory);
    }
}

struct cache_product cache_claim(const char *key, const char *name) {
    g_autofree char *parent = g_build_filename(g_get_user_cache_dir(), "cawait", "built", NULL);
    g_autofree char *directory = g_strdup_printf("%s/%.32s", parent, key);
    struct cache_product product = {g_build_filename(directory, name, NULL), false, -1};
    utimensat(AT_FDCWD, directory, NULL, 0);
    product.is_made = access(product.path, R_OK) == 0;
    if (product.is_made)
        return product;
    if (g_mkdir_with_parents(directory, 0700) != 0 || access(directory, W_OK) != 0) {
        g_clear_pointer(&product.path, g_free);
        return product;
    }
    /* Where there are no locks, several make it, and each renames a whole file into place. */
    product.lock = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (product.lock >= 0)
        flock(product.lock, LOCK_EX);
    product.is_made = access(product.path, R_OK) == 0;
    remove_unused(parent);
    return product;
}

void cache_release(const struct cache_product *product) {
    if (product->lock >= 0)
        close(product->lock);
}

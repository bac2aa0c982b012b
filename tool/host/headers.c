#include "host/headers.h"

#include "host/memory_file.h"
#include "host/string_list.h"

#include <stdbool.h>
#include <stdlib.h>

/* These say what the compiler's types are, and need no builtin. */
static const char *const PREFERRED[] = {"stdint.h", "omp.h", NULL};

static bool holds(const char *directory, const char *name) {
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool is_compilers_own(const char *directory) {
    return holds(directory, "stdarg.h") && !holds(directory, "stdio.h");
}

/* As YAML quotes it. */
static void append_path(GString *overlay, const char *key, const char *directory,
                        const char *name) {
    g_autofree char *relative = g_build_filename(directory, name, NULL);
    g_autofree char *path = g_canonicalize_filename(relative, NULL);
    g_autoptr(GString) quoted = g_string_new(path);
    g_string_replace(quoted, "'", "''", 0);
    g_string_append_printf(overlay, ", '%s': '%s'", key, quoted->str);
}

static void lay_over(GString *roots, const char *own, const char *clangs) {
    g_autoptr(GDir) directory = g_dir_open(own, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        bool is_header = g_str_has_suffix(name, ".h");
        if (g_str_has_suffix(name, "intrin.h") ||
            (holds(clangs, name) && !g_strv_contains(PREFERRED, name)))
            continue;
        g_string_append_printf(roots, "%s{'type': '%s'", roots->len ? ",\n" : "",
                               is_header ? "file" : "directory-remap");
        append_path(roots, "name", clangs, name);
        append_path(roots, "external-contents", own, name);
        g_string_append_c(roots, '}');
    }
}

static bool is_same_directory(const char *one, const char *other) {
    g_autofree char *first = realpath(one, NULL), *second = realpath(other, NULL);
    return g_strcmp0(first, second) == 0;
}

void headers_add_flags(const GPtrArray *directories, const char *resources, GPtrArray *flags) {
    g_autofree char *clangs = g_build_filename(resources, "include", NULL);
    g_autoptr(GString) roots = g_string_new(NULL);
    if (directories->len)
        strings_add(flags, "-nostdlibinc");
    for (const char *const *directory = strings_argv(directories); *directory; directory++) {
        if (g_str_has_suffix(*directory, "include-fixed"))
            continue;
        /* For some targets, such as AVR, libclang does not find its own headers by itself. */
        bool is_own = is_compilers_own(*directory);
        strings_add_format(flags, "-idirafter%s", is_own ? clangs : *directory);
        if (!is_own || is_same_directory(*directory, clangs))
            continue;
        g_autofree char *own = realpath(*directory, NULL);
        lay_over(roots, own ? own : *directory, clangs);
    }
    if (!roots->len)
        return;
    g_autofree char *overlay = g_strdup_printf("{'version': 0, 'roots': [%s]}\n", roots->str);
    strings_add_format(flags, "-ivfsoverlay%s", memory_file_new(overlay).path);
    /* gcc's <omp.h> names a deallocator there, which clang does not take. */
    strings_add(flags, "-D__malloc__(...)=__malloc__");
}

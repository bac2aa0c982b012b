#include "host/target.h"

#include "host/output.h"
#include "host/process.h"
#include "host/report.h"
#include "host/scratch.h"
#include "host/words.h"

#include <stdio.h>
#include <string.h>

/* Defaults that differ between compilers, and the predefined macro that betrays each. */
static const struct {
    const char *definition, *flag;
} defaults[] = {
    {"#define __STDC_VERSION__ 202311L\n", "-std=gnu23"},
    {"#define __ARM_SIZEOF_MINIMAL_ENUM 1\n", "-fshort-enums"},
    {"#define __SANITIZE_ADDRESS__ 1\n", "-D__SANITIZE_ADDRESS__"},
    {"#define __SANITIZE_THREAD__ 1\n", "-D__SANITIZE_THREAD__"},
};

/* The compiler's own headers, such as <stdatomic.h>, use builtins that only it has. */
static bool is_compilers_own(const char *directory) {
    g_autofree char *own_header = g_build_filename(directory, "stdarg.h", NULL);
    g_autofree char *libc_header = g_build_filename(directory, "stdio.h", NULL);
    return g_str_has_suffix(directory, "include-fixed") ||
           (g_file_test(own_header, G_FILE_TEST_EXISTS) &&
            !g_file_test(libc_header, G_FILE_TEST_EXISTS));
}

static void read_log(const char *log, GPtrArray *flags) {
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    bool listing = false;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "Target: ")) {
            words_add_format(flags, "--target=%s", *line + strlen("Target: "));
        } else if (g_str_has_prefix(*line, "#include <...> search starts here")) {
            words_add(flags, "-nostdlibinc");
            listing = true;
        } else if (listing && **line == ' ') {
            if (!is_compilers_own(*line + 1))
                words_add_format(flags, "-idirafter%s", *line + 1);
        } else {
            listing = false;
        }
    }
}

bool target_add_flags(const char *compiler, const struct options *options, GPtrArray *flags) {
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(compiler, NULL, &words, NULL))
        return report_error("--compiler needs a command, not '%s'", compiler);
    g_autoptr(GPtrArray) command = words_new();
    /* The log is read in English. */
    words_add_all(command, (const char *[]){"env", "LC_ALL=C", NULL});
    words_add_all(command, (const char *const *)words);
    each_argument (argument, options)
        if (argument->role == ROLE_DIALECT || argument->role == ROLE_SYSROOT ||
            argument->role == ROLE_COMPILER)
            words_add_all(command, argument->words);
    words_add_all(command, (const char *[]){"-w", "-v", "-E", "-dM", "-xc", "/dev/null", NULL});

    struct streams streams = {.out = scratch_path("macros"), .err = scratch_path("log")};
    int status = process_run(words_argv(command), streams);
    g_autoptr(GString) macros = output_read(streams.out);
    g_autoptr(GString) log = output_read(streams.err);
    scratch_remove();
    if (status != STATUS_OK || !macros || !log) {
        fputs(log ? log->str : "", stderr);
        return report_error("'%s' failed when asked for its target", words[0]);
    }
    read_log(log->str, flags);
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
        if (strstr(macros->str, defaults[i].definition))
            words_add(flags, defaults[i].flag);
    return true;
}

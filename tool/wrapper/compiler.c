#include "wrapper/compiler.h"

#include "host/install.h"
#include "host/options.h"
#include "host/report.h"
#include "host/string_list.h"

#include <stdlib.h>
#include <string.h>

int compiler_check(const GPtrArray *compiler) {
    const char *name = compiler->pdata[0];
    g_autofree char *found = g_find_program_in_path(name);
    g_autofree char *path = found ? realpath(found, NULL) : NULL;
    if (!path) {
        report_error("cannot find the compiler '%s'", name);
        return STATUS_ERROR;
    }
    if (strcmp(path, install_driver()) == 0) {
        report_usage("CAWAIT_CC must name a C compiler, not cawait");
        return STATUS_USAGE;
    }
    return STATUS_OK;
}

static bool compiler_from_environment(GPtrArray *compiler) {
    const char *line = g_getenv("CAWAIT_CC");
    g_auto(GStrv) args = NULL;
    if (!g_shell_parse_argv(line && *line ? line : "cc", NULL, &args, NULL))
        return report_usage("CAWAIT_CC is not a command: %s", line);
    strings_add_all(compiler, (const char *const *)args);
    return true;
}

static bool is_compilers_input(const char *arg) {
    static const char *const suffixes[] = {".c",   ".h", ".i", ".s",  ".S",  ".cc",
                                           ".cpp", ".o", ".a", ".so", ".obj"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (g_str_has_suffix(arg, suffixes[i]))
            return true;
    return *arg == '@' || strstr(arg, ".so.");
}

static bool is_program(const char *arg) {
    g_autofree char *path = *arg == '-' ? NULL : g_find_program_in_path(arg);
    return path != NULL;
}

/* A launcher has flags of its own, so the compiler is the last program that is named before an
 * input, unless as a flag's value. The plain arguments after it, as in `sh cc.sh`, belong to it. */
static const char *const *end_of_compiler(const char *const *args) {
    const char *const *end = args;
    for (const char *const *arg = args; *arg && !is_compilers_input(*arg); arg++) {
        if (is_program(*arg) || (arg == end && **arg != '-'))
            end = arg + 1;
        else if (options_takes_next_arg(*arg) && arg[1])
            arg++;
    }
    return end;
}

bool compiler_split(const char *const *argv, GPtrArray *compiler, GPtrArray *rest) {
    const char *const *arg = argv;
    while (*arg && g_str_has_prefix(*arg, "--") && (*arg)[2])
        arg += options_takes_next_arg(*arg) && arg[1] ? 2 : 1;
    if (!*arg || strcmp(*arg, "--") != 0) {
        strings_add_all(rest, argv);
        return compiler_from_environment(compiler);
    }
    while (argv < arg)
        strings_add(rest, *argv++);
    for (const char *const *end = end_of_compiler(++arg); arg < end; arg++) {
        /* A project that uses us as its launcher may itself be built with CC="cawait cc". */
        if (g_str_has_suffix(arg[0], "cawait") && g_strcmp0(arg[1], "cc") == 0)
            return compiler_split(arg + 2, compiler, rest);
        strings_add(compiler, *arg);
    }
    strings_add_all(rest, arg);
    return compiler->len || report_usage("'--' must be followed by a compiler");
}

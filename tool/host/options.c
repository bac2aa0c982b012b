#include "host/options.h"

#include "base/warnings.h"
#include "host/response.h"
#include "host/spellings.h"
#include "host/string_list.h"

#include <string.h>

enum shape {
    EXACT,    /* -c */
    PREFIX,   /* -O2 */
    SEPARATE, /* -Xlinker value */
    EITHER,   /* -Ivalue or -I value */
    LONG      /* --header=value or --header value */
};

/* The first row that matches wins. */
static const struct row {
    enum role role;
    enum shape shape;
    const char *const *names;
} table[] = {
#define ROW(role, shape, ...)                                                                      \
    {                                                                                              \
        role, shape, (const char *const[]) {                                                       \
            __VA_ARGS__, NULL                                                                      \
        }                                                                                          \
    }
    ROW(ROLE_TRANSFORM, EXACT, "--no-heap", "--no-line"),
    ROW(ROLE_TRANSFORM, LONG, "--dump-after"),
    ROW(ROLE_ADOPTION, LONG, "--adopt"),
    ROW(ROLE_HEADER, LONG, "--header"),
    ROW(ROLE_TARGET_COMPILER, LONG, "--compiler"),
    ROW(ROLE_SHARED_RUNTIME, EXACT, "--shared-runtime"),
    ROW(ROLE_INSPECT, LONG, "--format", "--function"),

    ROW(ROLE_PREPROCESS_ONLY, EXACT, "-E"),
    ROW(ROLE_COMPILE_ONLY, EXACT, "-c", "-S", "-fsyntax-only"),
    ROW(ROLE_DEPENDENCIES_ONLY, EXACT, "-M", "-MM"),
    ROW(ROLE_DEPENDENCIES, EXACT, "-MD", "-MMD"),
    ROW(ROLE_DEPENDENCY_FILE, EITHER, "-MF"),
    ROW(ROLE_DEPENDENCY_FILE, PREFIX, "-Wp,-MD,", "-Wp,-MMD,"),
    ROW(ROLE_DEPENDENCY_TARGET, EITHER, "-MT", "-MQ"),
    ROW(ROLE_DEPENDENCY_PHONY, EXACT, "-MP"),
    ROW(ROLE_OUTPUT, EITHER, "-o"),
    ROW(ROLE_OUTPUT, LONG, "--output"),
    ROW(ROLE_LANGUAGE, EITHER, "-x"),
    ROW(ROLE_SIDE_FILES, EXACT, "--coverage", "-coverage", "-ftest-coverage", "-fprofile-arcs",
        "-gsplit-dwarf", "-fstack-usage"),
    ROW(ROLE_SIDE_FILES, PREFIX, "-save-temps"),

    ROW(ROLE_REPORT, SEPARATE, "-aux-info", "-dumpbase", "-dumpbase-ext", "-dumpdir",
        "--serialize-diagnostics", "-serialize-diagnostics", "-gen-cdb-fragment-path",
        "-dependency-file", "-dependency-dot", "-Xanalyzer"),
    ROW(ROLE_REPORT, EITHER, "-MJ"),
    ROW(ROLE_REPORT, EXACT, "-v", "-###", "-C", "-CC", "-H", "-P", "-Q", "-MG", "--version",
        "--target-help", "--analyze", "-emit-pch", "-emit-llvm", "-emit-ast"),
    ROW(ROLE_REPORT, PREFIX, "-d", "-print-", "--print-", "--help", "-time", "-R", "-save-stats",
        "--save-temps=", "-fdiagnostics-", "-fdump-", "-fopt-info", "-ftime-", "-fproc-stat-report",
        "-frandom-seed"),

    ROW(ROLE_COMPILER, SEPARATE, "-Xassembler", "-mllvm", "-wrapper", "-imultilib", "-imultiarch",
        "-arch", "-include-pch", "-isystem-after", "-cxx-isystem", "-iframework", "-iwithsysroot",
        "-ccc-gcc-name", "-ccc-install-dir"),
    ROW(ROLE_COMPILER, LONG, "--param", "-specs", "--specs", "--config", "--gcc-toolchain",
        "-resource-dir", "--rtlib", "--stdlib"),
    /* With these, libclang would hide statements or headers, or load the compiler's files. */
    ROW(ROLE_COMPILER, PREFIX, "-fopenmp", "-fopenacc", "-fmodule", "-fplugin", "-fpass-plugin",
        "-fprofile-", "-Wa,"),

    ROW(ROLE_MACRO, EITHER, "-D", "-U"),
    ROW(ROLE_INCLUDE_DIRECTORY, EITHER, "-I", "-isystem", "-iquote", "-idirafter", "-iprefix",
        "-iwithprefixbefore", "-iwithprefix"),
    ROW(ROLE_INCLUDE_FILE, EITHER, "-include", "-imacros"),
    ROW(ROLE_SYSROOT, LONG, "--sysroot"),
    ROW(ROLE_SYSROOT, EITHER, "-isysroot"),
    ROW(ROLE_PREFIX_MAP, PREFIX,
        "-ffile-prefix-map=", "-fdebug-prefix-map=", "-fmacro-prefix-map="),
    ROW(ROLE_PREPROCESSOR, PREFIX, "-Wp,"),
    ROW(ROLE_PREPROCESSOR, SEPARATE, "-Xpreprocessor", "-Xclang"),
    ROW(ROLE_DIALECT, SEPARATE, "-target"),
    ROW(ROLE_DIALECT, LONG, "--target"),

    ROW(ROLE_LIBRARY, EITHER, "-l"),
    ROW(ROLE_LIBRARY_DIRECTORY, EITHER, "-L"),
    ROW(ROLE_LINKER, PREFIX, "-Wl,", "-fuse-ld=", "-static-", "-shared-"),
    ROW(ROLE_LINKER, SEPARATE, "-Xlinker", "-e", "-u", "-z", "-framework", "-rpath",
        "-install_name"),
    ROW(ROLE_LINKER, EITHER, "-T"),
    ROW(ROLE_LINKER, EXACT, "-shared", "-static", "-r", "-s", "-pie", "-no-pie", "-rdynamic",
        "-nostdlib", "-nostartfiles", "-nodefaultlibs", "-nolibc"),

    ROW(ROLE_WARNING, EXACT, "-w"),
    ROW(ROLE_WARNING, PREFIX, "-W"),
    ROW(ROLE_COMPILER, EITHER, "-B", "-A", "-G", "-F"),
    ROW(ROLE_COMPILER, EXACT, "-pipe", "-pedantic", "-pedantic-errors", "-pg", "-nostdlibinc",
        "-no-canonical-prefixes", "-Qunused-arguments"),
    ROW(ROLE_COMPILER, PREFIX, "-g"),
    ROW(ROLE_DIALECT, EITHER, "-ivfsoverlay"),
    ROW(ROLE_DIALECT, EXACT, "-ansi", "-trigraphs", "-pthread", "-nostdinc", "-undef",
        "-ffreestanding"),
    ROW(ROLE_DIALECT, PREFIX, "-std=", "-fsso-struct=", "-O", "-f", "-m"),
#undef ROW
};

static const struct {
    const char *suffix, *language;
} languages[] = {
    {".c", "c"},
    {".h", "c-header"},
    {".i", "cpp-output"},
    {".ii", "c++-cpp-output"},
    {".cc", "c++"},
    {".cpp", "c++"},
    {".cxx", "c++"},
    {".c++", "c++"},
    {".C", "c++"},
    {".s", "assembler"},
    {".hpp", "c++-header"},
    {".S", "assembler-with-cpp"},
    {".sx", "assembler-with-cpp"},
};

static const char *language_of(const char *path) {
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (g_str_has_suffix(path, languages[i].suffix))
            return languages[i].language;
    return NULL;
}

/* Leaves the value NULL if it is the next argument. */
static bool match(const char *arg, const char *name, enum shape shape, const char **value) {
    size_t length = strlen(name);
    if (strncmp(arg, name, length) != 0)
        return false;
    const char *rest = arg + length;
    if (!*rest) {
        *value = shape == EXACT || shape == PREFIX ? rest : NULL;
        return true;
    }
    *value = shape == LONG ? rest + 1 : rest;
    return shape == PREFIX || shape == EITHER || (shape == LONG && *rest == '=');
}

static struct argument classify(const char *arg) {
    if (arg[0] != '-' || !arg[1])
        return (struct argument){ROLE_INPUT, {arg}, "", arg, NULL};
    enum warning warning;
    if (warning_of_flag(arg, &warning) && warning_is_ours_alone(warning))
        return (struct argument){ROLE_OUR_WARNING, {arg}, arg, "", NULL};
    for (const struct row *row = table; row < table + G_N_ELEMENTS(table); row++) {
        for (const char *const *name = row->names; *name; name++) {
            const char *value;
            if (match(arg, *name, row->shape, &value))
                return (struct argument){row->role, {arg}, *name, value, NULL};
        }
    }
    return (struct argument){ROLE_UNKNOWN, {arg}, "", "", NULL};
}

/* A flag's value is left as it is, whatever it looks like. */
static void shorten_all(const char *const *args, GPtrArray *shortened) {
    while (*args) {
        int taken = spellings_shorten(args, shortened);
        if (taken > 0) {
            args += taken;
            continue;
        }
        bool has_value = args[1] && !classify(*args).value;
        strings_add(shortened, *args++);
        if (has_value)
            strings_add(shortened, *args++);
    }
}

char *options_parse(const char *const *argv, struct options *options) {
    *options = (struct options){.args = strings_new()};
    g_autoptr(GPtrArray) expanded = strings_new();
    bool finite = response_expand(argv, expanded);
    shorten_all(strings_argv(expanded), options->args);
    options->arguments = g_new(struct argument, options->args->len + 1);
    if (!finite)
        return g_strdup("response files name each other without end");

    const char *language = NULL;
    for (const char *const *arg = strings_argv(options->args); *arg; arg++) {
        struct argument argument = classify(*arg);
        if (!arg[1] && options_takes_next_arg(*arg))
            return g_strdup_printf("'%s' needs a value", *arg);
        if (!argument.value)
            argument.value = argument.args[1] = *++arg;
        if (argument.role == ROLE_LANGUAGE)
            language = strcmp(argument.value, "none") == 0 ? NULL : argument.value;
        if (argument.role == ROLE_INPUT)
            argument.language = language ? language : language_of(argument.value);
        options->arguments[options->count++] = argument;
    }
    return NULL;
}

void options_clear(struct options *options) {
    g_ptr_array_unref(options->args);
    g_free(options->arguments);
}

const struct argument *options_last(const struct options *options, enum role role) {
    const struct argument *last = NULL;
    each_argument (argument, options)
        if (argument->role == role)
            last = argument;
    return last;
}

const struct argument *options_named(const struct options *options, const char *name) {
    const struct argument *last = NULL;
    each_argument (argument, options)
        if (strcmp(argument->name, name) == 0)
            last = argument;
    return last;
}

const char *options_value(const struct options *options, enum role role) {
    const struct argument *last = options_last(options, role);
    return last ? last->value : NULL;
}

const char *options_take_value(const char *const **arg, const char *name) {
    if (g_str_equal(**arg, name))
        return (*arg)[1] ? *++*arg : "";
    size_t length = strlen(name);
    return g_str_has_prefix(**arg, name) && (**arg)[length] == '=' ? **arg + length + 1 : NULL;
}

enum role options_role_of(const char *arg) {
    return classify(arg).role;
}

bool options_takes_next_arg(const char *arg) {
    g_autoptr(GPtrArray) ignored = strings_new();
    return spellings_shorten((const char *[]){arg, NULL}, ignored) < 0 || !classify(arg).value;
}

bool role_is_for_parser(enum role role) {
    return role >= ROLE_DIALECT && role <= ROLE_PREFIX_MAP;
}

bool role_affects_preprocessing(enum role role) {
    return role_is_for_parser(role) || role == ROLE_PREPROCESSOR || role == ROLE_COMPILER ||
           role == ROLE_UNKNOWN;
}

bool role_is_ours(enum role role) {
    return role >= ROLE_TRANSFORM;
}

#include "host/options.h"

#include "base/warnings.h"
#include "host/response.h"
#include "host/words.h"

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

    ROW(ROLE_COMPILER, SEPARATE, "-Xassembler", "-mllvm", "-aux-info", "-dumpbase", "-dumpbase-ext",
        "-dumpdir", "-wrapper", "-imultilib", "-arch", "-include-pch", "--serialize-diagnostics"),
    ROW(ROLE_COMPILER, LONG, "--param", "-specs", "--specs", "--config", "--gcc-toolchain"),
    ROW(ROLE_COMPILER, EXACT, "-msse2avx"),
    ROW(ROLE_COMPILER, PREFIX, "-mavx256-split", "-Wa,"),

    ROW(ROLE_MACRO, EITHER, "-D", "-U"),
    ROW(ROLE_INCLUDE_DIRECTORY, EITHER, "-I", "-isystem", "-iquote", "-idirafter"),
    ROW(ROLE_INCLUDE_FILE, EITHER, "-include", "-imacros"),
    ROW(ROLE_SYSROOT, LONG, "--sysroot"),
    ROW(ROLE_SYSROOT, EITHER, "-isysroot"),
    ROW(ROLE_PREFIX_MAP, PREFIX,
        "-ffile-prefix-map=", "-fdebug-prefix-map=", "-fmacro-prefix-map="),
    ROW(ROLE_PREPROCESSOR, PREFIX, "-Wp,"),
    ROW(ROLE_PREPROCESSOR, SEPARATE, "-Xpreprocessor", "-Xclang"),
    ROW(ROLE_DIALECT, SEPARATE, "-target"),
    ROW(ROLE_DIALECT, LONG, "--target"),
    ROW(ROLE_DIALECT, EITHER, "-iprefix", "-iwithprefixbefore", "-iwithprefix"),
    ROW(ROLE_DIALECT, EXACT, "-ansi", "-trigraphs", "-pthread", "-nostdinc", "-undef",
        "-ffreestanding", "-fhosted", "-fno-builtin", "-fno-asm", "-fasm", "-fsigned-char",
        "-funsigned-char", "-fno-signed-char", "-fno-unsigned-char", "-fshort-enums",
        "-fno-short-enums", "-fshort-wchar", "-fms-extensions", "-fblocks", "-fgnu89-inline",
        "-fexceptions", "-fwrapv", "-ffast-math", "-fno-fast-math", "-ffinite-math-only", "-fpic",
        "-fPIC", "-fpie", "-fPIE", "-fno-pic", "-fno-PIC", "-fno-pie", "-fno-PIE", "-m32", "-m64",
        "-mx32", "-marm", "-mthumb", "-mbig-endian", "-mlittle-endian", "-malign-double",
        "-mms-bitfields", "-mmmx", "-mssse3", "-mfma", "-mf16c", "-maes", "-mpclmul", "-msha",
        "-mpopcnt", "-mlzcnt", "-mbmi", "-mbmi2", "-mcx16"),
    ROW(ROLE_DIALECT, PREFIX, "-std=", "--std=", "-O", "-fpack-struct",
        "-march=", "-mcpu=", "-mmcu=", "-mfpu=", "-mfloat-abi=", "-mabi=", "-mlong-double-",
        "-msse", "-mno-sse", "-mavx", "-mno-avx"),

    ROW(ROLE_LIBRARY, EITHER, "-l"),
    ROW(ROLE_LIBRARY_DIRECTORY, EITHER, "-L"),
    ROW(ROLE_LINKER, PREFIX, "-Wl,", "-fuse-ld=", "-static-", "-shared-"),
    ROW(ROLE_LINKER, SEPARATE, "-Xlinker", "-e", "-u", "-z", "-framework"),
    ROW(ROLE_LINKER, EITHER, "-T"),
    ROW(ROLE_LINKER, EXACT, "-shared", "-static", "-r", "-s", "-pie", "-no-pie", "-rdynamic",
        "-nostdlib", "-nostartfiles", "-nodefaultlibs", "-nolibc"),

    ROW(ROLE_WARNING, EXACT, "-w"),
    ROW(ROLE_WARNING, PREFIX, "-W"),
    ROW(ROLE_COMPILER, EITHER, "-B", "-A", "-G", "-MJ"),
    ROW(ROLE_COMPILER, EXACT, "-pipe", "-pedantic", "-pedantic-errors", "-pg", "-v", "-nostdlibinc",
        "-no-canonical-prefixes", "-Qunused-arguments"),
    ROW(ROLE_COMPILER, PREFIX, "-f", "-m", "-g"),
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

/* Leaves the value NULL if it is the next word. */
static bool match(const char *word, const char *name, enum shape shape, const char **value) {
    size_t length = strlen(name);
    if (strncmp(word, name, length) != 0)
        return false;
    const char *rest = word + length;
    if (!*rest) {
        *value = shape == EXACT || shape == PREFIX ? rest : NULL;
        return true;
    }
    *value = shape == LONG ? rest + 1 : rest;
    return shape == PREFIX || shape == EITHER || (shape == LONG && *rest == '=');
}

static struct argument classify(const char *word) {
    if (word[0] != '-' || !word[1])
        return (struct argument){ROLE_INPUT, {word}, "", word, NULL};
    enum warning warning;
    if (warning_of_flag(word, &warning) && warning_is_ours_alone(warning))
        return (struct argument){ROLE_OUR_WARNING, {word}, word, "", NULL};
    for (const struct row *row = table; row < table + G_N_ELEMENTS(table); row++) {
        for (const char *const *name = row->names; *name; name++) {
            const char *value;
            if (match(word, *name, row->shape, &value))
                return (struct argument){row->role, {word}, *name, value, NULL};
        }
    }
    return (struct argument){ROLE_UNKNOWN, {word}, "", "", NULL};
}

char *options_parse(const char *const *argv, struct options *options) {
    *options = (struct options){.words = words_new()};
    bool finite = response_expand(argv, options->words);
    options->arguments = g_new(struct argument, options->words->len + 1);
    if (!finite)
        return g_strdup("response files name each other without end");

    const char *language = NULL;
    for (const char *const *word = words_argv(options->words); *word; word++) {
        struct argument argument = classify(*word);
        if (!argument.value) {
            if (!word[1])
                return g_strdup_printf("'%s' needs a value", *word);
            argument.value = argument.words[1] = *++word;
        }
        if (argument.role == ROLE_LANGUAGE)
            language = strcmp(argument.value, "none") == 0 ? NULL : argument.value;
        if (argument.role == ROLE_INPUT)
            argument.language = language ? language : language_of(argument.value);
        options->arguments[options->count++] = argument;
    }
    return NULL;
}

void options_clear(struct options *options) {
    g_ptr_array_unref(options->words);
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

bool options_takes_next_word(const char *word) {
    return !classify(word).value;
}

bool role_is_for_parser(enum role role) {
    return role >= ROLE_DIALECT && role <= ROLE_PREFIX_MAP;
}

bool role_is_ours(enum role role) {
    return role >= ROLE_TRANSFORM;
}

#include "wrapper/platform.h"

#include "host/install.h"
#include "host/string_list.h"

#include <limits.h>
#include <string.h>

/* One compiler builds this program and the installed libraries, so its macros describe them. An
 * undefined macro stands for itself. */
#define TEXT(value) #value
#define OURS(macro) {#macro, TEXT(macro)}
static const struct {
    const char *macro, *value;
} TRAITS[] = {
    OURS(__STDC_HOSTED__),
    OURS(__linux__),
    OURS(__ANDROID__),
    OURS(__GLIBC__),
    OURS(__UCLIBC__),
    OURS(__TINYC__),
    OURS(__SIZEOF_POINTER__),
    OURS(__x86_64__),
    OURS(__i386__),
    OURS(__aarch64__),
    OURS(__arm__),
    OURS(__ARM_PCS_VFP),
    OURS(__riscv),
    OURS(__riscv_float_abi_double),
    OURS(__powerpc__),
    OURS(__s390__),
    OURS(__mips__),
    OURS(__loongarch__),
    OURS(__sparc__),
};

/* They concern the program's own code, or the files that its build leaves. */
static const char *const UNWANTED[] = {"-std=",
                                       "-ansi",
                                       "-pedantic",
                                       "-O",
                                       "-g",
                                       "-pg",
                                       "-pipe",
                                       "-fopenmp",
                                       "-fopenacc",
                                       "-fmodule",
                                       "-fplugin",
                                       "-fpass-plugin",
                                       "-fprofile-",
                                       "-fcoverage-",
                                       "-fbranch-probabilities",
                                       "-fwhole-program",
                                       "-finstrument-",
                                       "-fvisibility",
                                       "-fanalyzer",
                                       "-include-pch"};

static bool holds_c_library(const char *directory) {
    for (const char *const *name = (const char *[]){"errno.h", "stdint.h", NULL}; *name; name++) {
        g_autofree char *path = g_build_filename(directory, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

static bool matters(const struct argument *argument, const struct options *options) {
    switch (argument->role) {
    case ROLE_MACRO: /* a reserved name configures the C library */
        return argument->value[0] == '_' || g_str_has_prefix(argument->value, "CAW_");
    case ROLE_INCLUDE_DIRECTORY:
        if (g_str_equal(argument->name, "-I"))
            return options_named(options, "-nostdinc") ||
                   (options_named(options, "-ffreestanding") && holds_c_library(argument->value));
        return !g_str_equal(argument->name, "-iquote");
    case ROLE_DIALECT:
    case ROLE_COMPILER:
    case ROLE_SYSROOT:
    case ROLE_UNKNOWN:
        for (size_t i = 0; i < G_N_ELEMENTS(UNWANTED); i++)
            if (g_str_has_prefix(argument->args[0], UNWANTED[i]))
                return false;
        return true;
    default:
        return false;
    }
}

static struct probe *ask(const GPtrArray *command) {
    g_autoptr(GPtrArray) question = strings_new();
    strings_add_all(question, strings_argv(command));
    /* The first is named so that the cache watches it. */
    for (const char *const *name = (const char *[]){"core/target", "core", NULL}; *name; name++) {
        strings_add(question, "-include");
        strings_add_format(question, "%s/cawait/%s.h", install_include_directory(), *name);
    }
    return probe_ask(strings_argv(question), false);
}

struct platform platform_of(const GPtrArray *compiler, const struct options *options) {
    struct platform platform = {.command = strings_new()};
    strings_add_all(platform.command, strings_argv(compiler));
    each_argument (argument, options)
        if (matters(argument, options))
            strings_add_all(platform.command, argument->args);
    platform.probe = ask(platform.command);
    /* A target with no C library needs the flag to compile, but a link may well lack it. */
    if (!platform.probe->succeeded && strstr(platform.probe->complaints, "errno.h")) {
        probe_free(platform.probe);
        strings_add(platform.command, "-ffreestanding");
        platform.probe = ask(platform.command);
    }
    return platform;
}

void platform_clear(struct platform *platform) {
    g_ptr_array_unref(platform->command);
    probe_free(platform->probe);
}

bool platform_is_ours(const struct platform *platform) {
    const struct probe *probe = platform->probe;
    if (!probe->succeeded)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(TRAITS); i++) {
        const char *macro = TRAITS[i].macro, *value = TRAITS[i].value;
        if (g_str_equal(macro, value) ? probe_defines(probe, macro, NULL)
                                      : !probe_defines(probe, macro, value))
            return false;
    }
#ifdef __GLIBC__
    if (probe_number(probe, "__GLIBC_MINOR__") < __GLIBC_MINOR__)
        return false;
#endif
    return probe_defines(probe, "__BYTE_ORDER__", "__ORDER_BIG_ENDIAN__") ==
           (G_BYTE_ORDER == G_BIG_ENDIAN);
}

bool platform_is_posix(const struct platform *platform) {
    return probe_number(platform->probe, "CAW__POSIX");
}

bool platform_has_io(const struct platform *platform) {
    return platform_is_posix(platform) || probe_number(platform->probe, "CAW__WINDOWS");
}

bool platform_is_hosted(const struct platform *platform) {
    return platform_has_io(platform) || probe_number(platform->probe, "CAW__WASI");
}

bool platform_has_scheduler(const struct platform *platform) {
    return probe_number(platform->probe, "CAW__HAS_SCHEDULER");
}

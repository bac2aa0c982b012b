#include "base/identity.h"

#include <glib.h>

static const char *const VERSIONS[] = {"__GNUC__",      "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__",
                                       "__GNUC_PREREQ", "__llvm__",       NULL};
/* The types of wide literals; and from version 5 on, clang's <omp.h> needs -fopenmp itself. */
static const char *const BUILT_IN[] = {"__WCHAR_TYPE__", "__CHAR16_TYPE__", "__CHAR32_TYPE__",
                                       "_OPENMP", NULL};
static const char *const NEEDED_PREFIXES[] = {"__CLANG_", "__ATOMIC_", "__FLT_", "__DBL_",
                                              "__LDBL_"};
static const char *const NEEDED_SUFFIXES[] = {"_TYPE__", "_MAX__", "WIDTH__", "_C_SUFFIX__"};

enum identity identity_of(const char *macro) {
    if (g_strv_contains(VERSIONS, macro) || g_str_has_prefix(macro, "__clang_") ||
        g_str_has_prefix(macro, "__has_"))
        return IDENTITY_VERSION;
    if (g_strv_contains(BUILT_IN, macro))
        return IDENTITY_BUILT_IN;
    for (size_t i = 0; i < G_N_ELEMENTS(NEEDED_PREFIXES); i++)
        if (g_str_has_prefix(macro, NEEDED_PREFIXES[i]))
            return IDENTITY_NEEDED;
    for (size_t i = 0; i < G_N_ELEMENTS(NEEDED_SUFFIXES); i++)
        if (g_str_has_prefix(macro, "__") && g_str_has_suffix(macro, NEEDED_SUFFIXES[i]))
            return IDENTITY_NEEDED;
    return IDENTITY_NONE;
}

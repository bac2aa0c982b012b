#include "base/warnings.h"

#include <glib.h>

static const struct {
    const char *name;
    bool is_ours_alone, is_off_by_default;
} WARNINGS[WARNING_COUNT] = {
    [WARNING_BLOCKING_CALL] = {"blocking-call", .is_ours_alone = true},
    [WARNING_UNCANCELLABLE_LOOP] = {"uncancellable-loop", .is_ours_alone = true},
    [WARNING_DANGLING_TASK] = {"dangling-task", .is_ours_alone = true},
    [WARNING_LONE_DEFER] = {"lone-defer", .is_ours_alone = true},
    [WARNING_SKIPPED_DEFER] = {"skipped-defer", .is_ours_alone = true},
    [WARNING_HEADER_OMISSION] = {"header-omission", .is_ours_alone = true},
    [WARNING_RETURN_TYPE] = {.name = "return-type"},
    [WARNING_IMPLICIT_INT] = {.name = "implicit-int"},
    [WARNING_FRAME_LARGER_THAN] = {.name = "frame-larger-than"},
    [WARNING_JUMP_MISSES_INIT] = {"jump-misses-init", .is_off_by_default = true},
};

enum change { KEEPS, SETS, CLEARS };

static const struct form {
    const char *prefix;
    enum change enabled, fatal;
} FORMS[] = {{"-W", SETS, KEEPS},
             {"-Wno-", CLEARS, KEEPS},
             {"-Werror=", SETS, SETS},
             {"-Wno-error=", KEEPS, CLEARS}};

const char *warning_name(enum warning warning) {
    return WARNINGS[warning].name;
}

bool warning_is_ours_alone(enum warning warning) {
    return WARNINGS[warning].is_ours_alone;
}

/* NULL unless the flag names this warning. gcc's name for one that takes a number ends in '='. */
static const struct form *form_of(const char *flag, enum warning warning) {
    const char *name = warning_name(warning);
    for (const struct form *form = FORMS; form < FORMS + G_N_ELEMENTS(FORMS); form++) {
        if (!g_str_has_prefix(flag, form->prefix) ||
            !g_str_has_prefix(flag + strlen(form->prefix), name))
            continue;
        const char *rest = flag + strlen(form->prefix) + strlen(name);
        if (!*rest || (*rest == '=' && warning == WARNING_FRAME_LARGER_THAN))
            return form;
    }
    return NULL;
}

bool warning_of_flag(const char *flag, enum warning *warning) {
    for (*warning = 0; *warning < WARNING_COUNT; ++*warning)
        if (form_of(flag, *warning))
            return true;
    return false;
}

static bool changed(bool value, enum change change) {
    return change == KEEPS ? value : change == SETS;
}

enum severity warning_severity(enum warning warning, const char *const *flags) {
    bool is_enabled = !WARNINGS[warning].is_off_by_default, all_are_fatal = false;
    enum change fatal = KEEPS;
    for (; flags && *flags; flags++) {
        if (g_str_equal(*flags, "-Werror") || g_str_equal(*flags, "-Wno-error"))
            all_are_fatal = g_str_equal(*flags, "-Werror");
        const struct form *form = form_of(*flags, warning);
        if (form)
            is_enabled = changed(is_enabled, form->enabled);
        if (form && form->fatal != KEEPS)
            fatal = form->fatal;
    }
    if (!is_enabled)
        return SEVERITY_IGNORED;
    return changed(all_are_fatal, fatal) ? SEVERITY_ERROR : SEVERITY_WARNING;
}

/* The table of our warnings, which the checks, the -W flags and the diagnostic pragmas all use. */
#ifndef BASE_WARNINGS_H
#define BASE_WARNINGS_H

#include <stdbool.h>

enum warning {
    WARNING_BLOCKING_CALL,
    WARNING_UNCANCELLABLE_LOOP,
    WARNING_DANGLING_TASK,
    WARNING_LONE_DEFER,
    WARNING_SKIPPED_DEFER,
    WARNING_HEADER_OMISSION,
    WARNING_RETURN_TYPE,
    WARNING_IMPLICIT_INT,
    WARNING_FRAME_LARGER_THAN,
    WARNING_JUMP_MISSES_INIT,
    WARNING_COUNT
};

enum severity { SEVERITY_IGNORED, SEVERITY_WARNING, SEVERITY_ERROR };

const char *warning_name(enum warning warning);
/* Whether no compiler knows its name, so that none may be shown it. */
bool warning_is_ours_alone(enum warning warning);

/* Whether `flag` is -WNAME, -Wno-NAME, -Werror=NAME or -Wno-error=NAME, and for which warning. */
bool warning_of_flag(const char *flag, enum warning *warning);
/* What the flags, a NULL-terminated list or NULL, make of it. This leaves -w to the caller. */
enum severity warning_severity(enum warning warning, const char *const *flags);

#endif

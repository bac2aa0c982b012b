/* The machine and C library that a command links for, as far as the runtime is concerned. */
#ifndef WRAPPER_PLATFORM_H
#define WRAPPER_PLATFORM_H

#include "host/options.h"
#include "host/probe.h"

struct platform {
    GPtrArray *command;  /* the compiler, and those of the flags that matter to the runtime */
    struct probe *probe; /* of that command, after <cawait/core.h> */
};

struct platform platform_of(const GPtrArray *compiler, const struct options *options);
void platform_clear(struct platform *platform);

/* Whether the installed libraries were built for it. They are also the best guess for a compiler
 * that does not answer. */
bool platform_is_ours(const struct platform *platform);

/* As <cawait/core/target.h> says. */
bool platform_is_posix(const struct platform *platform);
bool platform_has_io(const struct platform *platform);
bool platform_is_hosted(const struct platform *platform);
bool platform_has_scheduler(const struct platform *platform);

#endif

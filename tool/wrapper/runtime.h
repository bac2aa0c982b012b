/* Builds the runtime from its source, for a platform that the installation has no library for. */
#ifndef WRAPPER_RUNTIME_H
#define WRAPPER_RUNTIME_H

#include "wrapper/platform.h"

/* The path of a static library, which is built unless the cache has it. `room` is "tls", "http", or
 * NULL for the runtime itself. If the cache cannot be written, the library is a scratch file.
 * Returns NULL after an error. */
char *runtime_library(const struct platform *platform, const struct options *options,
                      const char *room);

#endif

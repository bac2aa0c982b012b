/* One temporary directory for the process. It is removed at exit, or by scratch_remove. */
#ifndef HOST_SCRATCH_H
#define HOST_SCRATCH_H

#include <stdbool.h>

/* A path that ends in `name`, in a new directory of its own. It lasts as long as the process. */
const char *scratch_path(const char *name);

/* Another path for a finished scratch file, which depends only on its name and contents, so that a
 * compiler cache sees the same command each time. Processes that have the same file share the path,
 * and the last of them removes it. */
const char *scratch_share(const char *path);

/* Whether the path is a scratch file's. */
bool scratch_holds(const char *path);

void scratch_remove(void);

#endif

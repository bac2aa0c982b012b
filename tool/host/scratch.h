/* One temporary directory for the process. It is removed at exit, or by scratch_remove. */
#ifndef HOST_SCRATCH_H
#define HOST_SCRATCH_H

/* A path that ends in `name`, in a new directory of its own. It lasts as long as the process. */
const char *scratch_path(const char *name);
void scratch_remove(void);

#endif

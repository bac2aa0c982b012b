/* Starting a child, for process.c. */
#ifndef CAWAIT_IO_LAUNCH_H
#define CAWAIT_IO_LAUNCH_H

#include <cawait/runtime.h>

enum { STANDARD_FDS = 3, SOURCE_INHERITED = -1, SOURCE_DEV_NULL = -2 };

/* `sources` says what becomes each standard descriptor, from first to last: one of the child's
 * descriptors, or a SOURCE_. Returns the child's number, or a negative errno. */
pid_t caw__launch(const char *const *argv, const caw_process_options *options,
                  const int sources[STANDARD_FDS]);

#endif

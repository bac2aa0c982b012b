/* Errors that belong to no line of source, and the exit statuses. */
#ifndef HOST_REPORT_H
#define HOST_REPORT_H

#include <glib.h>
#include <stdbool.h>

enum { STATUS_OK, STATUS_ERROR, STATUS_USAGE };

/* Both return false, for the caller to pass on. The second also points at --help. */
bool report_error(const char *format, ...) G_GNUC_PRINTF(1, 2);
bool report_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif

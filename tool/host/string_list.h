/* A growing list of strings that owns them and ends in NULL, so that it can serve as an argv. */
#ifndef HOST_STRING_LIST_H
#define HOST_STRING_LIST_H

#include <glib.h>

GPtrArray *strings_new(void);
void strings_add(GPtrArray *args, const char *arg);
void strings_add_format(GPtrArray *args, const char *format, ...) G_GNUC_PRINTF(2, 3);
void strings_add_all(GPtrArray *args, const char *const *more);
const char *const *strings_argv(const GPtrArray *args);

#endif

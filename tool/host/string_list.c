#include "host/string_list.h"

GPtrArray *strings_new(void) {
    /* With no room reserved, an empty array would have no terminator to point at. */
    return g_ptr_array_new_null_terminated(16, g_free, TRUE);
}

void strings_add(GPtrArray *args, const char *arg) {
    g_ptr_array_add(args, g_strdup(arg));
}

void strings_add_format(GPtrArray *args, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_ptr_array_add(args, g_strdup_vprintf(format, values));
    va_end(values);
}

void strings_add_all(GPtrArray *args, const char *const *more) {
    for (; *more; more++)
        strings_add(args, *more);
}

const char *const *strings_argv(const GPtrArray *args) {
    return (const char *const *)args->pdata;
}

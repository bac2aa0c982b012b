#include "host/report.h"

#include <stdio.h>

G_GNUC_PRINTF(1, 0) static void report(const char *format, va_list values, const char *advice) {
    g_autofree char *message = g_strdup_vprintf(format, values);
    fprintf(stderr, "cawait: error: %s\n%s", message, advice);
}

bool report_error(const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(format, values, "");
    va_end(values);
    return false;
}

bool report_usage(const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(format, values, "Try 'cawait --help'.\n");
    va_end(values);
    return false;
}

#include "host/words.h"

GPtrArray *words_new(void) {
    /* With no room reserved, an empty array would have no terminator to point at. */
    return g_ptr_array_new_null_terminated(16, g_free, TRUE);
}

void words_add(GPtrArray *words, const char *word) {
    g_ptr_array_add(words, g_strdup(word));
}

void words_add_format(GPtrArray *words, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_ptr_array_add(words, g_strdup_vprintf(format, values));
    va_end(values);
}

void words_add_all(GPtrArray *words, const char *const *more) {
    for (; *more; more++)
        words_add(words, *more);
}

const char *const *words_argv(const GPtrArray *words) {
    return (const char *const *)words->pdata;
}

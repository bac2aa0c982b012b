/* A growing list of strings that owns them and ends in NULL, so that it can serve as an argv. */
#ifndef HOST_WORDS_H
#define HOST_WORDS_H

#include <glib.h>

GPtrArray *words_new(void);
void words_add(GPtrArray *words, const char *word);
void words_add_format(GPtrArray *words, const char *format, ...) G_GNUC_PRINTF(2, 3);
void words_add_all(GPtrArray *words, const char *const *more);
const char *const *words_argv(const GPtrArray *words);

#endif

/* Writing results so that nobody sees half of one. */
#ifndef HOST_OUTPUT_H
#define HOST_OUTPUT_H

#include <glib.h>
#include <stdbool.h>

struct output {
    const char *path; /* NULL or "-" is standard output */
    const GString *text;
};

/* Replaces the files, in order, once all of them could be written. Reports a failure. */
bool output_write_all(const struct output *outputs, size_t count);
bool output_write(const char *path, const GString *text);

/* The whole of a file, or NULL. */
GString *output_read(const char *path);

#endif

/* cawait run --seeds */
#ifndef WRAPPER_SEEDS_H
#define WRAPPER_SEEDS_H

#include <glib.h>
#include <stdbool.h>

struct seeds {
    guint64 first, last;
};

/* Reads "FIRST:LAST", or one seed. */
bool seeds_parse(const char *text, struct seeds *seeds);

/* Runs the program once for each seed, until one fails. `command` is what followed `cawait run`,
 * without --seeds, and `arguments` are its last arguments, from the source on. */
int seeds_run(struct seeds seeds, const char *program, const char *const *arguments,
              const char *const *command);

#endif

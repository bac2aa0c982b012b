/* Makes the compiler take a translation for its source, so that no temporary path reaches an object
 * or a profile. `#line` is not enough: a compiler also records the name of the file that it opened.
 */
#ifndef WRAPPER_DISGUISE_H
#define WRAPPER_DISGUISE_H

#include "wrapper/input.h"

/* Chooses the input's disguise and gives its translation its final path. Returns an exit status. */
int disguise_prepare(struct input *input, const struct options *options, const GPtrArray *compiler);

/* The path that stands for the input in the compiler's command. */
const char *disguise_path(const struct input *input);

void disguise_add_flags(const struct input *input, const struct options *options,
                        GPtrArray *command);

/* The macros with which every translation starts. */
void disguise_add_macros(GPtrArray *command);

#endif

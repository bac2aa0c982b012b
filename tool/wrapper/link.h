/* What a link needs of our libraries. */
#ifndef WRAPPER_LINK_H
#define WRAPPER_LINK_H

#include "host/options.h"

/* Appends the libraries that the command's objects and archives refer to, and those in `uses`
 * (see includes.h) for its sources. A link that needs none gets nothing. They are built first if
 * there are none for the target. False after an error. */
bool link_add_runtime(const GPtrArray *compiler, const struct options *options, unsigned uses,
                      GPtrArray *command);

/* Reports each object and library that was built for an older runtime. False if there is one. */
bool link_check_versions(const struct options *options);

#endif

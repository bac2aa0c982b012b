/* Keeps the lines of a macro invocation that spans several.
 *
 * The preprocessor puts a whole expansion on one line. So the invocation is expanded a second time,
 * with a tag in front of each line and around each argument. A tag is a name that holds an offset,
 * and those that come out show where each part was written. A tag can mislead a macro that examines
 * its arguments, so the tags count only if the two expansions have the same tokens. */
#ifndef FRONT_LINE_TAGS_H
#define FRONT_LINE_TAGS_H

#include "ir/unit.h"

bool line_tags_are_wanted(const struct unit *unit, const struct invocation *site);
/* The text of the invocation, with tags. */
const char *line_tags_add(const struct unit *unit, const struct invocation *site);

/* Puts `expansion` in the place of the site, on as many lines. `tagged` may be NULL. */
struct edit *line_tags_follow(const struct unit *unit, const struct invocation *site,
                              const char *expansion, const char *tagged);

#endif

/* Keeps the lines of a macro invocation that spans several.
 *
 * The preprocessor puts a whole expansion on one line. So a tag, which is a name that holds an
 * offset, is put in front of each line and argument of the invocation. The tags that come out show
 * where each part of the expansion was written. A tag can mislead a macro that examines its
 * arguments. That shows as a change of meaning, and the file is then expanded with no tags. */
#ifndef FRONT_LINE_TAGS_H
#define FRONT_LINE_TAGS_H

#include "ir/unit.h"

/* The text of the invocation, with tags if it spans lines. */
const char *line_tags_add(const struct unit *unit, const struct invocation *site);

/* Puts `expansion`, without its tags, in the place of the site and on as many lines. */
struct edit *line_tags_follow(const struct unit *unit, const struct invocation *site,
                              const char *expansion);

#endif

/* Makes the text of an included file mean the same when it stands in the main file. */
#ifndef FRONT_SPLICE_H
#define FRONT_SPLICE_H

#include "front/reader.h"

/* NULL, after an error at that place of `includer`, if it cannot be read or moved. */
const struct source *splice_load(struct reader *reader, const char *path,
                                 const struct source *includer, unsigned at);
/* Whether it says `#pragma once`, in any spelling. */
bool splice_is_once(const struct source *file);

/* The file's name as a compiler would report it. */
const char *splice_name(const struct reader *reader, const char *path);
/* Whether `includer` may have found it by a quoted name, which could lead elsewhere once moved. */
bool splice_is_local(struct reader *reader, const struct source *includer, CXFile file);
/* A directive that includes this very file from the main file, by a relative name if it can. */
const char *splice_include(struct reader *reader, const char *path);

/* The edit that puts `text` for a directive, and keeps the lines after it where they are. */
struct edit *splice_replace(struct arena *arena, const struct source *file,
                            const struct directive *directive, const char *text);
/* The text that has to stand for a directive of a file at that depth of inclusion, or NULL. */
const char *splice_directive(struct reader *reader, const struct source *file,
                             const struct directive *directive, unsigned level);
/* The file with those edits, and with what its tokens need. A directive may follow it. */
const char *splice_text(struct arena *arena, const struct source *file, edit_list edits);

#endif

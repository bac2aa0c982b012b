/* How a file spells the words, and the #include that gives them. */
#ifndef PATCH_WORDS_H
#define PATCH_WORDS_H

#include "patch/files.h"

/* The file's edits as they are to be made, in order. */
edit_list words_spell(struct arena *arena, struct file *file);

/* Whether the macro, as _GNU_SOURCE does, has to be defined before the C library's headers. */
bool words_chooses_features(const char *macro);

#endif

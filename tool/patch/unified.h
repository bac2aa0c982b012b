/* Edits of a loaded source, as a unified diff of the bytes that its file really has. */
#ifndef PATCH_UNIFIED_H
#define PATCH_UNIFIED_H

#include "patch/files.h"

/* The edits are in order, and none spans lines. False if the file is no longer what was loaded. */
bool unified_append(struct arena *arena, GString *out, const struct file *file, edit_list edits);

#endif

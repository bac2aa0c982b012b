/* The files that a patch may edit, and places in them. */
#ifndef PATCH_FILES_H
#define PATCH_FILES_H

#include "base/source.h"

struct file {
    const char *path;          /* with no symbolic links */
    const char *name;          /* from the directory that the patch is for; NULL outside it */
    const struct source *text; /* as it was loaded */
    /* The same, but a #define has tokens too: they begin with a `;` in place of its `#`. */
    const struct source *open;
    bool is_included;
    bool meets_namesake;      /* a program that it is part of may use a short word as a name */
    unsigned features_chosen; /* _GNU_SOURCE or the like may be defined as late as this offset */
    edit_list edits;          /* in their texts, `$` stands for the prefix of a word */
};

struct files {
    struct arena *arena;
    const char *root;
    GHashTable *by_path;
    LIST(struct file) all;
};

/* A token of a file's `open` text. Both are NULL for one that is written nowhere. */
struct spot {
    struct file *file;
    const struct token *token;
};

/* For a patch that is applied in the current directory. */
struct files files_new(struct arena *arena);
/* NULL if it cannot be read. */
struct file *files_get(struct files *files, const char *path);

struct spot spot_at(struct file *file, unsigned line, unsigned column);
struct position spot_position(struct spot spot);
const char *spot_text(struct arena *arena, struct spot spot);
/* The name in the #define that holds it, if one does. */
struct spot spot_macro(struct spot spot);
/* Whether both are in one #define, or in one file and in none. */
bool spots_are_together(struct spot a, struct spot b);
/* These give nowhere, rather than cross an end of a #define. */
struct spot spot_step(struct spot spot, int count);
struct spot spot_partner(struct spot bracket);
/* Whether it is one of these punctuators. */
bool spot_is(struct spot spot, const char *signs);

/* For the name in a #define. */
bool macro_has_parameters(struct spot name);
struct spot macro_body(struct spot name);

#endif

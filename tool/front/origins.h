/* From libclang's locations to tokens of the files as they are on disk, for a patch. */
#ifndef FRONT_ORIGINS_H
#define FRONT_ORIGINS_H

#include "front/reader.h"
#include "patch/patch.h"

struct origins {
    struct reader *reader;
    struct patch *patch;
    GHashTable *files; /* by CXFile or seam */
};

struct origin origins_find(struct origins *origins, CXSourceLocation location);
/* Tells each file of the parse what its choice of words and of an #include depends on. */
void origins_note_files(struct origins *origins);

#endif

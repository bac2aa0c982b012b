/* Forms that mean something to us, but that clang rejects as they are written. */
#ifndef FRONT_REPAIRS_H
#define FRONT_REPAIRS_H

#include "front/reader.h"

struct repairs {
    edit_list edits;
    bool must_expand; /* the invocations that say so come first, and the edits do not count */
};

/* One repair may bring the next to light. */
struct repairs repairs_find(struct reader *reader);

#endif

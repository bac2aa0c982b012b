/* Follows a variable backwards from its reads, so the work is the size of its live range. */
#ifndef FRAME_TRAIL_H
#define FRAME_TRAIL_H

#include "ir/machine.h"

/* A suspension after which the variable may be read before it is written. */
struct crossing {
    struct suspension *state;
    const struct point *use;
};

struct trail {
    LIST(struct crossing) crossings; /* inside the variable's scope */
    bool may_be_blank;               /* a read may follow a declaration with no value */
};

/* Stops early once it has found more than `most` crossings. */
struct trail trail_follow(struct arena *arena, const struct machine *machine,
                          const struct symbol *variable, unsigned most);
/* Whether the suspension is written above the variable's declaration. */
bool trail_is_above(const struct suspension *state, const struct symbol *variable);

#endif

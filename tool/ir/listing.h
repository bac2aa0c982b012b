/* What each line of a coroutine's translation is for, as the emitter records it for `inspect`. */
#ifndef IR_LISTING_H
#define IR_LISTING_H

#include "ir/machine.h"

/* A member of struct f_co or of its frame, which a line declares or uses. */
struct member_use {
    const struct field *field; /* NULL for a part of the header */
    const char *name;
};

struct listed_line {
    const char *text;
    unsigned at; /* the source that it came of, or 0 if it serves the whole coroutine */
    const struct suspension *state; /* whose code it is, or NULL */
    bool is_resume;                 /* it is where that state goes on */
    LIST(const struct member_use) members;
};
typedef LIST(struct listed_line) listed_line_list;

#endif

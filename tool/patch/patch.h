/* A patch that writes an adoption into the source.
 *
 * While the program is surveyed, each declaration and each call leaves a wish: that its text have
 * a word, if its slot turns out to be async. One piece of text may serve many wishes, since it may
 * be a typedef, a macro or a header. So a wish lists the choices of text that could carry its word,
 * and gets the first on which all wishes that share it agree. */
#ifndef PATCH_PATCH_H
#define PATCH_PATCH_H

#include "adopt/graph.h"
#include "patch/files.h"

/* Where a token of the expanded program comes from. Outside macros, the first three are one. */
struct origin {
    struct spot spelled;  /* perhaps in the body of a macro */
    struct spot written;  /* in an argument; or else the macro that gave it, perhaps in one */
    struct spot expanded; /* the outermost macro */
    struct spot taker;    /* the macro that has `written` directly among its arguments */
    /* The names in the #defines of the last three, where they are macros. */
    struct spot macro, outermost_macro, takers_macro;
};

/* A slot, which the graph may not have yet: by its name, or as a part of another. */
struct subject {
    const struct slot *slot;
    const char *name;
    const struct subject *whole;
    unsigned index;
    bool is_private; /* if the graph never gets it, any form will do */
};

enum form {
    FORM_IN_FRONT, /* of a declaration, and so for all of its declarators */
    FORM_AT_NAME,  /* for one declarator */
    FORM_TWIN,     /* the name of a typedef gives way to that of an async one */
    FORM_CALL,
    FORM_REMOVAL, /* of an await */
    FORM_COUNT
};

struct choice {
    enum form form;
    struct spot first;
    struct spot key;  /* the same for all wishes that share the text */
    struct spot last; /* of a call; for a twin, the end of the typedef */
};

enum wish_kind {
    WISH_NOTHING, /* it needs its text as it is */
    WISH_ASYNC,
    WISH_CALL,
    WISH_REMOVAL,
    WISH_STAND_IN /* the name of a plain function, where no type could say that it converts */
};

struct wish {
    enum wish_kind kind;
    const struct subject *subject;
    const char *name;
    struct origin origin;
    struct position site; /* for a message, if the origin is nowhere */
    LIST(struct choice) choices;
    bool needs_typedef;          /* the language has no place for the word but a typedef */
    bool is_indifferent;         /* to a word that it does not need */
    const struct slot *function; /* that holds the call, or that is named */

    /* Of a call. */
    const char *result; /* declares `RESULT_NAME`; NULL for void */
    bool is_barrier, has_await, has_postfix;
    bool is_variadic_elsewhere; /* so caw_run_inline cannot start it */
};

#define RESULT_NAME "inline_result"

struct patch {
    struct arena *arena;
    struct files files;
    LIST(struct wish) wishes;
};

struct patch *patch_new(struct arena *arena);
struct wish *patch_wish(struct patch *patch, struct wish wish);

/* Once the graph is solved. Appends a warning to `report` for each wish that cannot be met. */
void patch_settle(struct patch *patch, const struct graph *graph, GString *report);
/* The unified diff, for the caller to free. NULL if a file has changed or gone. */
GString *patch_text(struct patch *patch);

#endif

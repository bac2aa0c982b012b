/* Where in the file each name at file scope gets its meaning, which says how far up the file a
 * declaration of ours can move. A header's names count as declared at the item that follows it. */
#ifndef IR_LANDMARKS_H
#define IR_LANDMARKS_H

#include "base/arena.h"

/* All that have one name: tags, ordinary identifiers and macros. Places are offsets, or 0. */
struct landmark {
    unsigned declared, tag_declared;
    unsigned completed;                   /* the last definition of a tag, or size of an array */
    const struct landmark *record;        /* the tag that a typedef or a variable holds by value */
    bool has_type;                        /* it is declared, and not as an enumerator */
    LIST(const struct directive) changes; /* the file's own #define and #undef lines */
    /* Of a macro that a coroutine's declarations use. */
    LIST(const char) expansion; /* the names in it */
    bool is_macro, pastes;
};

/* One of several places at which something happens. */
struct milestone {
    unsigned end;
};
typedef LIST(struct milestone) milestone_list;

/* From an #if to its #endif. */
struct conditional {
    unsigned begin, end;
    struct conditional *outer;
    bool is_at_file_scope; /* it begins between two declarations */
};

struct landmarks {
    GHashTable *by_name;
    /* Each is in order. */
    milestone_list records; /* the definitions of structures and unions */
    milestone_list pragmas; /* whatever may change layout or macros unseen, such as an #include */
    LIST(struct conditional) conditionals;
};

#endif

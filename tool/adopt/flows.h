/* The slots of one file's declarations, and the edges that a conversion between two types makes. */
#ifndef ADOPT_FLOWS_H
#define ADOPT_FLOWS_H

#include "adopt/graph.h"
#include "ir/unit.h"

struct flows {
    struct graph *graph;
    struct arena *arena; /* the file's */
    const char *file;    /* as the list names it */
    GHashTable *slots;   /* by function, symbol, member or tag */
    GHashTable *overlays;
    GHashTable *used;     /* the functions that the object file may refer to */
    struct position site; /* of the edges that are made now */
};

/* Whether a value of the type has a slot. */
bool flows_follow(const struct type *type);

struct slot *flows_function(struct flows *flows, const struct function *function);
/* All of these give NULL for a type that is not followed. */
struct slot *flows_variable(struct flows *flows, const struct function *owner,
                            const struct symbol *variable);
struct slot *flows_member(struct flows *flows, const struct member *member);
struct slot *flows_part(struct flows *flows, struct slot *whole, unsigned index,
                        const struct type *type);
struct slot *flows_temporary(struct flows *flows, enum slot_kind kind, const struct type *type);

/* A slot as one expression or declaration sees it. Without a slot, only the type is known. */
struct place {
    struct slot *slot;
    const struct type *type;
};

void flows_copy(struct flows *flows, struct place from, struct place to);
/* For a value that goes to where it cannot be followed, and for one that comes from there. */
void flows_lose(struct flows *flows, struct place from);
void flows_find(struct flows *flows, struct place to);
/* Both, for each member of a struct. */
void flows_open(struct flows *flows, const struct type *type);

/* What the list calls a function or a variable. */
const char *flows_name(struct arena *arena, const char *file, const char *name, bool is_static);
const char *flows_member_name(struct arena *arena, const struct member *member);

#endif

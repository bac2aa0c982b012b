/* Where a program's pointers to functions can go, and who calls what.
 *
 * A slot is a function, or a place that holds a pointer to one: a variable, a parameter, a result,
 * or a member in all objects of its struct. Arrays and pointers to pointers count as the slot that
 * they lead to. Solving the graph spreads marks along its edges, and each mark remembers the edge
 * that brought it, which gives the reasons in the list and the paths in messages. */
#ifndef ADOPT_GRAPH_H
#define ADOPT_GRAPH_H

#include "base/source.h"

enum mark {
    MARK_WAITS,   /* a coroutine, or a pointer that can hold one */
    MARK_ASYNC,   /* that, or a carrier: a pointer that shares values, and so its form, with one */
    MARK_OUTSIDE, /* code that is no part of the program sees it */
    MARK_FOREIGN, /* it can hold a function from outside */
    MARK_UNKNOWN, /* it can hold a void * from outside, which may be a function */
    MARK_DISGUISED, /* it can hold a function that its type would call in the wrong form */
    MARK_SILENT,    /* it can hold a stand-in that drops a result, which no cast brings back */
    MARK_COUNT
};

enum edge_kind {
    EDGE_CALL,    /* from what is called to its caller */
    EDGE_BARRIER, /* the same, for a call that must not suspend */
    EDGE_DEFERRAL,
    EDGE_FLOW,    /* a value is copied */
    EDGE_SHARE,   /* the two must have one form: the way back of a flow, or a comparison */
    EDGE_ONE_WAY, /* a flow whose source need not have the form of its target */
    EDGE_BYTES,   /* a flow from or to a void * */
    EDGE_CAST,    /* to a pointer to a function, from a type that is called in another way */
    EDGE_DEMAND, /* from a mention to a function that no stand-in can call, so that it is adopted */
    EDGE_VIEW,   /* from a struct as bytes to a member, whose place in it is the `reason` */
    EDGE_OUTSIDE /* whoever sees the one sees the other */
};

struct edge {
    enum edge_kind kind;
    struct slot *from, *to;
    struct position site;
    const char *reason;         /* of a barrier or a view; interned */
    const struct slot *by_type; /* of a cast: what else has lost the type that it casts to */
};

enum slot_kind {
    SLOT_FUNCTION,
    SLOT_POINTER,
    SLOT_NAME, /* one mention of a function, which becomes a pointer of whichever form is wanted */
    SLOT_TYPE, /* all pointers of one shape that have lost their type, as in a void * */
    SLOT_OTHER /* a void *, or a struct as a whole */
};

struct slot {
    enum slot_kind kind;
    const char *name; /* NULL for the value of an expression */
    bool is_local;    /* no other file can name it */
    bool is_declared; /* `async` in the source */
    bool is_external; /* a function or variable, which is outside unless a file defines it */
    bool is_defined;
    bool is_result;
    bool is_untyped;      /* void (*)(void), which is C's pointer to any function */
    bool has_input;       /* a value flows to it; of a type: some pointer has lost it */
    bool is_recast;       /* the value of a cast to another type that is called alike */
    bool is_erased;       /* of a struct as bytes: on the way to a void *, and not back */
    bool is_in_objects;   /* of a type: a pointer to it is computed from the address of an object */
    struct slot *by_type; /* of a member: the slot of its type */
    const char *twin_key; /* interned; members with the same one are the same, by other names */
    GPtrArray *parts;     /* the slots of its result and its parameters, or NULL */
    LIST(struct edge) edges;
    struct {
        bool is_set;
        const struct edge *by; /* NULL where the mark began */
    } marks[MARK_COUNT];
};

struct graph {
    struct arena *arena;
    GHashTable *by_name;
    LIST(struct slot) slots;
};

struct graph *graph_new(void);
void graph_free(struct graph *graph);

/* A slot that its name, which may be NULL, does not lead back to. */
struct slot *graph_add(struct graph *graph, enum slot_kind kind, const char *name);
/* The one slot of that name in the program. */
struct slot *graph_get(struct graph *graph, enum slot_kind kind, const char *name);
/* The result is part 0, and the parameters count from 1. */
struct slot *graph_part(struct graph *graph, struct slot *whole, unsigned index,
                        enum slot_kind kind);
/* NULL, with no effect, if either slot is. */
struct edge *graph_connect(struct graph *graph, enum edge_kind kind, struct slot *from,
                           struct slot *to, struct position site);

/* Marks may have been set before. Only the whole program shows what is outside it. */
void graph_solve(struct graph *graph, bool is_whole_program);

#define slot_has(slot, mark) ((slot)->marks[mark].is_set)

/* The edge that gave it the mark. A mark of being async that came with waiting is followed as that.
 */
const struct edge *slot_cause(const struct slot *slot, enum mark mark);
/* The nearest slot with a name from which the mark came, or NULL. */
const struct slot *slot_origin(const struct slot *slot, enum mark mark);

#endif

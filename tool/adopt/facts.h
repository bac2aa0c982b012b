/* Reads one file's trees into the graph. */
#ifndef ADOPT_FACTS_H
#define ADOPT_FACTS_H

#include "adopt/graph.h"
#include "adopt/list.h"
#include "ir/unit.h"

/* A call or a function's name, whose translation depends on the marks that its slot gets. */
struct use {
    struct node *node;
    struct function *function; /* that holds it; NULL in a variable's initialiser */
    const struct slot *slot;   /* what is called or named */
    struct node *written_await;
    bool is_evaluated;
    const char *barrier; /* why the call must not suspend, or NULL */
};
typedef LIST(struct use) use_list;

/* What the user has written of their own coroutines means what it does without a list. */
bool use_is_users_await(const struct use *use);

struct facts {
    use_list uses;
    GHashTable *slots;  /* by function, symbol or member */
    GHashTable *values; /* by node: the slot of its value */
};

/* `file` is what the list calls the unit, and `list` says which functions have to stay plain. */
struct facts facts_read(struct graph *graph, struct unit *unit, const struct adoption_list *list,
                        const char *file);

#endif

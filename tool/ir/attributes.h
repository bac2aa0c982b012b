/* What the attributes of a declaration say, as plain data. front/attributes.c reads them. */
#ifndef IR_ATTRIBUTES_H
#define IR_ATTRIBUTES_H

#include "base/arena.h"

/* A coroutine becomes several functions, and a variable a field or a new declaration. An attribute
 * has the roles of those that it has to reach; with none, it can be left out. */
enum attribute_role {
    ROLE_BODY = 1 << 0,        /* the function that holds the user's statements */
    ROLE_ENTRY = 1 << 1,       /* the functions that lead to the body */
    ROLE_ADAPTER = 1 << 2,     /* helpers that pass on the arguments of the function's calls */
    ROLE_SYMBOL = 1 << 3,      /* the entry points that other files link to */
    ROLE_REPLACEABLE = 1 << 4, /* the linker may choose another definition */
    ROLE_LOCAL = 1 << 5,       /* a C local that is declared again */
    ROLE_FIELD = 1 << 6,       /* a variable's field in the frame */
    ROLE_NOT_COROUTINE = 1 << 7,
    ROLE_NOT_FIELD = 1 << 8
};

struct attribute {
    const char *name;      /* with no scope and no underscores around it */
    const char *arguments; /* without their parentheses; NULL if there are none */
    const char *text;      /* as it is written again */
    unsigned roles;
};
typedef LIST(const struct attribute) attribute_list;

/* The first that has the role, or NULL. */
const struct attribute *attributes_find(const attribute_list *list, enum attribute_role role);
/* All that have the role, each followed by a space. */
const char *attributes_text(struct arena *arena, const attribute_list *list,
                            enum attribute_role role);

#endif

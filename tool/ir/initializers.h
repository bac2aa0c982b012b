/* An initialiser taken apart into the stores that it stands for.
 *
 * A variable in the frame usually gets its value from a compound literal, which compilers build on
 * the native stack. A large one is zeroed instead, and each part is then stored in place. */
#ifndef IR_INITIALIZERS_H
#define IR_INITIALIZERS_H

#include "ir/unit.h"

struct store {
    const char *path; /* from the object to the part, such as `.items[2]` */
    const struct type *type;
    const struct node *value; /* NULL for zero */
    long long copies;         /* how many of the elements that follow get the same value */
};
typedef LIST(struct store) store_list;

bool initializer_is_large(const struct type *type);
/* The list or string that gives a large variable its value, or NULL. */
const struct node *initializer_of_large(const struct node *declarator);
/* In order. There are none if the value has to be, or is better, written whole. */
store_list initializer_stores(const struct unit *unit, const struct node *declarator);

#endif

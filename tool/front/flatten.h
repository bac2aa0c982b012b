/* Variable lengths, taken out of the types of a coroutine's variables.
 *
 * No jump may enter the scope of a name with a variable-length type, so no resume could. Such a
 * declaration is therefore edited before the last parse. Its lengths go into variables, and its
 * type is flattened to what remains. An array becomes a pointer that a cleanup frees:
 *
 *     double grid[rows][columns];        double (*grid) __attribute__((cleanup(...))) =
 *                                            (caw_length1 = rows, caw_length2 = columns, ...);
 *     grid[i][j] = 0;                    (*(double (*)[caw_length1][caw_length2])grid)[i][j] = 0;
 *
 * The later passes see ordinary C. They refuse what is left with a variable length. */
#ifndef FRONT_FLATTEN_H
#define FRONT_FLATTEN_H

#include "front/reader.h"

#define RELEASED "__attribute__((__cleanup__(caw__array_release)))"

/* One step from a type towards the first part of it that has no variable length. */
struct level {
    const char *length; /* the variable that holds an array's; NULL for a pointer */
    unsigned qualifiers;
    const struct token *bracket; /* that opens the length, unless a typedef supplies it */
};

struct shape {
    const char *name; /* of what is declared with the flat type */
    const char *element;
    LIST(struct level) levels;
};

struct flattening {
    struct reader *reader;
    struct arena *arena;
    const struct source *source;
    const struct function *function;
    GHashTable *shapes;       /* by symbol */
    GHashTable *replacements; /* new text by token */
    GString *declarations;    /* for the top of the function */
    unsigned names_made;
    bool needs_expansion;
    edit_list edits;
};

/* flatten.c */
/* Whether the text there is a macro's, which then has to be expanded first. */
bool flatten_meets_macro(struct flattening *flattening, unsigned offset);

/* shapes.c */
/* NULL if a length cannot be found in the declarator. `type` is the symbol's, as it was written. */
struct shape *shapes_read(struct flattening *flattening, const struct symbol *symbol,
                          const struct type *type);
/* The type with its lengths, around `declarator`. */
const char *shapes_type(struct arena *arena, const struct shape *shape, const char *declarator);
/* Gives each mention of a flattened name the type that it had. */
void shapes_replace_mentions(struct flattening *flattening);

/* allocas.c: takes from the allocator the memory of each alloca that a suspension may follow. */
void allocas_replace(struct flattening *flattening);

#endif

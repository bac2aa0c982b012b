/* The pragmas inside a function that is rewritten, and the variables that they name.
 *
 * Clang's tree shows none of this, so the front end adds an N_ATTRIBUTED for each pragma that
 * matters. Its kids are a use of each variable, and then the statement. An OpenMP or OpenACC pragma
 * with its statement is a construct, and one that is in no other is a region. */
#ifndef IR_PRAGMA_H
#define IR_PRAGMA_H

#include "ir/unit.h"

enum pragma_kind {
    PRAGMA_INERT,     /* it names no variable, and stays where it is */
    PRAGMA_LOOP_HINT, /* it is dropped if its loop changes */
    PRAGMA_OPENING,   /* nothing of ours may come before it in its block */
    PRAGMA_MACRO,     /* it saves or restores one */
    PRAGMA_LAYOUT,    /* of the structs that follow */
    PRAGMA_UNUSED,
    PRAGMA_OPENMP,
    PRAGMA_OPENACC,
    PRAGMA_UNKNOWN
};

/* What the words of an OpenMP or OpenACC pragma make of it. */
enum construct_trait {
    STANDS_ALONE = 1 << 0,
    MAKES_TEAM = 1 << 1,
    MAKES_TASK = 1 << 2,
    USES_DEVICE = 1 << 3,
    TAKES_LOOP = 1 << 4,
    TAKES_NEST = 1 << 5,
    IS_SIMD = 1 << 6
};

/* What a pragma wants of a variable. */
enum demand {
    DEMANDS_NOTHING,
    DEMANDS_VALUE,    /* any expression will do */
    DEMANDS_SHARING,  /* one in the frame is shared anyway, so its name is left out */
    DEMANDS_HINT,     /* the whole clause can be left out */
    DEMANDS_PRIVATE,  /* a variable, which the construct replaces with one of its own */
    DEMANDS_COPY_IN,  /* the same, which starts with its value */
    DEMANDS_COPY_OUT, /* the same, which also gives it a new value */
    DEMANDS_NAME,     /* a variable, for another reason */
    DEMANDS_ORIGINAL  /* the very variable: no copy will do */
};

/* A word and its parentheses, if it has any. */
struct clause {
    const struct token *first, *last;
    enum demand demand;
};

struct reference {
    struct symbol *symbol;
    enum demand demand;
    const struct token *token; /* NULL if the pragma's own text does not show it */
};

struct pragma {
    unsigned begin, end;
    enum pragma_kind kind;
    unsigned traits;
    const struct source *text; /* what follows `#pragma` */
    const char *restored;      /* the macro of a pop_macro */
    LIST(struct clause) clauses;
    LIST(struct reference) references; /* to automatic variables that are declared before it */
    LIST(const struct symbol) types;   /* the local typedefs and enumerators that it names */

    unsigned until;       /* the end of its construct, or else of itself */
    struct pragma *outer; /* the construct that it is in */
    bool is_construct;
    bool is_misplaced;           /* in a statement that is rearranged, and not in front of one */
    const struct node *obstacle; /* a copy of a suspension or a `defer` in its construct */
};

/* How a region, or a pragma outside any, gets at a variable. */
enum passage {
    PASSES_AS_WRITTEN, /* it is a C local, or the region does not name it */
    PASSES_IN_FRAME,   /* as `co->name`, in clauses too */
    PASSES_COPY,       /* through a C local of its name, which is declared around the region */
    PASSES_COPY_BACK,  /* which is stored afterwards */
    PASSES_NOT
};

/* Needs liveness. */
enum passage pragma_passage(const struct function *function, const struct pragma *region,
                            const struct symbol *symbol);
/* Whether the flags say that the compiler will act on it, or on one in its construct. */
bool pragma_is_obeyed(const struct unit *unit, const struct function *function,
                      const struct pragma *pragma);
bool pragma_is_parallel(const struct pragma *pragma);

/* The pragma itself, and those in its construct. */
#define each_pragma_in(inner, function, region)                                                    \
    each_between (inner, (function)->pragmas, (region)->begin, (region)->until)

#endif

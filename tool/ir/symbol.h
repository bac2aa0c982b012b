/* A name that a function declares, or an object that lowering or a compound literal makes.
 *
 * The symbol itself holds what its declaration says. What a pass finds out about it is in a record
 * of that pass, which is blank until the pass has run and read-only for every other. */
#ifndef IR_SYMBOL_H
#define IR_SYMBOL_H

#include "ir/attributes.h"
#include "ir/type.h"

struct range {
    unsigned begin, end;
};

enum symbol_kind {
    SYMBOL_VARIABLE, /* automatic */
    SYMBOL_STATIC,   /* any other variable, or a function declared in a block */
    SYMBOL_TYPEDEF,
    SYMBOL_TAG,
    SYMBOL_ENUMERATOR
};

enum name_linkage { LINKAGE_NONE, LINKAGE_INTERNAL, LINKAGE_EXTERNAL };

/* From ir/scopes.c: where it exists. */
struct extent {
    struct scope *scope;
    unsigned visible_until; /* the end of its scope */
    bool is_shadowed;       /* by another of its name, in a scope that suspends */
};

/* From ir/usage.c: what the code does with a variable. */
struct usage {
    bool escapes; /* its address is taken, or something that we do not understand names it */
    unsigned escapes_at;
    bool is_modified;
    bool type_is_observed;  /* by __typeof__ or the like, so that a const may not be dropped */
    bool has_fixed_mention; /* one that cannot be edited */
};

/* From frame/cfg.c: the points of the control flow graph that touch a variable. */
struct accesses {
    LIST(struct point) uses, writes;
    struct point *declared;
};

/* Why a variable lives in the frame and not in a C local. */
enum residence {
    RESIDES_NOT,
    RESIDES_ESCAPING,  /* its address is taken, and its scope holds a suspension */
    RESIDES_AGGREGATE, /* live across a suspension, and not a plain scalar */
    RESIDES_HIDDEN,    /* live across a suspension where its name means something else */
    RESIDES_JUMPED_TO, /* live across a suspension or a setjmp, in a coroutine that has both */
    RESIDES_OFTEN      /* live across too many suspensions to copy at each */
};

/* From frame/liveness.c: how a variable gets across suspensions. */
struct storage {
    enum residence residence;
    bool is_saved;       /* it stays a C local, and is copied to the frame and back */
    bool is_stored_once; /* a saved parameter that never changes, and has a field to itself */
    bool needs_zero;     /* it may be saved before it has a value */
    const struct suspension *crosses; /* the first one that needs it in the frame */
    unsigned used_at;                 /* a use that follows a suspension, or 0 */
};

struct symbol {
    enum symbol_kind kind;
    const char *name;
    const struct type *type;
    const struct coro_kind *coro_kind;
    unsigned at; /* of its name */

    /* Variables. */
    bool is_parameter, is_temporary, is_literal, is_constexpr;
    bool has_attributes, forbids_yield, has_section;
    enum name_linkage linkage;
    bool is_defined;       /* by this declaration, if only tentatively */
    bool is_initialized;   /* of a static one: the file or a header shows its value */
    bool is_deduced;       /* by __auto_type or auto */
    bool bound_has_effect; /* as in the parameter `int a[n++]` */
    /* Of a coroutine's parameter that points at a variable-length type, and is a void * to us. */
    const struct type *written_type;
    attribute_list attributes;
    const char *cleanup_function;
    bool has_unclear_cleanup;      /* there are two, or a macro has its name */
    const char *register_name;     /* the string in `register long x asm("r10")` */
    LIST(struct range) alignments; /* the operands of its _Alignas and `aligned` */
    LIST(struct range) bounds;     /* of the array declarators that follow its name */

    /* Types. */
    struct range definition; /* of a tag; a typedef's whole declaration; a constexpr's value */
    struct symbol *owner;    /* an enumerator's tag */
    bool is_anonymous_member;

    const struct extent *extent;
    const struct usage *usage;
    const struct accesses *accesses;
    const struct storage *storage;
    const struct field *field; /* from frame/layout.c; NULL if it has none */
};

typedef LIST(struct symbol) symbol_list;

/* Takes the members of the symbol, as an initialiser does. */
#define symbol_make(arena, ...) symbol_new(arena, &(struct symbol){__VA_ARGS__})
struct symbol *symbol_new(struct arena *arena, const struct symbol *declaration);

/* A typedef, a tag or an enumerator. */
bool symbol_is_type(const struct symbol *symbol);
/* Where it comes into existence, which is after its bounds. */
unsigned symbol_birth(const struct symbol *symbol);
/* Whether it may be in existence during a suspension. */
bool symbol_meets_suspension(const struct symbol *symbol);
/* Whether it has an alignment of its own, all of which is written before `offset`. */
bool symbol_is_aligned_at(const struct symbol *variable, unsigned offset);
/* The cleanup of a variable that holds a variable-length array, or the pieces from alloca. */
#define ARRAY_CLEANUP "caw__array_release"
bool symbol_holds_array(const struct symbol *symbol);
/* Whether it has a cleanup attribute that we have to carry out, since it lives in the frame. */
bool symbol_has_deferred_cleanup(const struct symbol *symbol);

#endif

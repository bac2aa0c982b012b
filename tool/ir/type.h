/* C types as plain data, with the names that the source gave them. */
#ifndef IR_TYPE_H
#define IR_TYPE_H

#include "base/arena.h"

enum type_kind {
    TYPE_VOID,
    TYPE_INTEGER,  /* with _Bool and enumerations */
    TYPE_FLOATING, /* with complex types */
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_FUNCTION,
    TYPE_RECORD,
    TYPE_ATOMIC,
    TYPE_OTHER /* vectors and the like */
};

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2, QUALIFIER_RESTRICT = 4 };
/* The number of an address space takes the bits above those. */
enum { QUALIFIER_SPACE_SHIFT = 3 };
enum { LENGTH_UNKNOWN = -1, LENGTH_VARIABLE = -2 };

/* What `async` and `generator` say of a function, or of whatever leads to one. NULL is plain. */
struct coro_kind {
    bool is_async, is_generator;
    const struct type *yields, *receives; /* both set for a generator */
};

extern const struct coro_kind CORO_KIND_ASYNC;

struct member {
    const char *name; /* empty for an anonymous member and for padding */
    const struct tag *owner;
    const struct type *type;
    const struct coro_kind *coro_kind;
    bool is_bit_field;
    bool is_packed; /* it may be less aligned than its type */
    int width;      /* of a bit-field */
};

/* A structure, union or enumeration. */
struct tag {
    const char *keyword;
    /* How to write it at file scope. A tag with no name borrows __typeof__ of something declared
     * with it; NULL if there is no such thing. */
    const char *spelling;
    const char *header; /* the operand of the main file's #include that declares it, or NULL */
    LIST(struct member) members;
};

struct type {
    enum type_kind kind;
    unsigned qualifiers;        /* those inside a typedef too */
    const char *name;           /* of a basic type or a typedef */
    const struct type *meaning; /* of a typedef */
    struct symbol *local;       /* the typedef or tag, if a function declares it */
    struct tag *tag;
    const struct type *target; /* what is pointed at, held or returned */
    LIST(const struct type) parameters;
    const struct coro_kind *coro_kind; /* from a typedef */
    const void *identity;              /* equal for the same basic type or tag */
    long long length, size, align;
    bool is_variadic, has_prototype, is_noreturn;
    const char *convention; /* the attributes that say how a function is called, or NULL */
    bool is_variably_modified, is_va_list, is_complex, is_bool;
    bool is_bit_precise; /* _BitInt, which is never promoted */
    bool has_attributes; /* a typedef that says more than its meaning does, as with `aligned` */
    /* Of a value from a bit-field, whose type differs between compilers: see front/bit_fields.c. */
    const char *example;
    const char *header; /* as for a tag, of a typedef */
};

const struct type *type_basic(struct arena *arena, enum type_kind kind, const char *name, int size);
const struct type *type_pointer(struct arena *arena, const struct type *target);
const struct type *type_qualified(struct arena *arena, const struct type *type, unsigned more);
/* What pointers and arrays lead to, as far as the first typedef. */
const struct type *type_innermost(const struct type *type);
const struct type *type_unqualified(struct arena *arena, const struct type *type);
/* As a parameter or a value has it (C11 6.3.2.1). */
const struct type *type_decayed(struct arena *arena, const struct type *type);

/* How a coroutine's entry points take a parameter: as a void *, if it has a variable length. */
const struct type *type_passed(struct arena *arena, const struct type *parameter);

bool type_is_scalar(const struct type *type);
bool type_is_arithmetic(const struct type *type);
/* Whether an expression that has it here may have another on another target, which C would convert
 * to this one without complaint. */
bool type_depends_on_target(const struct type *type);
bool type_is_assignable(const struct type *type);
/* But for their outermost qualifiers. */
bool type_same(const struct type *a, const struct type *b);
/* A number from 1 to DIGEST_LIMIT that a type has in every file, and that others seldom share. */
enum { DIGEST_LIMIT = 0xFFFFFF };
unsigned type_digest(const struct type *type);
/* Whether assignment may convert a value from one to the other (C11 6.5.16.1). */
bool type_converts(const struct type *from, const struct type *to);
/* The function that a value of this type calls, or NULL. */
const struct type *type_callee(const struct type *type);
/* Whether a function is variadic or takes a va_list, and so has to start as soon as it is called.
 */
bool type_takes_argument_list(const struct type *signature);
/* Whether a function lies at the end of its pointers and arrays. */
bool type_leads_to_function(const struct type *type);

bool type_points_at(const struct type *type, const char *tag_spelling);
/* Whether it is a caw_gen or caw_agen, and if so which. `coro_kind` may be NULL. */
bool type_is_handle(const struct type *type, struct coro_kind *coro_kind);
/* A handle or a caw_coro *. */
bool type_is_coroutine(const struct type *type);

/* Whether two types that lead to functions agree on `async` and `generator` at every depth. The
 * words may also stand on a declaration. True of all other types. */
bool words_agree(const struct type *a, const struct coro_kind *a_declared, const struct type *b,
                 const struct coro_kind *b_declared);
/* The same where libclang may have dropped a typedef, and so the words: true if either has none. */
bool typedefs_agree(const struct type *a, const struct type *b);
bool coro_kind_same(const struct coro_kind *a, const struct coro_kind *b);

#endif

/* Statements and expressions.
 *
 * A node from the source stands for the text from `begin` to `end`, and is printed by copying it.
 * Lowering turns nodes into synthetic ones, whose range is then the text that they replace. */
#ifndef IR_TREE_H
#define IR_TREE_H

#include "ir/symbol.h"

enum node_kind {
    /* Expressions. Kids are the operands, in source order, after any N_TYPE_PART. */
    N_CONSTANT, /* a literal or an enumerator; an integer has `index`, and `is_zero` or `is_true` */
    N_VARIABLE, /* `symbol`, with automatic storage */
    N_STATIC,   /* a variable with any other storage */
    N_FUNCTION, /* `function` */
    N_LABEL_ADDRESS,
    N_TYPE_PART, /* an operand inside a type, under sizeof or the like; see `evaluation` */
    N_SIZEOF,
    N_IMPLICIT,
    N_PAREN, /* also __extension__, and with `is_awaited` an `await` that an adoption drops */
    N_CAST,
    N_OPERATOR,  /* unary or binary, with no effect of its own */
    N_COMPONENT, /* __real__, __imag__ */
    N_ADDRESS,
    N_DEREFERENCE,
    N_MEMBER, /* `member`; `is_arrow` */
    N_SUBSCRIPT,
    N_ASSIGN,
    N_UPDATE, /* compound assignment, ++ and -- */
    N_AND,
    N_OR,
    N_COMMA,
    N_CONDITIONAL,
    N_ELVIS,     /* a ?: b */
    N_SELECTION, /* _Generic, __builtin_choose_expr: what chooses if `has_value`, then the arms.
                  * All but the arms that can be chosen are type parts */
    N_CALL,      /* `is_barrier` if it runs an async pointer to its end, and does not suspend */
    N_LITERAL,   /* compound, or a temporary; `symbol` is its object if that may have to move */
    N_INITIALIZERS,
    N_DESIGNATED, /* N_DESIGNATORs, then the value */
    N_DESIGNATOR, /* `member`, or an index */
    N_STATEMENT_EXPRESSION,
    N_BUILTIN, /* evaluates every operand, and may take the address of any */
    N_OPAQUE,  /* of a kind that we do not know; its kids are the variables that it names */

    /* Words. */
    N_AWAIT,      /* operand */
    N_YIELD,      /* values; `is_receiving` */
    N_YIELD_FROM, /* operand */
    N_CATCH,      /* operand; `label` */
    N_DEFERRED,   /* `form`; the prefix or frame if it has one, then the calls that it is given */
    N_DEFERRED_CALL, /* `has_dest`: the address of dest; the callee; the arguments. See `owned` */
    N_DEFER,         /* body; `cleanup` */
    N_FOREACH,       /* an N_DEFERRED_CALL or a handle, the N_DECLARATOR, the body; `is_awaited` */

    /* Statements. */
    N_NOTHING, /* also an absent part of a `for` */
    N_EXPRESSION,
    N_BLOCK,
    N_DECLARATION, /* type parts and declarators */
    N_DECLARATOR,  /* `symbol`; type parts, then the initialiser if `has_value` */
    N_IF,
    N_SWITCH,
    N_WHILE,
    N_DO,
    N_FOR,       /* init, condition, step, body */
    N_VAGUE_FOR, /* from a macro, where its parts cannot be told apart; the body is last */
    N_CASE,      /* or default; the statement is last */
    N_LABEL,
    N_ATTRIBUTED, /* the statement is last; `pragma`, unless it is a mere hint */
    N_GOTO,
    N_COMPUTED_GOTO,
    N_BREAK,
    N_CONTINUE,
    N_RETURN,
    N_ASM,
    N_UNKNOWN,

    /* Only synthetic. */
    N_TEXT,       /* an expression: `text`, with $0 to $9 for its kids, and $. for the frame */
    N_DUMMY,      /* a value of `type` that is never evaluated */
    N_INITIALIZE, /* a statement that gives kid 0 the value of kid 1, whatever their type */
    N_SEQUENCE,   /* statements with no braces */
    N_SUSPEND,    /* `suspension`; the value yielded, or the callee and the arguments */
    N_EXPECT,     /* has the final compiler check that its kid, a type part, has `type` */
    N_FORGET      /* `symbol` is dead here, though a path that is never taken reads it */
};

/* What all nodes of a kind have in common. */
enum node_trait {
    IS_STATEMENT = 1 << 0,
    IS_WORD = 1 << 1,
    IS_LOOP = 1 << 2,
    IS_JUMP = 1 << 3,
    IS_VALUE = 1 << 4,        /* it never designates an object */
    IS_BLOCK = 1 << 5,        /* in the sense of C11 6.8, whether or not it has braces */
    HAS_TEMPORARIES = 1 << 6, /* they end with it */
    /* Of its text. */
    STARTS_WITH_KID = 1 << 7,
    ENDS_WITH_KID = 1 << 8,
    ENDS_WITH_SEMICOLON = 1 << 9
};

enum evaluation {
    UNEVALUATED, /* only its type matters */
    INSPECTED,   /* it does not run, but the compiler may use the values that it names */
    EVALUATED
};

/* How many of a deferred call's handles can be nested calls that it owns. */
enum { MOST_OWNED = 8 };

enum deferred_form {
    DEFERRED_NEW,
    DEFERRED_WITH,
    DEFERRED_PLAIN,
    DEFERRED_LIST,
    DEFERRED_INIT,
    DEFERRED_LENT, /* a call of a generator that stands for a handle in the arguments of another */
    DEFERRED_INLINE, /* caw_run_inline, which runs it at once */
    DEFERRED_WAIT,   /* made by lowering: as DEFERRED_INIT, of an awaitable written by hand */
    DEFERRED_PREPARE /* made by lowering: into a bare frame, with no header */
};

typedef LIST(struct node) node_list;

struct label {
    const char *name;
    const struct node *node;
    bool is_address_taken, needs_own_address;
    bool is_unused; /* one of ours that nothing has jumped to so far */
    struct point *point;
};

/* Shared by a loop or switch and the jumps that belong to it. */
struct loop {
    unsigned begin;
    struct cleanup *pending; /* at its head */
    struct label *next_lap;  /* set when `continue` has to become a goto */
    struct point *exit, *again, *head;
    bool has_break, has_default;
    bool is_opened; /* its condition or step has to become statements */
};

struct node {
    enum node_kind kind;
    enum deferred_form form;
    unsigned begin, end;
    const struct type *type; /* NULL for a statement */
    node_list kids;
    const struct coro_kind *coro_kind; /* of a declared name, or of what a call calls */
    struct scope *scope;
    struct cleanup *pending; /* the innermost cleanup that leaving from here runs */
    union {
        struct symbol *symbol;
        struct function *function;
        const struct member *member;
        struct label *label;
        struct loop *loop;
        struct cleanup *cleanup;
        const struct pragma *pragma;
        const char **local_labels; /* the names that a __label__ declares, then NULL */
        struct suspension *suspension;
        const char *text;
        long long index;
        enum evaluation evaluation;
        unsigned owned; /* bit i: the i-th handle among the arguments is a nested call */
    };
    bool is_synthetic : 1;
    bool is_arrow : 1, is_zero : 1, is_receiving : 1, is_awaited : 1, is_barrier : 1;
    bool is_selection : 1; /* an N_DEFERRED that holds the arms of a caw_select */
    bool has_dest : 1, has_value : 1, is_postfix : 1, is_default : 1, is_index : 1;
    bool is_asm_goto : 1, takes_addresses : 1, is_true : 1, is_untyped : 1;
    bool drops_result : 1;   /* a function's name, cast to a type that returns nothing */
    bool is_from_macro : 1;  /* all of its text is a macro that we may not expand */
    bool is_extended : 1;    /* a temporary that lasts for a whole `foreach` */
    bool loses_scope : 1;    /* a tag's declarator in an expression that is rearranged */
    bool may_vary : 1;       /* a constant from a macro, which another build may define otherwise */
    bool starts_as_zero : 1; /* a declarator of ours with no value */
    bool is_owned : 1;       /* what lowering leaves of a DEFERRED_LENT in a deferred call */
    /* Of the subtree, from the scopes pass. */
    bool suspends : 1;
    bool hoists : 1; /* an expression with a part that has to become statements */
    bool assigns : 1;
    bool is_rewritten : 1; /* from ir/rewrites.c: later passes may change it, or a part of it */
    bool
        is_reprinted : 1; /* from the plan: it is from the source, but is not printed as its text */
};

struct node *node_new(struct arena *arena, enum node_kind kind, unsigned begin, unsigned end);
struct node *node_clone(struct arena *arena, const struct node *node);

#define each_kid(kid, node) each (kid, (node)->kids)
#define KID(node, i) ((node)->kids.at[i])
#define LAST_KID(node) list_last((node)->kids)

/* For list_sort: by where they begin. */
int node_compare(const void *a, const void *b);
bool node_holds(const struct node *node, enum node_kind kind);

/* Looks through parentheses and implicit conversions. */
struct node *node_bare(const struct node *node);
/* Whether its kind has any of the traits. */
bool node_is(const struct node *node, unsigned traits);
const char *node_kind_name(enum node_kind kind);
bool node_is_word(const struct node *node);
/* A deferred call that has not run by the time that it gives its value. */
bool node_makes_handle(const struct node *node);
/* The name of a plain function, where it stands for an async pointer. */
bool node_is_converted(const struct node *node);
bool node_is_loop(const struct node *node);
/* An operand that does not run. */
bool node_is_unevaluated(const struct node *node);
/* Whether it designates an object, and is not yet the value that is read from that. */
bool node_is_place(const struct node *node);
/* An implicit conversion of an array to a pointer. */
bool node_is_decay(const struct node *node);
/* Whether a loop has no condition, or one that is plainly true. */
bool node_is_endless(const struct node *loop);
/* Whether it is a DEFERRED_LENT, perhaps in parentheses. */
bool node_is_lent(const struct node *node);
/* Whether it is a `yield_from` of a handle. */
bool node_is_relay(const struct node *node);
bool node_is_null(const struct node *node);
bool node_mentions(const struct node *node, const struct symbol *symbol);
/* The expression that __auto_type or __typeof__ takes the variable's type from, or NULL. */
const struct node *declarator_model(const struct node *declarator);
/* As in `T *p = await get(sizeof *p)`: steps that come out of the value name the variable. */
bool declarator_is_named_early(const struct node *declarator);

/* What kind of coroutine the expression names, points at or holds; NULL if none. */
const struct coro_kind *node_coro_kind(const struct node *node);

/* For an N_CALL or an N_DEFERRED_CALL. */
unsigned call_callee_index(const struct node *call);
struct node *call_callee(const struct node *call);
const struct type *call_signature(const struct node *call);
/* A variadic function, or one with no prototype, takes its arguments as they were promoted. */
struct type call_actual_signature(struct arena *arena, const struct node *call);
/* NULL if the call is through a pointer. */
struct function *call_function(const struct node *call);
const char *call_name(const struct node *call);
/* A coroutine of the runtime that is called through a macro goes by the name of that macro. */
const char *name_for_users(struct arena *arena, const char *name);
/* Whether a generator is lent to it. False of what is no call. */
bool call_has_loans(const struct node *call);

#endif

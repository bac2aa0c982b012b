/* One translation unit: its functions, their local names, and the macros that its text invokes. */
#ifndef IR_UNIT_H
#define IR_UNIT_H

#include "base/diag.h"
#include "ir/assumptions.h"
#include "ir/landmarks.h"
#include "ir/symbol.h"
#include "ir/tree.h"

/* A place in the text that names a symbol. */
struct mention {
    unsigned begin, end;
    struct symbol *symbol;
    bool is_hidden;   /* only the tokens show it, as clang's tree does not */
    bool is_fixed;    /* a macro makes it, or does more with it than pass it on */
    bool is_captured; /* a construct that we do not understand holds it; it is fixed too */
    bool defines;     /* the whole definition of a tag */
};

/* A stretch of the function during which some objects exist. */
struct scope {
    struct scope *parent;
    unsigned depth;
    bool is_block;           /* false for the scope of a statement's temporaries */
    bool catches;            /* set on the root scope of a coroutine that has a catcher */
    unsigned suspends_from;  /* where its first suspension ends */
    unsigned suspends_until; /* objects made before this offset may meet a suspension; or 0 */
    LIST(struct scope) children;
    unsigned first, last; /* its subtree's numbers in preorder */
};

/* What a `defer`, a `foreach` or a cleanup attribute leaves to be run. */
struct cleanup {
    struct cleanup *outer;
    unsigned depth;
    unsigned level; /* how many defer bodies are around it */
    unsigned at;
    enum node_kind origin;
    const struct guard *guard; /* of a cleanup variable in the frame */
    struct deferral *lowered;  /* NULL if there turned out to be nothing to run */
};

/* From ir/schedule.c: a function's place among the calls that could embed their callee. */
struct standing {
    unsigned component;   /* equal for two that can each reach the other */
    bool may_be_on_stack; /* its frame may be, or be inside, a C local */
    bool may_repeat;      /* likewise for the frame of each level of a recursion */
    GHashTable *stacked;  /* the set of callees whose frames it would keep in C locals */
};

/* The ways in which the file uses a coroutine, as far as they bear on its entry points. */
enum coroutine_use { USE_AWAITED, USE_REPEATED, USE_INLINED, USE_MADE, USE_POINTED_AT, USE_COUNT };

struct function {
    const char *name;
    const struct type *type;
    /* These two are as its first prototype has them: later ones may use later typedefs. */
    const struct type *first_type;
    const struct coro_kind *coro_kind;
    bool is_static, is_inline, is_named, holds_call, detaches_call, is_blocking;
    /* Orders of top-level declarations, or 0: where its hand-written awaitable is complete, and
     * where its generated header declares its frame. */
    unsigned wait_order, header_order;
    unsigned first_order;              /* where it is first declared at file scope, or 0 */
    long long outer_size, outer_align; /* of the struct that those declare */
    attribute_list attributes;         /* from all of its declarations */
    bool returns_twice;
    bool is_weak_elsewhere; /* as its generated header says */
    bool is_adopted;        /* a list makes it async, and the source does not */
    const char *alias_of;   /* the name in its `alias` attribute */
    bool is_cleanup;        /* of a variable; known only in an adoption */
    bool has_named_entries; /* the source itself names one of its entry points */

    /* Of a definition in the main file. */
    struct item *item;
    struct node *body;
    unsigned at;
    LIST(struct symbol) parameters, symbols;
    LIST(struct function) aliases; /* known only in an adoption */
    /* Of a variadic coroutine: a last parameter of ours, which points at a list for va_start. */
    struct symbol *variable_arguments;
    LIST(struct symbol) bookkeeping; /* variables of ours that start as zero at each entry */
    LIST(struct guard) guards;
    LIST(struct pipeline) pipelines;
    LIST(struct call_site) calls;  /* in order, from check/words.c */
    LIST(struct mention) mentions; /* in order */
    LIST(struct label) labels;
    LIST(struct pragma) pragmas; /* in order */
    bool needs_inner_block;      /* its body opens with something that has to open a block */
    node_list dummies; /* in order, for the types and bounds that are printed out of place */
    struct scope *scope;
    bool has_words, has_defers, names_itself, names_itself_by_builtin, has_label_addresses;
    struct standing standing;
    unsigned uses[USE_COUNT]; /* from plan/calls.c */
    struct machine *machine;  /* of a coroutine */
    struct catcher *catcher;  /* of one with a setjmp; see ir/landings.h */
};

/* A top-level declaration in the main file. */
struct item {
    unsigned begin, end, order;
    unsigned turn;             /* in which it goes through the passes, from 1 */
    struct function *function; /* that it defines or declares */
    struct node *node;         /* a function's body, or a variable's declarator */
    bool is_rewritten;
    const struct plan *plan; /* of one that is rewritten and has a node */
};

/* A macro, invoked in the main file outside any other but a word. */
struct invocation {
    unsigned begin, end;
    const char *name;
    bool is_compilers;     /* clang's own, whose expansion other compilers would not accept */
    bool passes_arguments; /* neither it nor what it invokes can quote or paste */
    bool uses_counter, uses_pragma;
    bool must_expand;
    unsigned order; /* among all that the preprocessor recorded */
};

struct unit {
    struct arena *arena;
    struct diagnostics *diagnostics;
    struct source *source; /* with the macros that had to be expanded; no tokens of skipped text */
    const struct impersonation
        *impersonation; /* how the front end had clang stand in for another compiler */
    bool no_heap;
    struct {
        const char *defined, *needed;
    } seal; /* of a file in an adoption: see adopt/list.h */
    struct {
        bool openmp, simd, openacc;
    } obeys; /* the pragmas that the flags turn on */
    LIST(struct item) items;
    LIST(struct function) functions; /* those defined in the main file, in order */
    GHashTable *functions_by_name;
    GHashTable *global_names;
    GHashTable *object_macros; /* a set of the names that are macros anywhere, with no parameters */
    LIST(struct invocation) invocations, words;
    LIST(struct range) skipped;
    const struct assumptions *assumptions;
    struct landmarks landmarks;
    LIST(struct item) early_frames; /* from plan/early.c, in the order of printing */
    const struct type *void_type, *int_type, *unsigned_type, *coro_type;
};

#define unit_error(unit, at, ...) diag_error((unit)->diagnostics, (unit)->source, at, __VA_ARGS__)
#define unit_warning(unit, name, at, ...)                                                          \
    diag_warning((unit)->diagnostics, name, (unit)->source, at, __VA_ARGS__)

/* The invocation whose text holds this offset, or NULL. */
struct invocation *unit_invocation_at(const struct unit *unit, unsigned offset);
/* Whether its async pointers have been worked out, and so cannot disagree. */
bool unit_is_adopted(const struct unit *unit);
bool unit_is_skipped(const struct unit *unit, unsigned offset);

struct scope *scope_new(struct arena *arena, struct scope *parent, bool is_block);

bool function_is_main(const struct function *function);
/* Its entry point is another name for that of the function which it stands for. */
bool function_is_adopted_alias(const struct function *function);
bool function_is_generator(const struct function *function);
/* Whether its jumps and cleanup attributes are ours to carry out. */
bool function_owns_exits(const struct function *function);

#endif

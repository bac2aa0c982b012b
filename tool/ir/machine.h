/* A coroutine as a state machine: where it suspends, and the frame that holds it meanwhile. */
#ifndef IR_MACHINE_H
#define IR_MACHINE_H

#include "ir/unit.h"

/* Where a callee's frame is. */
enum linkage {
    LINK_NONE,     /* there is no callee, or only a borrowed handle */
    LINK_EMBEDDED, /* its bare frame is a field of ours */
    LINK_WAIT,     /* so is the struct of an awaitable written by hand */
    LINK_PLACED,   /* its whole struct f_co is ours, and joins the chain */
    LINK_CALLED,   /* on the heap, entered directly */
    LINK_MADE      /* on the heap, through f_co_make */
};

/* Whether the callee has a header, and is run as the next frame of the chain. */
bool linkage_joins_chain(enum linkage linkage);
/* What follows the callee's name in the tag of the struct that we hold, or NULL if we hold none. */
const char *linkage_struct_suffix(enum linkage linkage);

/* Why a call needs a frame from the heap. */
enum heap_cause {
    HEAP_NOT_NEEDED,
    HEAP_POINTER_CALL,
    HEAP_POINTER_USE,
    HEAP_OTHER_FILE,
    HEAP_WEAK,
    HEAP_ALIAS,
    HEAP_BARRIER,
    HEAP_RECURSIVE,
    HEAP_LATE_TYPES,
    HEAP_LARGE_FOR_STACK,
    HEAP_LARGE_FOR_RECURSION,
    HEAP_LARGE_FOR_ARM,
    HEAP_DEFERRED
};

/* In words that can follow "since", and what to do about it. NULL for HEAP_NOT_NEEDED. */
const char *heap_reason(enum heap_cause cause);
const char *heap_advice(enum heap_cause cause);

/* Whether the linker may choose another definition. */
bool function_may_be_replaced(const struct function *function);
/* Whether this file lays out the frame of `callee` in time for `caller` to hold it. */
bool frame_can_precede(const struct function *caller, const struct function *callee);

/* How `caller` holds the frame of `callee`, which is NULL for a call through a pointer. */
struct placement {
    enum linkage linkage;
    enum heap_cause cause;
};

struct placement placement_for_await(const struct function *caller, const struct function *callee);
/* For `foreach`, which never uses LINK_WAIT or LINK_CALLED. */
struct placement placement_for_iteration(const struct function *caller,
                                         const struct function *callee);

/* For caw_run_inline. LINK_EMBEDDED is a frame on the native stack, inside f_co_inline. */
struct placement placement_for_inline(const struct function *caller, const struct function *callee);

enum call_kind { CALL_AWAITED, CALL_ITERATED, CALL_DEFERRED, CALL_BARRIER };

/* A call that needs a frame. `inspect` lists these, and --no-heap refuses those with a cause. */
struct call_site {
    unsigned at;
    enum call_kind kind;
    const char *name;              /* as the user knows it */
    const struct function *callee; /* NULL through a pointer */
    enum heap_cause cause;
};

enum suspension_kind { SUSPEND_START, SUSPEND_AWAIT, SUSPEND_YIELD, SUSPEND_DELEGATE };

/* A C local that calls `function` if the stack is unwound. See lower/cleanups.c. */
struct guard {
    const char *name, *function;
    const char *unwinder;      /* the helper through which it calls */
    struct symbol *variable;   /* the cleanup variable, if it is for one */
    const struct guard *outer; /* that of the next such variable out */
};

/* The local that the guards of all the variables in a frame share. */
#define FRAME_GUARD "caw_guard"

static inline const struct guard *guard_innermost(const struct cleanup *pending) {
    while (pending && !pending->guard)
        pending = pending->outer;
    return pending ? pending->guard : NULL;
}

static inline bool function_guards_frame(const struct function *function) {
    each (guard, function->guards)
        if (guard->variable)
            return true;
    return false;
}

/* A state. State 0 is the coroutine before it has started. */
struct suspension {
    unsigned id;
    enum suspension_kind kind;
    unsigned begin, end;
    struct scope *scope;
    const struct cleanup *pending;
    struct placement placement;
    const char *callee_name;
    struct function *callee; /* NULL through a pointer */
    const struct type *signature;
    struct symbol *result;
    bool is_receiving;
    bool repeats_call, inlines_callee; /* see frame/calls.c */
    struct field *callee_frame;
    LIST(struct symbol) saved; /* copied to the frame and back */
    struct bundle *bundle;     /* the innermost of those that copy some of them */
    symbol_list own;           /* the rest of them */
    struct point *point;
};

/* Variables that several states copy with the same code. A suspension saves its own variables, and
 * then those of each bundle outwards. A resume loads them in the opposite order. */
struct bundle {
    unsigned id;
    struct bundle *outer; /* NULL for the outermost, which is the dispatch and has no variables */
    symbol_list variables;
    const struct suspension *host; /* the state where the code stands, since it sees their names */
    LIST(struct bundle) inner;
    LIST(struct suspension) states; /* whose innermost bundle it is */
    unsigned state_count;           /* with those of the inner bundles */
};

struct field {
    const char *name;
    struct symbol *symbol; /* NULL for a callee's frame */
    const struct type *type;
    struct group *group;
    struct suspension *first_call; /* for a callee's frame */
    struct field *same_as;         /* the field that stands in for this one */
    /* From the start of struct f_co, once the frame has been measured. */
    long long offset, size;
};

/* A struct of fields, followed by a union of groups that are never in use together. */
struct group {
    struct group *parent;
    LIST(struct field) fields;
    LIST(struct group) alternatives;
};

/* A callee that a `foreach` drives. */
struct iteration {
    struct placement placement;
    const struct function *callee; /* NULL through a pointer */
};

/* Generators that a `foreach` drives together, each as the source of the next. */
struct pipeline {
    const char *name; /* of the struct of their frames */
    struct symbol *frames;
    LIST(const struct function) stages;
};

/* A step of the control flow graph. It reads, then it writes. */
struct point {
    unsigned index, at;
    unsigned run_start; /* the index where the straight line that leads here begins */
    LIST(struct point) before, after;
    struct symbol *written;
    bool is_blank_declaration, is_return;
    struct suspension *suspension;
    const struct node *call; /* of a function that is tied to the native stack */
    const void *mark;
};

struct machine {
    LIST(struct suspension) states;
    LIST(struct iteration) iterations;
    LIST(struct function) primitives; /* the awaitables of its DEFERRED_WAITs */
    LIST(struct field) fields;
    struct group *layout;
    LIST(struct point) points;
    struct bundle *dispatch;
    unsigned bundle_count;
    unsigned weight;     /* the size of its body, with the callees that it inlines */
    bool waits;          /* in an awaitable written by hand, and not only through its callees */
    bool can_be_inlined; /* its body, by force */
    unsigned embedding_depth;
    unsigned earliest;           /* the first offset at which its struct could be printed */
    const struct symbol *source; /* of a stage: see lower/pipelines.c */
    bool is_flat;                /* it never adds a frame to the chain */
    bool needs_closing;          /* closing it may run code */
    long long rough_size, rough_align;
    /* Of struct f_co and its bare frame, once measured. */
    long long size, align, frame_offset, frame_size;
    long long head_size, dest_size, state_size; /* of the members that every frame may have */
};

#endif

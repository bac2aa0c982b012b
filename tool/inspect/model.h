/* What every view shows: the coroutines of a file or a program as plain data, with no tree or scope
 * left in it. All text is valid UTF-8. */
#ifndef INSPECT_MODEL_H
#define INSPECT_MODEL_H

#include "base/arena.h"

struct unit;

struct model_place {
    unsigned line, column; /* as a compiler would report them */
    unsigned row;          /* in the file as it is, from 1, whatever #line says */
};

/* One step of the answer to why a field is in the frame. */
struct model_reason {
    const char *kind, *text;
    struct model_place place;
};

struct model_field {
    unsigned index;
    const char *kind; /* header, parameter, variable, temporary or callee */
    const char *name, *type;
    const char *member;   /* as offsetof(struct f_co, ...) takes it */
    const char *variable; /* its name in the source, or NULL */
    const char *callee;   /* whose frame it is, or NULL */
    const char *purpose;
    long long offset, size;
    bool is_shared;
    LIST(struct model_reason) reasons;
};

struct model_call {
    const char *callee;
    const char *kind;   /* await, foreach, deferred or barrier */
    const char *reason; /* why its frame is allocated; NULL if it is embedded */
    struct model_place place;
    /* From whole.c. There is no target for a pointer, or for what the files do not define. */
    const struct model_caller *caller;
    LIST(const struct model_coroutine) targets;
};
typedef LIST(struct model_call) model_call_list;

struct model_state {
    unsigned id;
    const char *kind;  /* start, await, yield or yield_from */
    const char *label; /* the kind and the callee */
    const char *text;  /* the source, on one line */
    struct model_place place;
    unsigned last_row;
    struct model_call *call; /* that it awaits or delegates to, or NULL */
    model_call_list calls;   /* that one, and the others in its operand */
    bool allocates;          /* for any of them */
    LIST(struct model_field) live;
    LIST(struct model_state) next;
    bool may_finish;
};

struct model_gap {
    long long offset, size;
};

/* The transitions as they are drawn. Paths that many states share meet in a junction, and in a
 * large diagram an edge to a distant node ends in a signpost that names it. */
enum model_shape { SHAPE_STATE, SHAPE_END, SHAPE_JUNCTION, SHAPE_SIGNPOST };

struct model_node {
    unsigned index;
    enum model_shape shape;
    const char *label;
    const struct model_state *state;
    LIST(struct model_node) next;
};

struct model_line {
    const char *text;
    unsigned row;  /* of the source; 0 for generated code that belongs to the whole coroutine */
    unsigned line; /* of the source, as a compiler would report it */
    /* Of generated code. */
    const struct model_state *state; /* or NULL */
    bool is_resume;                  /* that state goes on from here */
    LIST(const struct model_field) fields;
};

/* One step of the answer to why an adopted function is async. */
struct model_cause {
    const char *name;
    const char *kind;   /* function, pointer or carrier, as the list has it */
    const char *reason; /* the words between its name and that of the next step, such as "calls" */
    const struct model_coroutine *coroutine; /* or NULL */
};

struct model_coroutine {
    const char *name, *kind;
    const char *file; /* that defines it, as a compiler would report it */
    struct model_place place;
    long long size, align;
    long long embedded_size;                 /* of the bare frame, which a caller holds */
    LIST(struct model_field) header, fields; /* each in order of offset */
    LIST(struct model_gap) padding;
    LIST(struct model_state) states;
    model_call_list calls;
    LIST(struct model_node) nodes;
    LIST(struct model_line) source, code;
    /* From whole.c. */
    const char *id; /* its name, with a file in front if another coroutine has that name too */
    LIST(const char) compiled_in;
    LIST(const struct model_call) callers;
    /* From itself to what is declared async; none unless it is adopted. */
    LIST(struct model_cause) causes;
};

/* A plain function that drives or starts coroutines. */
struct model_function {
    const char *name, *file;
    struct model_place place;
    model_call_list calls;
    const char *id;
};

/* Whichever of the two makes a call. */
struct model_caller {
    const char *id, *name, *file;
    model_call_list calls;
    struct model_coroutine *coroutine;
    struct model_function *plain;
};

struct model {
    struct arena *arena;
    const char *path; /* of the first file */
    LIST(const char) files;
    bool is_program;  /* several files or a database were asked for */
    bool is_narrowed; /* to the coroutines of one name */
    LIST(struct model_coroutine) coroutines;
    LIST(struct model_function) functions; /* the plain ones */
};

/* From a measured unit, in its arena. The calls of each function keep the order of its own. whole.c
 * adds the files and the ids. */
struct model *model_build(const struct unit *unit);

bool model_fields_overlap(const struct model_field *a, const struct model_field *b);

#endif

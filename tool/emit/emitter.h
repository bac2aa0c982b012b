/* The state of emitting one top-level declaration, and what the parts of this room offer. */
#ifndef EMIT_EMITTER_H
#define EMIT_EMITTER_H

#include "emit/writer.h"
#include "ir/entries.h"
#include "ir/machine.h"

struct emitter {
    struct unit *unit;
    struct arena *arena;
    struct writer *out;
    struct spelling spelling;
    const struct item *item;
    struct function *function; /* NULL for a variable */
    const char *co;            /* what the frame is called */

    /* What has to stand in front of the item. */
    GString *helpers;
    GHashTable *declared; /* the prototypes among the helpers */
    unsigned helper_count;

    /* names.c */
    bool is_at_file_scope;
    GHashTable *local_names, *local_tags;
    LIST(struct symbol) hoisted;
    const struct symbol *defining;

    /* directives.c */
    struct conditionals *conditionals;
};

#define PUT(text) writer_put(emitter->out, text)
#define PUTF(...) writer_format(emitter->out, __VA_ARGS__)
#define FORMAT(...) arena_format(emitter->arena, __VA_ARGS__)
#define SPELL(type, declarator) spell(&emitter->spelling, type, declarator)

/* names.c */
void names_begin(struct emitter *emitter);
const char *names_of_variable(struct emitter *emitter, const struct symbol *symbol);
void names_hoist(struct emitter *emitter, struct symbol *type);
/* Copies source text, with each name as it now is. */
void names_copy(struct emitter *emitter, unsigned begin, unsigned end);
/* Whether a declaration declares nothing but types that have moved to file scope. */
bool names_have_left(const struct emitter *emitter, const struct node *declaration);
void names_write_hoisted(struct emitter *emitter);

/* directives.c */
void directives_begin(struct emitter *emitter);
void directives_copy(struct emitter *emitter, unsigned begin, unsigned end);
/* Copies just the #define and #undef lines of text that has moved to file scope. */
void directives_leave_behind(struct emitter *emitter, unsigned begin, unsigned end);
/* After a printing of the item: true if it has to be printed again. */
bool directives_review(struct emitter *emitter);
void directives_write_lifted(struct emitter *emitter);

/* nodes.c */
void print_node(struct emitter *emitter, const struct node *node);
/* Where a comma would be taken for a separator. */
void print_operand(struct emitter *emitter, const struct node *node);
void print_statement(struct emitter *emitter, const struct node *node);
/* Part of a source node's text. `node` may be NULL for text that is not evaluated. */
void print_range(struct emitter *emitter, const struct node *node, struct range range);
const char *print_to_string(struct emitter *emitter, const struct node *node, struct range range);

/* declarations.c */
bool declaration_is_changed(const struct emitter *emitter, const struct node *declaration);
void declaration_print(struct emitter *emitter, const struct node *declaration);
void declarator_print(struct emitter *emitter, const struct node *declarator);
/* With the bounds and alignment that the source wrote. `declarator` may be NULL. */
const char *declaration_text(struct emitter *emitter, const struct node *declarator,
                             const struct symbol *symbol, const struct type *type,
                             const char *name);
/* The initialiser, if any, for a variable of ours that gets its value later. */
const char *declaration_zero(const struct type *type);
/* Statements that give an object its first value, even if assignment cannot. */
void initialization_print(struct emitter *emitter, const char *target, const struct type *type,
                          const struct node *value);
const char *initialization_text(struct emitter *emitter, const char *target,
                                const struct type *type, const char *source);
void literal_print(struct emitter *emitter, const struct node *literal);

/* calls.c */
/* Notes that the item uses it, and gives its name. */
const char *calls_entry(struct emitter *emitter, struct function *function, enum entry entry);
void calls_print_arguments(struct emitter *emitter, const struct node *call, bool follows_another);
/* What makes an unstarted coroutine of the call: f_co_make, or the pointer cast back to its type.
 */
void calls_print_maker(struct emitter *emitter, const struct node *callee,
                       struct function *function, const struct type *signature);
void calls_print_pointer(struct emitter *emitter, const struct node *function);
void calls_print_deferred(struct emitter *emitter, const struct node *deferred);

/* adapters.c: each adds helpers, and gives the name of the function to use. */
const char *adapter_for_plain_call(struct emitter *emitter, const struct node *call);
bool adapter_takes_pointer(const struct node *call);
const char *adapter_for_conversion(struct emitter *emitter, const struct type *from,
                                   const struct type *to);

/* What the descriptor of a coroutine or an adapter is made from. */
struct kind {
    const char *name; /* of its struct, and the prefix of its functions */
    const char *state, *traits, *next;
    const struct type *signature;
    const char **arguments; /* where an unstarted one keeps each, below caw_self */
};
/* descriptors.c */
void descriptor_write(struct emitter *emitter, GString *text, const struct kind *kind);
/* The start of a function that makes one on the heap, in `caw_self`. */
void descriptor_write_allocation(struct emitter *emitter, GString *text, const struct kind *kind,
                                 const char *const *arguments);

/* states.c */
void states_print_suspension(struct emitter *emitter, const struct node *node);
void states_print_dispatch(struct emitter *emitter);
const char *states_trace(struct emitter *emitter);

/* structs.c */
const char *structs_text(struct emitter *emitter);

/* entry_points.c */
const char *entry_points_text(struct emitter *emitter);
bool entry_points_are_exported(const struct function *function);
/* What stands before one that is not exported. */
const char *entry_points_linkage(enum entry entry);
/* Whether a saved variable is a parameter that never changes, which f_co_start stores once. */
bool entry_points_keep(const struct symbol *saved);
/* Whether the body takes it as a C parameter; the others are in the frame. */
bool entry_points_pass(const struct symbol *parameter);

#endif

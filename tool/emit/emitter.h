/* The state of emitting one top-level declaration, and what the parts of this room offer. */
#ifndef EMIT_EMITTER_H
#define EMIT_EMITTER_H

#include "emit/writer.h"
#include "plan/plan.h"

struct emitter {
    const struct unit *unit;
    struct arena *arena;
    struct writer *out;
    struct traces *traces;
    struct recorder *recorder; /* or NULL */
    struct spelling spelling;
    const struct item *item;
    const struct plan *plan;
    const struct function *function; /* NULL for a variable */
    bool is_at_file_scope;
    const struct symbol *defining; /* the hoisted type whose definition is being printed */
};

#define PUT(text) writer_put(emitter->out, text)
#define PUTF(...) writer_format(emitter->out, __VA_ARGS__)
#define FORMAT(...) arena_format(emitter->arena, __VA_ARGS__)
/* For text that names a field, or a part of the header: see emit/recorder.h. */
#define NOTE_FIELD(field) recorder_note(emitter->recorder, field, (field)->name)
#define NOTE_HEADER(name) recorder_note(emitter->recorder, NULL, name)
#define SPELL(type, declarator) spell(&emitter->spelling, type, declarator)

/* names.c */
/* For `spelling`, whose context is the emitter. */
const char *names_of_type(void *emitter, const struct type *type);
const char *names_of_variable(struct emitter *emitter, const struct symbol *symbol);
/* Copies source text, with each name as it now is. */
void names_copy(struct emitter *emitter, unsigned begin, unsigned end);
/* The aliases, and the definitions of the hoisted types. */
void names_write_types(struct emitter *emitter);

/* directives.c */
void directives_copy(struct emitter *emitter, unsigned begin, unsigned end);
/* Copies just the #define and #undef lines of text that has moved to file scope. */
void directives_leave_behind(struct emitter *emitter, unsigned begin, unsigned end);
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
/* Of the entry points that the item uses before they are defined. */
void calls_write_prototypes(struct emitter *emitter, GString *text);
void calls_print_arguments(struct emitter *emitter, const struct node *call, bool follows_another);
/* What makes an unstarted coroutine of the call: f_co_make, or the pointer cast back to its type.
 */
void calls_print_maker(struct emitter *emitter, const struct node *callee,
                       const struct function *function, const struct type *signature);
/* The start of the cast that gives a pointer that type. The pointer and "))" have to follow. */
const char *calls_maker_cast(struct emitter *emitter, const struct type *signature);
void calls_print_pointer(struct emitter *emitter, const struct node *name);
void calls_print_barrier(struct emitter *emitter, const struct node *call);
void calls_print_deferred(struct emitter *emitter, const struct node *deferred);

/* checks.c */
void checks_print_expectation(struct emitter *emitter, const struct node *node);
/* For one that is written again from its type. */
void checks_print_declarator(struct emitter *emitter, const struct node *declarator);
/* Nothing, or an expression and a comma. */
const char *checks_literal_size(struct emitter *emitter, const struct node *literal,
                                const char *slot);
void checks_write_prototype(struct emitter *emitter, GString *text,
                            const struct function *function);
/* For the top of the file, and for the place in front of the item with that index. */
void checks_write_flags(struct writer *out);
bool checks_precede(const struct unit *unit, unsigned item);
void checks_write_macros(struct writer *out, unsigned item);

/* adapters.c */
void adapters_write(struct emitter *emitter, GString *text);
bool adapter_takes_pointer(const struct node *call);
/* barriers.c */
void barrier_write(struct emitter *emitter, GString *text, const char *name,
                   const struct node *call);

/* What the descriptor of a coroutine or an adapter is made from. */
struct kind {
    const char *name; /* of its struct, and the prefix of its functions */
    const char *state, *traits, *next;
    const struct type *signature;
    const char **arguments; /* where an unstarted one keeps each, below caw_self */
    bool has_dest;          /* of an adapter */
    unsigned trace;
};
/* descriptors.c */
void descriptor_write(struct emitter *emitter, GString *text, const struct kind *kind);
/* Statements that free the arguments which caw_owned marks. `holder` stands before each. */
const char *descriptor_discards(struct emitter *emitter, const struct type *signature,
                                const char *holder, const char *const *arguments);

/* For a coroutine around one call of a plain function or an awaitable written by hand: its kind,
 * its struct with more `members`, and the start of a function that makes one on the heap or places
 * one, in `caw_self`, and keeps the arguments. */
struct kind descriptor_of_call(struct emitter *emitter, const char *name,
                               const struct type *signature, bool has_dest);
void descriptor_write_struct(struct emitter *emitter, GString *text, const struct kind *kind,
                             const char *members);
void descriptor_write_make(struct emitter *emitter, GString *text, const struct kind *kind,
                           const char *maker);
void descriptor_write_place(struct emitter *emitter, GString *text, const struct kind *kind);

/* primitives.c. The structs go in front of the frame that holds them. */
void primitives_write_structs(struct emitter *emitter);
void primitives_write(struct emitter *emitter, GString *text);

/* conversions.c */
/* What an async pointer to the function holds. */
const char *conversions_name(struct emitter *emitter, const struct function *function,
                             bool drops_result);
void conversions_write(struct emitter *emitter, GString *text);

/* states.c */
void states_print_suspension(struct emitter *emitter, const struct node *node);
const char *states_slot(struct emitter *emitter, const struct field *field);

/* dispatch.c */
void dispatch_print(struct emitter *emitter);

/* bundles.c. Each text is statements. */
const char *bundles_copying(struct emitter *emitter, symbol_list variables, bool saves);
/* What follows the saves of a state or a bundle that lies in `bundle`. */
const char *bundles_leaving(struct emitter *emitter, const struct bundle *bundle);
/* What follows the loads of `bundle`. */
const char *bundles_branching(struct emitter *emitter, const struct bundle *bundle);
/* Those that stand at this state. */
void bundles_print(struct emitter *emitter, const struct suspension *host);

/* traces.c */
struct traces *traces_new(const struct unit *unit);
const char *traces_table(const struct traces *traces);
unsigned traces_of_coroutine(struct traces *traces, const struct function *function);
/* For a coroutine around one call, which a backtrace shows with this name and place. */
unsigned traces_of_call(struct traces *traces, const char *name, unsigned at);
/* Follows each coroutine. */
void traces_note_definition(struct emitter *emitter);
void traces_write(struct traces *traces, struct writer *out);

/* structs.c */
void structs_write(struct emitter *emitter);
/* The types that are defined in the head of a coroutine, which is not printed. */
void structs_write_returned(struct emitter *emitter);

/* members.c */
/* As writer_generated, for text that names members of our structs. */
void members_write(struct emitter *emitter, unsigned at, const char *text);

/* entry_points.c */
const char *entry_points_text(struct emitter *emitter);
/* For a caller that is printed first: those that work on a frame which it holds. */
const char *entry_points_prototypes(struct emitter *emitter);
/* What stands before one that is not exported. */
const char *entry_points_linkage(enum entry entry);
const char *entry_points_attributes(struct emitter *emitter, const struct function *function,
                                    bool is_exported);
const char *entry_points_body_linkage(const struct function *function);
/* Whether each step passes it from the frame, so that the body neither saves nor loads it. */
bool entry_points_reload(const struct plan *plan, const struct symbol *variable);
/* Whether the body takes it as a C parameter; the others are in the frame. */
bool entry_points_pass(const struct symbol *parameter);

#endif

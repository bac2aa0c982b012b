/* The state of lowering one function, and what its parts offer each other. */
#ifndef LOWER_LOWERING_H
#define LOWER_LOWERING_H

#include "ir/machine.h"
#include "ir/operands.h"

/* Threads cannot share the function's variable that says which exit is under way. */
struct region_exits {
    bool is_inside;               /* an OpenMP construct */
    struct route_variable *route; /* of the outermost `foreach` in it */
};

struct lowering {
    struct unit *unit;
    struct arena *arena;
    struct function *function;
    struct machine *machine; /* NULL in a plain function */
    unsigned names;          /* temporaries and labels made so far */

    const struct node *catch; /* the innermost caw_catch; `caught` gets its code */
    struct symbol *caught;
    struct cleanup *newest; /* what falling off the end of the current block has to run */
    LIST(struct deferral) deferrals;
    LIST(struct route_variable) routes; /* by level: which exit is under way */
    GHashTable *route_numbers;
    struct symbol *returned, *unwinding;
    struct region_exits region;
};

/* build.c. A new node takes its place in the source, and its scope, from `at`. */
struct node *build(struct lowering *lowering, enum node_kind kind, const struct node *at,
                   ...) G_GNUC_NULL_TERMINATED;
struct node *build_text(struct lowering *lowering, const struct node *at, const char *text,
                        ...) G_GNUC_NULL_TERMINATED;
struct node *build_list(struct lowering *lowering, enum node_kind kind, const struct node *at,
                        node_list kids);
struct node *build_variable(struct lowering *lowering, const struct node *at,
                            struct symbol *symbol);
/* What stands for `value` once a temporary has kept it. */
struct node *build_value(struct lowering *lowering, const struct node *value, struct symbol *kept);
struct node *build_address(struct lowering *lowering, const struct node *at, struct symbol *symbol);
struct node *build_store(struct lowering *lowering, struct symbol *symbol, struct node *value);
struct node *build_statement(struct lowering *lowering, struct node *expression);
struct node *build_goto(struct lowering *lowering, const struct node *at, struct label *label);
struct node *build_label(struct lowering *lowering, const struct node *at, struct label *label);
/* for (;;) { body } */
struct node *build_loop(struct lowering *lowering, const struct node *at, node_list body);
/* if (!(condition)) break; */
struct node *build_test(struct lowering *lowering, struct node *condition, struct loop *loop);
/* Gives a caw_coro *. `frame` is NULL for a form that takes none. */
struct node *build_deferred(struct lowering *lowering, enum deferred_form form,
                            struct symbol *frame, struct node *call);
struct label *build_new_label(struct lowering *lowering, const char *purpose);
struct symbol *build_symbol(struct lowering *lowering, const struct node *at, const char *purpose,
                            const struct type *type);
/* Declares a new symbol at the end of `out`. `value` may be NULL. */
struct symbol *build_temporary(struct lowering *lowering, const struct node *at,
                               const char *purpose, const struct type *type, struct node *value,
                               node_list *out);
/* `node` keeps its range, so that the text there is replaced. */
void build_replace(struct node *node, const struct node *with);
/* Replaces an expression with the variable that holds its value, which is NULL for void. */
void build_result(struct lowering *lowering, struct node *node, struct symbol *value);
#define ADD(out, node) list_add(lowering->arena, out, node)

/* order.c. Each adds to `out` the statements that must run first. */
void order_value(struct lowering *lowering, struct node *expression, node_list *out);
/* For an expression whose value is not used; it is all moved to `out`. */
void order_effect(struct lowering *lowering, struct node *expression, node_list *out);

/* expectations.c */
/* The type of a value before any arithmetic conversion, which the final compiler then makes. */
const struct type *expectations_own_type(struct lowering *lowering, const struct node *value);
void expectations_add(struct lowering *lowering, const struct type *type, struct node *value,
                      node_list *out);
/* That arms of these types give the conditional its type. */
void expectations_add_common(struct lowering *lowering, const struct node *conditional,
                             const struct type *a, const struct type *b, node_list *out);

/* spill.c */
void spill_operand(struct lowering *lowering, const struct operand *operand, node_list *out);

/* suspend.c. Each gives the variable that holds the word's value, or NULL. */
struct symbol *suspend_call(struct lowering *lowering, const struct node *word, struct node *call,
                            node_list *out);
struct symbol *suspend_yield(struct lowering *lowering, const struct node *word, node_list *out);
/* A `yield_from` of a handle, which has no value. */
void suspend_relay(struct lowering *lowering, const struct node *word, node_list *out);
/* Awaits one of the core's calls on a handle. */
struct symbol *suspend_core(struct lowering *lowering, const struct node *at, const char *name,
                            node_list arguments, node_list *out);

/* embeddings.c: does nothing unless `call` is of a combinator. Its operands have been through
 * order_value. */
void embeddings_lower(struct lowering *lowering, const struct node *at, const struct node *call,
                      node_list *out);

/* loans.c. The operands of each call have been through order_value. */
typedef LIST(struct loan) loan_list;
struct made {
    struct node *value;  /* makes the frame, and gives its handle if it has one */
    struct symbol *flat; /* the frame, if it has no header */
    bool needs_closing;
};
/* Gives the N_DEFERRED_CALL `call`, and what is lent to it, frames that last as long as the scope
 * of `at`.
 */
struct made loans_make(struct lowering *lowering, const struct node *at, struct node *call,
                       bool may_be_flat, node_list *out);
/* Records how the frame of `call` is held, for the reports, and gives that. */
struct placement loans_note_iteration(struct lowering *lowering, const struct node *call);
/* Makes the generators that are lent to `call`, and gives those that have to be closed. */
loan_list loans_begin(struct lowering *lowering, const struct node *at, const struct node *call,
                      node_list *out);
void loans_end(struct lowering *lowering, const struct node *at, loan_list loans, node_list *out);
/* Does all that a plain or a deferred call needs, and nothing for any other node. */
void loans_lower(struct lowering *lowering, struct node *node, node_list *out);

/* pipelines.c */
/* Sets the `source` of a generator that can be a stage. It reads the body before that is lowered.
 */
void pipelines_find_source(struct lowering *lowering);
/* The parameter that a loop's source is, if that always has the same value and meaning; or NULL. */
struct symbol *pipelines_steady_handle(const struct node *source);
/* Makes the frames for a `foreach` over a call, or gives NULL if that is no pipeline. */
const struct pipeline *pipelines_make(struct lowering *lowering, const struct node *loop,
                                      node_list *out);

/* statements.c */
void statements_lower(struct lowering *lowering, struct node *statement);
/* For the body of an `if` or a loop, which must stay one statement. */
void statements_lower_body(struct lowering *lowering, struct node *body);
void statements_lower_declarator(struct lowering *lowering, struct node *declarator,
                                 node_list *out);

/* foreach.c */
void foreach_lower(struct lowering *lowering, struct node *node);

/* regions.c: for an N_ATTRIBUTED with a pragma. */
void regions_lower(struct lowering *lowering, struct node *node);

/* cleanups.c */
/* Adds what follows the declaration of a cleanup variable that lives in the frame. */
void cleanups_lower(struct lowering *lowering, const struct node *declarator, node_list *out);
/* Declares a guard that calls `closer`. NULL if the loop cannot have one. */
const struct guard *cleanups_guard_loop(struct lowering *lowering, const struct node *loop,
                                        const char *closer, node_list *out);
struct node *cleanups_arm(struct lowering *lowering, const struct guard *guard,
                          struct node *argument);
struct node *cleanups_disarm(struct lowering *lowering, const struct guard *guard,
                             const struct node *at);

/* exits.c */
/* In an OpenMP construct, declares a route variable for the block that `out` starts. */
void exits_begin_private(struct lowering *lowering, const struct node *at, node_list *out);
/* `body` has been lowered. Gives the statement that holds it. */
struct node *exits_defer(struct lowering *lowering, struct cleanup *cleanup, struct node *body);
/* Adds `body`, which no cancellation may cut short. */
void exits_shield(struct lowering *lowering, struct node *body, node_list *out);
bool exits_are_pending(const struct cleanup *from, const struct cleanup *to);
/* Runs the cleanups from `from` out to `to`, and then `action`. Exits with the same action have the
 * same `route`. */
void exits_leave(struct lowering *lowering, const struct node *at, struct cleanup *from,
                 const struct cleanup *to, const void *route, struct node *action, node_list *out);
/* `value` is NULL for none, or has been through order_value. */
void exits_return(struct lowering *lowering, const struct node *at, struct node *value,
                  node_list *out);
/* What reaching the closing brace of the function does. */
void exits_end_function(struct lowering *lowering, const struct node *at, node_list *out);
/* Passes on the throw or close that a generator has been resumed with. */
void exits_unwind(struct lowering *lowering, const struct node *at, node_list *out);
/* Has the end of a lowered block run the cleanups that were added since `outer`. */
void exits_end_block(struct lowering *lowering, struct node *block, struct cleanup *outer);
/* Where the code for the end of a block goes. */
unsigned exits_closing_brace(const struct lowering *lowering, const struct node *block);
bool exits_falls_through(const struct node *statement);
void exits_finish(struct lowering *lowering);

#endif

/* The plan of an item: everything that printing it depends on, settled before anything is printed.
 *
 * A local type that the frame or a helper needs is hoisted: its definition moves to file scope
 * under a new name. A file-scope type whose name a local hides gets an alias. The plan also says
 * which nodes are not printed as their text, what has to be declared in front, and which entry
 * points a coroutine gets. What cannot be printed is refused here, so emission has no errors to
 * give. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "ir/entries.h"
#include "ir/machine.h"
#include "ir/schedule.h"

struct alias {
    const char *name, *meaning;
    LIST(const char) macros; /* those that hide a name in the meaning */
};

struct entry_use {
    const struct function *function;
    enum entry entry;
    const struct function *prototype; /* how to declare it first; NULL if it is declared */
};

/* A preprocessor directive inside the item. */
struct directive_step {
    const struct directive *directive;
    bool guards_branch; /* an #error follows it */
    bool adds_else;     /* an #else with an #error precedes it */
};

typedef LIST(const struct function) function_list;

/* The function that the compiler makes of a coroutine's body. */
struct holder {
    bool is_code;           /* f_co_code, and not the body itself */
    bool stays_out_of_line; /* the compiler is told not to inline it */
    bool may_vanish;        /* it is likely to be inlined wherever it is called */
    bool step_has_copy;     /* f_co_step does not call it, and has the body inlined too */
};

struct plan {
    const struct source *source;
    const struct function *function; /* NULL for a variable */
    const char *co;                  /* what the frame is called */

    LIST(struct symbol) hoisted;
    GHashTable *hoisted_names; /* by symbol */
    LIST(struct alias) aliases;
    GHashTable *alias_names; /* by the name in the source */

    LIST(const struct function) held; /* the file's coroutines whose structs it needs in front */
    unsigned frame_at;                /* the offset at which a coroutine's own are printed */

    LIST(struct entry_use) entry_uses;
    function_list converted;         /* to async pointers, for the first time in the file */
    function_list silenced;          /* likewise, to ones that return nothing */
    LIST(const struct node) adapted; /* the N_DEFERRED_CALLs that need a helper, and the barriers */
    GHashTable *adapter_names;       /* by node */
    unsigned entries;                /* of a coroutine: a bit for each that it gets */
    struct holder holder;
    const char *fingerprint; /* changes with the frame, so that a stale header fails to link */

    LIST(struct directive_step) directives;
    bool lifts_conditionals; /* they stand in front of the item, and only taken branches in it */
};

/* Gives the item its plan. Needs it to have been lowered and, for a coroutine, laid out. */
void plan_item(struct unit *unit, struct item *item);
/* Once every item has been planned, gives each coroutine the entry points that the file uses, its
 * fingerprint, and the place of its structs. */
void plan_unit(struct unit *unit, item_list schedule);
bool plan_frame_is_early(const struct plan *plan);
bool plan_has_entry(const struct plan *plan, enum entry entry);

/* The new name of a local typedef or tag, or NULL. */
const char *plan_hoisted_name(const struct plan *plan, const struct symbol *type);
/* Whether a mention in the body gets other text. */
bool plan_renames(const struct plan *plan, const struct mention *mention);
/* Whether a deferred call of a coroutine stores its result through a helper. */
bool plan_converts_result(const struct node *deferred_call);
bool plan_dest_is_packed(const struct node *deferred_call);

enum declaration_form {
    DECLARATION_AS_WRITTEN,
    DECLARATION_HOISTED, /* it declares nothing but types that have moved to file scope */
    DECLARATION_STATIC,  /* of a constexpr, whose initialisation a resume would jump past */
    DECLARATION_SPLIT    /* each declarator is printed by itself */
};
enum declaration_form plan_declaration_form(const struct plan *plan, const struct node *node);
/* Whether a variable's declaration is written again without its qualifiers. */
bool plan_redeclares(const struct symbol *variable);

/* Whether it is printed by its kind, and not as its text. */
bool plan_replaces(const struct node *node);
/* The outermost replaced nodes in a range of the text of `node`, in order; for the caller to free.
 * `node` is NULL for text that is printed out of its place. */
GPtrArray *plan_holes(const struct plan *plan, const struct node *node, struct range range);

#endif

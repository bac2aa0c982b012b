/* The state of planning one item, and what the parts of this room offer each other. */
#ifndef PLAN_PLANNER_H
#define PLAN_PLANNER_H

#include "plan/plan.h"

struct planner {
    struct unit *unit;
    struct arena *arena;
    const struct item *item;
    const struct function *function;
    struct plan *plan;

    GHashTable *local_names, *local_tags; /* names.c */
    LIST(struct range) moved_texts;       /* names.c: what is printed at file scope */
    GHashTable *entry_names;              /* calls.c: those that have been noted */

    /* directives.c */
    unsigned next_directive; /* the one that should be copied next */
    bool has_definitions;
    const struct directive *misplaced; /* a #define that text was moved across */
};

/* walk.c: goes through what will be printed, in the order of printing. Either may be NULL. */
struct visitor {
    void (*replaced)(struct planner *planner, const struct node *node);
    void (*copied)(struct planner *planner, struct range text);
};
void walk_item(struct planner *planner, const struct visitor *visitor);

/* names.c */
void names_choose_frame_name(struct planner *planner);
/* Each says that something will be written, and hoists or aliases what that needs. */
void names_need_type(struct planner *planner, const struct type *type);
void names_need_signature(struct planner *planner, const struct type *type,
                          const struct coro_kind *coro_kind);
void names_need_at_file_scope(struct planner *planner, struct range text);
void names_hoist_type(struct planner *planner, struct symbol *type);
/* Hoists what the hoisted definitions need in their turn. */
void names_finish(struct planner *planner);
/* For text of the body. */
void names_check_text(struct planner *planner, struct range text);

/* calls.c: the entry points and helpers that a replaced node needs. */
void calls_plan(struct planner *planner, const struct node *node);

/* Gives each coroutine those that the file uses. */
void calls_give_entries(struct unit *unit);

/* holders.c: for a coroutine that has been given its entry points. */
void holders_choose(struct plan *plan);

/* early.c */
/* The first offset at which the coroutine's structs would mean what they do in front of it. */
unsigned early_limit(const struct planner *planner);
void early_place_frames(struct unit *unit, item_list schedule);

/* directives.c */
void directives_plan_guards(struct planner *planner);
void directives_note_copy(struct planner *planner, struct range text);
/* For text that has moved to file scope, and leaves its #define and #undef lines behind. */
void directives_note_hoisted(struct planner *planner, struct range text);
void directives_finish(struct planner *planner);

/* fingerprint.c */
const char *fingerprint_of(const struct unit *unit, const struct function *function);
/* Adds to each the frames that the file's own types may hold. */
void fingerprints_finish(const struct unit *unit);

#endif

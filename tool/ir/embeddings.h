/* An awaited combinator, such as caw_all or caw_on, ends only once its calls have, so their frames
 * can be part of the caller's. */
#ifndef IR_EMBEDDINGS_H
#define IR_EMBEDDINGS_H

#include "ir/machine.h"

/* Sets `is_awaited` on each N_DEFERRED in the item that holds such calls. */
void embeddings_mark(const struct item *item);
bool node_is_embedding(const struct node *node);

/* For one of those calls. LINK_WAIT is a coroutine of ours around an awaitable written by hand. */
struct placement placement_for_embedding(const struct unit *unit, const struct function *caller,
                                         const struct node *calls,
                                         const struct node *deferred_call);

/* Whether it is of an awaitable that is declared CAW_SELECTABLE above the caller. */
bool call_is_selectable(const struct unit *unit, const struct function *caller,
                        const struct node *deferred_call);

/* The name of that coroutine's struct, and the prefix of its functions. */
const char *embedding_name(struct arena *arena, const struct function *caller,
                           const struct function *wait);

#endif

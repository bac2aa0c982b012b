/* What the files that fill in the model share. */
#ifndef INSPECT_BUILDER_H
#define INSPECT_BUILDER_H

#include "inspect/model.h"
#include "ir/listing.h"

struct builder {
    struct arena *arena;
    const struct unit *unit;
    const struct function *function;
    struct model_coroutine *coroutine;
    GHashTable *fields; /* the model's, by those of the machine */
};

/* listing.c */
struct model_place listing_place(const struct unit *unit, unsigned offset);
/* As UTF-8, reading any byte that is not as Latin-1, and with control characters made harmless. */
char *listing_text(struct arena *arena, const char *text, size_t length);
/* Sets the state's text and last row from the source between two offsets. */
void listing_quote(const struct unit *unit, struct model_state *state, struct range range);
void listing_add_source(const struct builder *builder);
void listing_add_code(const struct builder *builder, const listed_line_list *lines);

/* fields.c: the header, the fields, the padding, and what is live in each state. */
void fields_add(const struct builder *builder);

/* transitions.c: the successors of each state, and the nodes of the diagram. */
void transitions_add(const struct builder *builder);

#endif

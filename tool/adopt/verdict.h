/* What a solved graph means: the entries of the list, the errors, and the chain behind a mark. */
#ifndef ADOPT_VERDICT_H
#define ADOPT_VERDICT_H

#include "adopt/graph.h"
#include "adopt/list.h"

/* The kind of entry that the slot calls for, or NULL. */
const char *verdict_kind(const struct slot *slot);
/* Enters the functions, pointers and barriers. */
void verdict_fill(const struct graph *graph, struct adoption_list *list);
/* Reads an entry's reason back: gives the entry that it names, or NULL. `*length` is that of the
 * words before the name, or of the whole reason if it leads to no entry. */
const struct list_entry *verdict_listed_origin(const struct adoption_list *list,
                                               const struct list_entry *entry, size_t *length);

/* These append lines for the user, and count what they have found. */
unsigned verdict_errors(const struct graph *graph, GString *text);
unsigned verdict_barriers(const struct graph *graph, GString *text);
/* For each slot that `name` names, with or without its file. */
unsigned verdict_why(const struct graph *graph, const char *name, GString *text);
/* An error for each of the first slots that one file makes async, and that the list does not have.
 */
unsigned verdict_staleness(const struct graph *graph, const struct adoption_list *list,
                           GString *text);

bool verdict_is_named(const struct slot *slot, const char *name);

#endif

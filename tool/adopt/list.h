/* The list of an adoption: a version line, and then sorted lines of a kind, a name and a reason.
 * docs/adopting.md describes it for users. */
#ifndef ADOPT_LIST_H
#define ADOPT_LIST_H

#include "base/arena.h"

struct list_entry {
    const char *kind, *name, *reason;
};

struct adoption_list {
    struct arena *arena;
    const char *path;
    const char *directory; /* that the names of files start from */
    LIST(struct list_entry) entries;
    GHashTable *index;
};

/* An empty one, which is to be stored at `path`. */
struct adoption_list *list_new(struct arena *arena, const char *path);
/* NULL, with the reason in `*problem`, if the file is no list that this version can read. */
struct adoption_list *list_read(struct arena *arena, const char *path, const char **problem);
GString *list_text(const struct adoption_list *list);

/* Of two entries with one kind and name, the first stays. */
void list_enter(struct adoption_list *list, const char *kind, const char *name, const char *reason);
const struct list_entry *list_find(const struct adoption_list *list, const char *kind,
                                   const char *name);

bool list_has_file(const struct adoption_list *list, const char *name);
/* What the list calls the file at `path`. */
const char *list_name_of_file(const struct adoption_list *list, const char *path);

/* Each object defines one symbol and needs the next file's, all round the program. So a link fails
 * if one was built without the list, or with another. */
struct seal {
    const char *defined, *needed;
};
struct seal list_seal(const struct adoption_list *list, const char *file);

#endif

/* The files of a whole program, each with the flags that it is compiled with. */
#ifndef RUNNER_PROGRAM_H
#define RUNNER_PROGRAM_H

#include "runner/request.h"

struct program_file {
    const char *name;      /* as the list has it */
    const char *directory; /* to read it in, or NULL for the current one */
    const char **argv;     /* its path and its flags */
    bool is_adopted;       /* as its entry in a database says */
};

struct program {
    struct adoption_list *list;
    LIST(struct program_file) files; /* sorted by name */
    GHashTable *inputs;     /* or NULL; gets the whole path of each file that is read, to free */
    LIST(const char) named; /* the whole paths of the database, and of every file in it */
    struct patch *patch;    /* for a survey to fill in, or NULL */
};

/* Takes the C files among the options. With a compilation database, those and objects choose among
 * its entries, and the other options follow each entry's own. False after an error. */
bool program_find(struct program *program, const struct options *options, const char *database);

/* False, with a message, if writing to `path` would destroy one of those that are named. */
bool program_may_write(const struct program *program, const char *path);

/* Enters `directory`, unless it is NULL, and there gives `visit` what request_read makes of the
 * arguments. Both return an exit status. */
int program_visit(const char *directory, const char *const *argv, const enum role *refused,
                  int (*visit)(void *context, struct request *), void *context);

/* Runs the passes on one file, and gives `use` the result unless there was an error. `survey` may
 * be NULL, for a translation by the list. Returns an exit status. */
int program_read(const struct program *program, const struct program_file *file,
                 struct graph *survey,
                 void (*use)(void *context, const struct program_file *, struct pipeline_result *),
                 void *context);

#endif

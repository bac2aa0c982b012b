/* What every command that runs the passes makes of its command line. */
#ifndef RUNNER_REQUEST_H
#define RUNNER_REQUEST_H

#include "adopt/adoption.h"
#include "host/options.h"
#include "runner/pipeline.h"

struct request {
    struct options options;
    struct pipeline_options pipeline;
    /* What `pipeline` points into. */
    GPtrArray *flags, *warnings;
    GString *identity;
    struct adoption adoption;
    struct arena *arena;
};

/* Returns an exit status, having reported what is wrong. `refused` are the roles that the command
 * has no use for, ending in ROLE_INPUT. Clear the request in either case. */
int request_read(struct request *request, const char *const *argv, const enum role *refused);
void request_clear(struct request *request);

/* NULL, with a message, if there is no list of an adoption at `path`. */
struct adoption_list *request_read_list(struct arena *arena, const char *path);

/* False, with a message, if writing to `path`, which may be NULL, would destroy that input. */
bool request_may_write(const char *path, const char *input);
/* The same for each header, and the list, that a run has read. */
bool request_spares_includes(const char *path, const struct pipeline_result *result);

#endif

/* The list of passes, from one C file to the text of its translation. */
#ifndef RUNNER_PIPELINE_H
#define RUNNER_PIPELINE_H

#include <glib.h>
#include <stdbool.h>

struct adoption;
struct arena;
struct unit;

struct pipeline_options {
    const char *path;
    /* Flags for clang's parser, NULL-terminated. They include our include directory and
     * -resource-dir, and no flag that only another compiler knows. */
    const char *const *flags;
    const char *clang;    /* the executable of the same version as libclang */
    const char *identity; /* of the compiler, as host/target.h gives it */
    /* Each -W flag that was given, in order and NULL-terminated; unknown ones are ignored. */
    const char *const *warnings;
    bool openmp, openmp_simd, openacc; /* whether the compiler will obey those pragmas */
    const char *dump_after;            /* the name of a pass whose result goes to stderr, or NULL */
    const struct adoption *adoption;   /* or NULL; after a survey there is no code */
    bool no_heap;
    bool no_line;
    bool omits_system_headers; /* from the result's `includes` */
    bool wants_header;
    bool wants_sizes; /* measure every frame as the target lays it out */
};

struct pipeline_result {
    GString *code;
    GString *header;     /* NULL unless it was wanted */
    GPtrArray *includes; /* the path of each file that the source includes, once */
    bool uses_cawait;    /* false if none of them is ours */
    struct unit *unit;   /* what the passes found out, for inspection */
    struct arena *arena; /* holds the unit */
};

/* In order, and then NULL. */
const char *pipeline_pass_name(size_t index);

/* Reports on stderr, and returns false after any error. Free the result in either case. */
bool pipeline_run(const struct pipeline_options *options, struct pipeline_result *result);
void pipeline_result_free(struct pipeline_result *result);

#endif

/* One command of `cawait cc`, and the runs of the compiler that carry it out. */
#ifndef WRAPPER_JOB_H
#define WRAPPER_JOB_H

#include "wrapper/input.h"

struct job {
    GPtrArray *compiler;
    struct options options;
    struct input *inputs; /* one for each argument; only those of inputs are filled in */
    bool links;
    GString *database; /* what the steps so far wrote for -MJ */
};

#define each_input(it, job)                                                                        \
    for (struct input *it = (job)->inputs; it < (job)->inputs + (job)->options.count; it++)        \
        if (it->argument)

/* One run of the compiler. */
struct step {
    const struct input *only; /* NULL for every input */
    const char *object;       /* set to compile `only` ahead of the link */
    const char *rule;         /* where the dependencies go until their names are mended */
    const char *preprocessed; /* the same for the output of -E */
};

static inline bool step_covers(const struct step *step, const struct input *input) {
    return step->only ? input == step->only : !input->object;
}

#endif

/* Builds the command for one run of the compiler, and runs it. */
#ifndef WRAPPER_STEP_H
#define WRAPPER_STEP_H

#include "wrapper/job.h"

/* Returns an exit status. */
int step_run(const struct job *job, struct step step);

/* What even a command that translates nothing may need. False after an error. */
bool step_add_headers_and_runtime(const struct job *job, const struct step *step,
                                  GPtrArray *command);

/* NULL if the step compiles no translation. */
const struct input *step_first_translated(const struct job *job, const struct step *step);

/* Whether the translation needs flags that the job's other sources must not get. */
bool step_must_be_alone(const struct job *job, const struct input *input);

#endif

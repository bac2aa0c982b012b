/* `cawait inspect`: shows the state machines of a file or of a whole program. */
#ifndef RUNNER_INSPECT_H
#define RUNNER_INSPECT_H

/* Returns the exit status. */
int inspect_command(const char *const *argv);

#endif

/* `cawait inspect`: shows the state machines of one file. */
#ifndef RUNNER_INSPECT_H
#define RUNNER_INSPECT_H

/* Returns the exit status. */
int inspect_command(const char *const *argv);

#endif

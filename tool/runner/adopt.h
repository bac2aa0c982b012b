#ifndef RUNNER_ADOPT_H
#define RUNNER_ADOPT_H

/* `cawait adopt`. Returns an exit status. */
int adopt_command(const char *const *argv);

#endif

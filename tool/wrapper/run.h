/* `cawait run`: builds one file and becomes the program. */
#ifndef WRAPPER_RUN_H
#define WRAPPER_RUN_H

/* Returns only if the program could not be built or started. */
int run_command(const char *const *argv);

#endif

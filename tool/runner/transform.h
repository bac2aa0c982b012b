/* `cawait in.c -o out.c`. */
#ifndef RUNNER_TRANSFORM_H
#define RUNNER_TRANSFORM_H

int transform_command(const char *const *argv);

#endif

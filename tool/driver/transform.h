/* `cawait in.c -o out.c`. */
#ifndef DRIVER_TRANSFORM_H
#define DRIVER_TRANSFORM_H

int transform_command(const char *const *argv);

#endif

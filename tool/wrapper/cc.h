/* `cawait cc`: a C compiler's command line, with the transform slipped in. */
#ifndef WRAPPER_CC_H
#define WRAPPER_CC_H

/* Returns the exit status, unless this process becomes the compiler. */
int cc_command(const char *const *argv);

/* The same, but it always returns. */
int cc_build(const char *const *argv);

#endif

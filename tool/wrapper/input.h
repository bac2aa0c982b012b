/* One input of `cawait cc`, and the translation that stands in for it. */
#ifndef WRAPPER_INPUT_H
#define WRAPPER_INPUT_H

#include "host/options.h"

struct input {
    const struct argument *argument;
    const char *directory;   /* as the path spells it: "" or ending in a slash */
    const char *copy;        /* of standard input, which can be read only once */
    unsigned uses;           /* see includes.h */
    bool needs_headers;      /* it names one of ours, if only under a false condition */
    const char *translation; /* a temporary file of the same name, or NULL */
    const char *object;      /* a temporary object, if it was compiled ahead of the link */
};

/* Finds out what the input includes. False after an error. */
bool input_examine(struct input *input, const struct options *options, const GPtrArray *compiler);

/* Sets the translation, if the input needs one, and returns an exit status. */
int input_translate(struct input *input, const struct options *options, const GPtrArray *compiler);

/* Flags that make the compiler treat the translation as if it were where the input is. */
void input_add_disguise(const struct input *input, const struct options *options,
                        GPtrArray *command);

#endif

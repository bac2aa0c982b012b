/* One input of `cawait cc`, and the translation that stands in for it. */
#ifndef WRAPPER_INPUT_H
#define WRAPPER_INPUT_H

#include "host/options.h"

/* An old gcc is one before 8, such as Debian's for the AVR. */
enum family { FAMILY_OTHER, FAMILY_GCC, FAMILY_OLD_GCC, FAMILY_CLANG, FAMILY_TCC };

/* See disguise.c. */
enum disguise {
    DISGUISE_PREFIX_MAP, /* -ffile-prefix-map puts the source's directory for the translation's */
    DISGUISE_PREAMBLE,   /* also, gcc reads the source's name from the first line */
    DISGUISE_REMAP       /* clang is given the source's path, and told to read the translation */
};

struct input {
    const struct argument *argument;
    const char *directory;   /* as the path spells it: "" or ending in a slash */
    const char *copy;        /* of standard input, which can be read only once */
    unsigned uses;           /* see includes.h */
    bool needs_headers;      /* it names one of ours, if only under a false condition */
    const char *translation; /* a temporary file of the same name, or NULL */
    GPtrArray *includes;     /* the files that were read to make the translation */
    bool holds_forced;       /* the translation has the text of what -include names */
    enum family family;      /* of the compiler, if it was asked about this input */
    enum disguise disguise;
    const char *object; /* a temporary object, if it was compiled ahead of the link */
};

/* Finds out what the input includes. False after an error. */
bool input_examine(struct input *input, const struct options *options, const GPtrArray *compiler);

/* Sets the translation, if the input needs one, and returns an exit status. */
int input_translate(struct input *input, const struct options *options, const GPtrArray *compiler);

#endif

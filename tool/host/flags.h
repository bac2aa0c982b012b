/* Sorts a compiler's flags by who has to see them. */
#ifndef HOST_FLAGS_H
#define HOST_FLAGS_H

#include "host/options.h"

struct flags {
    GPtrArray *for_compiler; /* may change its predefined macros or its header directories */
    GPtrArray *doubtful;     /* likewise, but may be incomplete, or keep it from answering */
    GPtrArray *offered;      /* those of them that the parser gets if it knows them, as GStrv */
    GPtrArray *for_parser;   /* the user's own macros, directories and forced includes */
};

struct flags flags_new(void);
void flags_clear(struct flags *flags);

void flags_add(struct flags *flags, const struct options *options);
/* Splits a command such as `nice -n 5 gcc -m32` into `program` and flags. False if it is none. */
bool flags_add_command(struct flags *flags, const char *command, GPtrArray *program);
void flags_offer(GPtrArray *offered, const char *flag);

#endif

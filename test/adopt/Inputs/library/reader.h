/* A small blocking library that knows nothing of cawait: it sums the numbers in nested lists. */
#ifndef READER_H
#define READER_H

#include <setjmp.h>

struct source {
    int (*next)(void *context);        /* a byte, or -1 */
    void (*report)(const char *error); /* may be NULL */
    void *context;
};

struct reader {
    struct source source;
    int ahead;
    jmp_buf failed;
};

/* Names that are also our words, and members of our structs. */
#define next(reader) ((reader)->ahead = (reader)->source.next((reader)->source.context))
enum { async, await, defer };

static inline int reader_peek(struct reader *reader) {
    while (reader->ahead == ' ')
        next(reader);
    return reader->ahead;
}

void reader_fail(struct reader *reader, const char *format, ...);
long reader_value(struct reader *reader);

#endif

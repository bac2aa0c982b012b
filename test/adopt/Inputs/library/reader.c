/* Too late, if anything that cawait adds in front included a header of the C library. */
#define _GNU_SOURCE
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "reader.h"

#define EXPECT(reader, sign)                                                                       \
    do {                                                                                           \
        if (reader_peek(reader) != (sign))                                                         \
            reader_fail(reader, "expected '%c'", sign);                                            \
        next(reader);                                                                              \
    } while (0)

void reader_fail(struct reader *reader, const char *format, ...) {
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    while (next(reader) >= 0) {
    }
    if (length >= 0 && reader->source.report)
        reader->source.report(message);
    free(message);
    longjmp(reader->failed, 1);
}

static long number(struct reader *reader) {
    long value = 0;
    for (; reader->ahead >= '0' && reader->ahead <= '9'; next(reader))
        value = value * 10 + reader->ahead - '0';
    return value;
}

static long list(struct reader *reader) {
    long sum = 0;
    EXPECT(reader, '(');
    while (reader_peek(reader) != ')' && reader->ahead >= 0)
        sum += reader_value(reader);
    EXPECT(reader, ')');
    return sum;
}

long reader_value(struct reader *reader) {
    static long (*const rules[])(struct reader *) = {list, number};
    return rules[reader_peek(reader) >= '0' && reader->ahead <= '9'](reader);
}

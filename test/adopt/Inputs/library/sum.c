#include "sum.h"

#include "reader.h"

long sum_all(int (*next)(void *), void (*report)(const char *), void *context) {
    struct reader reader = {.source = {next, report, context}, .ahead = ' '};
    if (setjmp(reader.failed))
        return -1;
    return reader_value(&reader);
}

const char *sum_version(void) {
    return "1.0";
}

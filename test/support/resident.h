/* How much memory this process holds. */
#ifndef TEST_SUPPORT_RESIDENT_H
#define TEST_SUPPORT_RESIDENT_H

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

static inline long resident_bytes(void) {
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtol(strchr(line, ' '), NULL, 10) * sysconf(_SC_PAGESIZE);
}

static inline long resident_megabytes(void) {
    return resident_bytes() >> 20;
}

#endif

/* Panics whose message has several parts, with no need of printf. */
#ifndef CAWAIT_CORE_MESSAGE_H
#define CAWAIT_CORE_MESSAGE_H

#include <cawait/core.h>

/* A part may be NULL. */
CAW__NORETURN void caw__fail_with(const char *const *parts, size_t count);

/* Throws the message in JavaScript. It is NULL in a program that does not use that port. */
__attribute__((weak)) void caw__tell_host(const char *message);

#define FAIL_WITH(...)                                                                             \
    do {                                                                                           \
        const char *parts[] = {__VA_ARGS__};                                                       \
        caw__fail_with(parts, sizeof parts / sizeof *parts);                                       \
    } while (0)

#endif

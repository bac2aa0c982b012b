/* A getaddrinfo that asks nobody. Every name is 127.0.0.1, but one that starts with "slow" is held
 * until release_lookups(). Needs _GNU_SOURCE. */
#ifndef TEST_SUPPORT_RESOLVER_H
#define TEST_SUPPORT_RESOLVER_H

#include <dlfcn.h>
#include <netdb.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static atomic_int held_lookups;
static atomic_bool lookups_are_released;

/* NOLINTNEXTLINE(misc-definitions-in-headers) */
int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                struct addrinfo **answer) {
    __typeof__(getaddrinfo) *real = (__typeof__(getaddrinfo) *)dlsym(RTLD_NEXT, "getaddrinfo");
    if (hints->ai_flags & AI_NUMERICHOST)
        return real(host, service, hints, answer);
    if (strncmp(host, "slow", 4) == 0) {
        held_lookups++;
        while (!lookups_are_released)
            usleep(20000);
        held_lookups--;
    }
    struct addrinfo numeric = *hints;
    numeric.ai_flags |= AI_NUMERICHOST;
    return real("127.0.0.1", service, &numeric, answer);
}

static inline void release_lookups(void) {
    lookups_are_released = true;
}

#endif

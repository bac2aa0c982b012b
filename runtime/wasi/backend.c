/* A back end that only sleeps. It is called "poll", since WASI sleeps in poll_oneoff. */
#define _DEFAULT_SOURCE

#include "hosted/hosted.h"

#if CAW__WASI
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A host may keep a timeout in 32 bits of milliseconds. */
#define LONGEST_SLEEP (3600 * CAW_SEC)

struct sleeper {
    struct caw__backend backend;
    bool is_woken;
};

static struct sleeper *sleeper_of(struct caw__backend *backend) {
    return caw_container_of(backend, struct sleeper, backend);
}

int caw__backend_create(const char *name, struct caw__backend **backend) {
    static const struct caw__driver driver = {.name = "poll"};
    if (name && strcmp(name, driver.name) != 0)
        return -ENOSYS;
    struct sleeper *sleeper = calloc(1, sizeof *sleeper);
    if (!sleeper)
        return -ENOMEM;
    sleeper->backend.driver = &driver;
    *backend = &sleeper->backend;
    return 0;
}

void caw__backend_destroy(struct caw__backend *backend) {
    free(sleeper_of(backend));
}

unsigned caw__backend_wait(struct caw__backend *backend, int64_t timeout) {
    if (timeout && !sleeper_of(backend)->is_woken) {
        caw_ns span = timeout < 0 || timeout > LONGEST_SLEEP ? LONGEST_SLEEP : timeout;
        /* A host that counts milliseconds may round down, and the loop would spin for the rest. */
        span = (span + CAW_MS - 1) / CAW_MS * CAW_MS;
        struct timespec pause = {span / CAW_SEC, (long)(span % CAW_SEC)};
        clock_nanosleep(CLOCK_MONOTONIC, 0, &pause, NULL);
    }
    sleeper_of(backend)->is_woken = false;
    return 0;
}

void caw__backend_wake(struct caw__backend *backend) {
    sleeper_of(backend)->is_woken = true;
}

bool caw__backend_settle(struct caw__backend *backend) {
    (void)backend;
    return true;
}

int64_t caw__backend_flush(struct caw__backend *backend) {
    (void)backend;
    return -1;
}
#endif

/* What a new loop takes from the program and from the environment. */
#include "core/heap.h"
#include "hosted.h"

#if CAW__HOSTED
#include <stdlib.h>
#include <string.h>

static const char *const backends[] = {"io_uring", "epoll", "poll", CAW__SIMULATOR, NULL};
static const char *const clocks[] = {"real", "virtual", NULL};

CAW__PER_THREAD struct caw__choices caw__choices;

static int choose(const char **choice, const char *name, const char *const *known) {
    while (name && *known && strcmp(*known, name) != 0)
        known++;
    if (name && !*known)
        return -EINVAL;
    *choice = name ? *known : NULL;
    return 0;
}

int caw_set_backend(const char *name) {
    if (CAW__SIMULATES && caw__names_simulator(name))
        caw__screen_allocations(NULL);
    return choose(&caw__choices.backend, name, backends);
}

int caw_set_clock(const char *name) {
    return choose(&caw__choices.clock, name, clocks);
}

const char *caw__setting(const char *variable) {
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

int caw__refuse_setting(const char *variable, const char *expected) {
    (void)fprintf(stderr, "cawait: %s must be %s\n", variable, expected);
    return -EINVAL;
}

static int read_slow_task_limit(caw_ns *limit) {
    const char *text = caw__setting("CAW_SLOW_TASK_MS");
    if (!text)
        return 0;
    char *end = NULL;
    long long milliseconds = strtoll(text, &end, 10);
    if (*end || milliseconds < 1 || milliseconds > CAW_FOREVER / CAW_MS)
        return caw__refuse_setting("CAW_SLOW_TASK_MS", "a positive whole number of milliseconds");
    *limit = milliseconds * CAW_MS;
    return 0;
}

static int drive_plainly(struct caw__loop *loop, caw_coro *root, caw_context *context) {
    (void)loop;
    return drive_task(root, context);
}

static int read_seed(struct caw__hosted *hosted) {
    const char *text = caw__setting("CAW_SEED");
    char *end = NULL;
    hosted->seed = text ? strtoull(text, &end, 10) : 0;
    if (text && (*end || *text < '0' || *text > '9'))
        return caw__refuse_setting("CAW_SEED", "a whole number");
    hosted->seed = roll(&hosted->seed) ^ caw__choices.salt;
    hosted->loop.wheel.dice = text ? roll(&hosted->seed) | 1 : 0;
    if (text && !hosted->loop.drive)
        hosted->loop.drive = drive_plainly;
    return 0;
}

int caw__apply_settings(struct caw__hosted *hosted) {
    const char *clock = caw__choices.clock, *backend = caw__choices.backend;
    if (!clock && choose(&clock, caw__setting("CAW_CLOCK"), clocks))
        return caw__refuse_setting("CAW_CLOCK", "real or virtual");
    if (!backend && choose(&backend, caw__setting("CAW_BACKEND"), backends))
        return caw__refuse_setting("CAW_BACKEND", "io_uring, epoll, poll or sim");
    bool is_simulated = caw__names_simulator(backend);
    hosted->loop.is_virtual = is_simulated || (clock && strcmp(clock, "virtual") == 0);
    int error = read_slow_task_limit(&hosted->slow_task_limit);
    hosted->loop.drive = hosted->slow_task_limit ? caw__drive_timed : NULL;
    if (!error)
        error = read_seed(hosted);
    if (!error)
        error = caw__prepare_system();
    if (!error)
        error = caw__backend_create(backend, &hosted->backend);
    if (CAW__SIMULATES && !error && is_simulated)
        caw__sim_join(hosted);
    else if (!error)
        hosted->backend->settles = hosted->loop.is_virtual;
    return error;
}
#endif

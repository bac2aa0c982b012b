#include "job.h"
#include <cawait/runtime.h>

int late(struct job *);

static caw_async int step(int x) {
    caw_await caw_checkpoint();
    return x + 1;
}

int start(void) {
    return late(&(struct job){41, step});
}

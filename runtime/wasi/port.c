/* The clock and `async int main`. WASI has one thread and no signals, so nothing needs a lock. */
#define _DEFAULT_SOURCE

#include "hosted/hosted.h"

#if CAW__WASI
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __wasm_atomics__
#error "cawait is not available with WASI's threads: build without -pthread and -matomics"
#endif

caw_ns caw_port_now(void) {
    struct timespec now;
    if (clock_gettime(CLOCK_MONOTONIC, &now) < 0)
        caw__fail("this WASI host has no monotonic clock");
    return now.tv_sec * CAW_SEC + now.tv_nsec;
}

uintptr_t caw_port_lock(const void *object) {
    (void)object;
    return 0;
}

void caw_port_unlock(uintptr_t saved) {
    (void)saved;
}

int caw__prepare_system(void) {
    return 0;
}

void caw__await_handlers(void) {}

void caw__run_main(caw_coro *main_frame) {
    int error = caw_loop_open();
    if (error) {
        (void)fprintf(stderr, "cawait: cannot start the loop: %s\n", strerror(-error));
        exit(EXIT_FAILURE);
    }
    caw__run_to_end(this_loop(), main_frame);
    caw_loop_close();
}
#endif

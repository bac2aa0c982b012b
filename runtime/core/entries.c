/* The core's hand-written awaitables as ordinary async functions, for deferred calls and pointers.
 */
#include <cawait/keywords.h>

async int caw_suspend(void) {
    return await caw_suspend();
}

async int caw_coro_await(caw_coro *coro) {
    return await caw_coro_await(coro);
}

async int caw__agen_run(caw_coro *gen, const void *sent, void *out, int signal) {
    return await caw__agen_run(gen, sent, out, signal);
}

async void caw__agen_close(caw_coro *gen) {
    await caw__agen_close(gen);
}

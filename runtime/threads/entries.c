/* This room's awaitables as ordinary async functions, for deferred calls and pointers. */
#include <cawait.h>

#if CAW__HAS_IO
async int caw__on(caw_loop *loop, caw_coro *call) {
    return await caw__on(loop, call);
}

async int caw_loop_stop(caw_loop *loop) {
    return await caw_loop_stop(loop);
}
#endif

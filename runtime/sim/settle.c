/* The calls of <cawait/sim.h> that need little of the simulator. */
#include "hosted/hosted.h"

#if CAW__POSIX
#include <cawait.h>
#include <cawait/sim.h>

async int caw_sim_settle(void) {
    static const caw_wait_type type = {"the other tasks to block", caw_queue_abort, NULL};
    caw_waiter waiter;
    caw_queue_push(caw__sim_settlers(), &waiter);
    return await caw_block(&waiter.wait, &type);
}

uint64_t caw_sim_random(uint64_t limit) {
    struct caw__hosted *hosted = hosted_of(this_loop());
    uint64_t number = roll(&hosted->seed);
    return limit ? number % limit : number;
}
#endif

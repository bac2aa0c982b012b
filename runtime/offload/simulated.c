/* Offloaded calls in a simulation, where a timer runs each on the loop's own thread. */
#define _DEFAULT_SOURCE
#include <cawait/core.h>

#if CAW__SIMULATES
#include "jobs.h"

#define SIMULATED_TIME (100 * CAW_US) /* the longest that a call takes, under a seed */

/* The call runs as if on a thread that has no loop. */
static void run_simulated(caw_timer *timer) {
    struct caw__offload_co_wait *job = caw_container_of(timer, struct caw__offload_co_wait, timer);
    struct caw__running loop = caw__here;
    void *port_data = caw__thread.port_data; /* the call may run a loop of its own */
    caw__here = (struct caw__running){0};
    caw__run_offloaded(job);
    caw__here = loop;
    caw__thread.port_data = port_data;
    job->pool->unfinished -= job->pool->limit == 1;
    caw_remote_wait *waiter = job->waiter;
    job->waiter = NULL;
    caw_remote_wait_complete(waiter, 0);
}

static int submit_simulated(struct caw__offload_co_wait *job) {
    caw_pool *pool = job->pool;
    struct caw__loop *loop = this_loop();
    caw_ns delay = loop->wheel.dice ? (caw_ns)(roll(&loop->wheel.dice) % SIMULATED_TIME) : 0;
    if (pool->limit == 1) { /* each call follows the one before */
        caw_ns now = loop_now(loop);
        delay += pool->unfinished++ && pool->retirement >= now ? pool->retirement + 1 - now : 0;
        pool->retirement = now + delay;
    }
    caw_remote_wait_begin(job->waiter, true);
    timer_start(loop, &job->timer, delay, run_simulated);
    return 0;
}

static bool withdraw_simulated(struct caw__offload_co_wait *job) {
    if (!job->timer.link.next)
        return false;
    caw_timer_stop(&job->timer);
    job->pool->unfinished -= job->pool->limit == 1;
    return true;
}

const struct caw__job_runner caw__simulated_jobs = {submit_simulated, withdraw_simulated};
#endif

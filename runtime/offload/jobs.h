/* A pool, and the two ways to run its jobs: on threads, or on the loop in a simulation. */
#ifndef CAWAIT_OFFLOAD_JOBS_H
#define CAWAIT_OFFLOAD_JOBS_H

#include "backend/threads.h"
#include "sched/loop.h"

struct caw_pool {
    struct caw__link link; /* in `pools` */
    caw__lock lock;
    caw__condition has_work;
    caw_queue jobs;
    size_t unfinished; /* jobs that are queued or running */
    size_t abandoned;  /* those of them that nobody waits for */
    size_t limit, started;
    caw_ns retirement; /* when idle threads leave, unless all are needed again first */
    bool is_closing;
    caw__worker *threads;
};

struct caw__job_runner {
    /* Begins the job's remote wait, unless it gives an error. */
    int (*submit)(struct caw__offload_co_wait *);
    /* The caller holds the pool's lock. Returns whether the job had yet to start. */
    bool (*withdraw)(struct caw__offload_co_wait *);
};

extern const struct caw__job_runner caw__simulated_jobs;

/* Runs the job's call, with the errno of the task that made it. */
void caw__run_offloaded(struct caw__offload_co_wait *job);

#endif

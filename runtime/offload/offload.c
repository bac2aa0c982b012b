/* Thread pools, and blocking calls run on them.
 *
 * A thread starts when a job finds none idle. Idle threads retire once the pool has gone a while
 * without needing them all, so a trickle of jobs does not keep the threads of a burst alive. */
#define _DEFAULT_SOURCE
#include <cawait/core.h>

#if CAW__HAS_IO
#include "jobs.h"

#include <cawait.h>

enum { DEFAULT_THREADS = 64 };
#define IDLE_TIME (500 * CAW_MS)

static caw__worker default_threads[DEFAULT_THREADS];
static caw_pool default_pool = {.limit = DEFAULT_THREADS, .threads = default_threads};

static struct caw__link pools = {&pools, &pools};
static caw__lock pools_lock = CAW__LOCK_INIT;
static unsigned forks;

/* Leaves the pool with no thread and no job. */
static void reset(caw_pool *pool) {
    *pool = (caw_pool){.link = pool->link, .limit = pool->limit, .threads = pool->threads};
    caw__lock_init(&pool->lock);
    caw__condition_init(&pool->has_work);
}

static void lock_pools(void) {
    caw__lock_acquire(&pools_lock);
}

static void unlock_pools(void) {
    caw__lock_release(&pools_lock);
}

static void reset_pools_in_child(void) {
    forks++;
    for (struct caw__link *link = pools.next; link != &pools; link = link->next)
        reset(caw_container_of(link, caw_pool, link));
    unlock_pools();
}

static void enlist(caw_pool *pool) {
    reset(pool);
    lock_pools();
    list_append(&pools, &pool->link);
    unlock_pools();
}

static void set_up(void) {
    caw__at_fork(lock_pools, unlock_pools, reset_pools_in_child);
    enlist(&default_pool);
}

static void set_up_once(void) {
    static caw__once once = CAW__ONCE_INIT;
    caw__call_once(&once, set_up);
}

static size_t pool_size(size_t threads) {
    return sizeof(caw_pool) + threads * sizeof(caw__worker);
}

caw_pool *caw_pool_new(int threads) {
    if (threads < 1 || (size_t)threads > (SIZE_MAX - sizeof(caw_pool)) / sizeof(caw__worker))
        return NULL;
    caw_pool *pool = caw__block_alloc(pool_size((size_t)threads), _Alignof(caw_pool));
    if (!pool)
        return NULL;
    *pool = (caw_pool){.limit = (size_t)threads, .threads = (caw__worker *)(void *)(pool + 1)};
    set_up_once();
    enlist(pool);
    return pool;
}

void caw_pool_free(caw_pool *pool) {
    if (!pool)
        return;
    caw__lock_acquire(&pool->lock);
    if (pool->unfinished > pool->abandoned)
        caw__fail("caw_pool_free of a pool that a caw_offload is still using");
    pool->is_closing = true;
    caw__condition_broadcast(&pool->has_work);
    caw__lock_release(&pool->lock);
    for (size_t i = 0; i < pool->started; i++)
        caw__join_thread(pool->threads[i]);
    lock_pools();
    list_remove(&pool->link);
    unlock_pools();
    caw__condition_destroy(&pool->has_work);
    caw__lock_destroy(&pool->lock);
    caw__block_free(pool, pool_size(pool->limit), _Alignof(caw_pool));
}

/* The caller holds the lock. Returns false if the thread is no longer needed. */
static bool wait_for_work(caw_pool *pool) {
    while (!pool->jobs.first && !pool->is_closing) {
        /* A pool of one is how a library is kept to one thread. */
        if (pool->limit == 1) {
            caw__condition_wait(&pool->has_work, &pool->lock);
            continue;
        }
        caw_ns left = pool->retirement - caw_port_now();
        if (left <= 0)
            return false;
        caw__condition_wait_for(&pool->has_work, &pool->lock, left);
    }
    return true;
}

static void retire(caw_pool *pool) {
    caw__worker *place = pool->threads;
    while (!caw__is_this_thread(*place))
        place++;
    caw__detach_thread(*place);
    *place = pool->threads[--pool->started];
}

/* Returns NULL when the thread is to end. */
static struct caw__offload_co_wait *take_job(caw_pool *pool) {
    caw__lock_acquire(&pool->lock);
    if (!wait_for_work(pool))
        retire(pool);
    caw_waiter *place = caw_queue_pop(&pool->jobs);
    if (place)
        place->queue = NULL;
    caw__lock_release(&pool->lock);
    return place ? caw_container_of(place, struct caw__offload_co_wait, place) : NULL;
}

static void run_call(caw_coro *call) {
    caw_context context = {NULL, NULL, NULL, 0, 0};
    caw__drive(call, &context);
}

void caw__run_offloaded(struct caw__offload_co_wait *job) {
    errno = job->error;
    run_call(job->call);
    job->error = errno;
}

/* For a job that can be abandoned, which is on the heap. */
static void end_job(struct caw__offload_co_wait *job, bool cleans_up) {
    if (cleans_up)
        run_call(job->cleanup);
    caw_coro_free(job->call);
    caw_coro_free(job->cleanup);
    caw__block_free(job, sizeof *job, _Alignof(struct caw__offload_co_wait));
}

static void run_job(caw_pool *pool, struct caw__offload_co_wait *job) {
    unsigned forks_before = forks;
    caw__run_offloaded(job);
    if (forks != forks_before)
        caw__fail("an offloaded call returned after fork: the child may only exec or _exit");
    caw__lock_acquire(&pool->lock);
    caw_remote_wait *waiter = job->waiter;
    job->waiter = NULL;
    if (!waiter) { /* the thread counts as busy while it cleans up */
        caw__lock_release(&pool->lock);
        end_job(job, true);
        caw__lock_acquire(&pool->lock);
        pool->abandoned--;
    }
    if (pool->unfinished-- >= pool->started)
        pool->retirement = caw_port_now() + IDLE_TIME;
    caw__lock_release(&pool->lock);
    if (waiter)
        caw_remote_wait_complete(waiter, 0);
}

static void run_jobs(void *pool) {
    for (struct caw__offload_co_wait *job = take_job(pool); job; job = take_job(pool))
        run_job(pool, job);
}

static void *work(void *pool) {
    caw__run_with_signal_stack(run_jobs, pool);
    return NULL;
}

/* The caller holds the lock. Returns whether there is any thread to run one more job. */
static bool staff(caw_pool *pool) {
    if (pool->unfinished >= pool->started && pool->started < pool->limit &&
        caw__start_thread(&pool->threads[pool->started], work, pool) == 0)
        pool->started++;
    return pool->started > 0;
}

static bool unqueue_job(struct caw__offload_co_wait *job) {
    if (!job->place.queue)
        return false;
    caw_queue_remove(job->place.queue, &job->place);
    job->pool->unfinished--;
    return true;
}

static int queue_job(struct caw__offload_co_wait *job) {
    caw_pool *pool = job->pool;
    caw__lock_acquire(&pool->lock);
    bool has_thread = staff(pool);
    if (has_thread) {
        caw_remote_wait_begin(job->waiter, true);
        caw_queue_push(&pool->jobs, &job->place);
        pool->unfinished++;
    }
    caw__lock_release(&pool->lock);
    caw__condition_signal(&pool->has_work);
    return has_thread ? 0 : -EAGAIN;
}

static const struct caw__job_runner *job_runner(void) {
    static const struct caw__job_runner threads = {queue_job, unqueue_job};
    const struct caw__loop *loop = this_loop();
    return CAW__SIMULATES && loop->is_simulated ? &caw__simulated_jobs : &threads;
}

static int submit(struct caw__offload_co_wait *job) {
    set_up_once();
    return job_runner()->submit(job);
}

static void abort_job(caw_wait *wait) {
    struct caw__offload_co_wait *job =
        caw_container_of(wait, struct caw__offload_co_wait, remote.wait);
    caw__lock_acquire(&job->pool->lock);
    bool is_withdrawn = job_runner()->withdraw(job);
    caw__lock_release(&job->pool->lock);
    if (is_withdrawn)
        caw_remote_wait_complete(&job->remote, -ECANCELED);
}

int caw__offload_co_wait_start(struct caw__offload_co_wait *self, caw_context *context, int *result,
                               caw_pool *pool, caw_coro *call) {
    static const caw_wait_type type = {"a call on a thread pool", abort_job, NULL};
    (void)context;
    self->error = errno;
    self->pool = pool ? pool : &default_pool;
    self->call = call;
    self->waiter = &self->remote;
    int error = caw_cancelled() ? -ECANCELED : call ? submit(self) : -ENOMEM;
    if (!error)
        return caw_wait_park(&self->remote.wait, &type);
    caw_coro_free(call);
    self->call = NULL;
    return caw_wait_ready(&self->remote.wait, result, error);
}

int caw__offload_co_wait_step(struct caw__offload_co_wait *self, caw_context *context,
                              int *result) {
    (void)context;
    caw_coro_free(self->call);
    *result = self->remote.wait.result;
    errno = self->error;
    return CAW_DONE;
}

async int caw__offload(caw_pool *pool, caw_coro *call) {
    return await caw__offload(pool, call);
}

struct impatient_wait {
    caw_remote_wait remote;
    struct caw__offload_co_wait *job; /* NULL once it is the pool's */
};

static void abandon_job(caw_wait *wait) {
    struct impatient_wait *self = caw_container_of(wait, struct impatient_wait, remote.wait);
    caw_pool *pool = self->job->pool;
    caw__lock_acquire(&pool->lock);
    bool has_ended = !self->job->waiter;
    if (!has_ended && !job_runner()->withdraw(self->job)) {
        self->job->waiter = NULL;
        self->job = NULL;
        pool->abandoned++;
    }
    caw__lock_release(&pool->lock);
    if (!has_ended)
        caw_remote_wait_complete(&self->remote, -ECANCELED);
}

async int caw__offload_or_abandon(caw_pool *pool, caw_coro *call, caw_coro *cleanup) {
    static const caw_wait_type type = {"a call on a thread pool", abandon_job, NULL};
    struct impatient_wait self = {
        .job = call && cleanup
                   ? caw__block_alloc(sizeof *self.job, _Alignof(struct caw__offload_co_wait))
                   : NULL};
    if (!self.job) {
        caw_coro_free(call);
        caw_coro_free(cleanup);
        return -ENOMEM;
    }
    *self.job = (struct caw__offload_co_wait){.pool = pool ? pool : &default_pool,
                                              .call = call,
                                              .cleanup = cleanup,
                                              .waiter = &self.remote,
                                              .error = errno};
    int error = await caw_pace();
    if (!error && !(error = submit(self.job)))
        error = await caw_block(&self.remote.wait, &type);
    if (!self.job)
        return error;
    int left_errno = self.job->error;
    end_job(self.job, error == -ECANCELED);
    errno = left_errno;
    return error;
}
#endif

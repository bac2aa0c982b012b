/* Thread pools, and blocking calls run on them. */
#define _DEFAULT_SOURCE

#include <pthread.h>

#include "loop/thread.h"

#include <cawait.h>

enum { DEFAULT_THREADS = 64 };

struct caw_pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    caw_queue jobs;
    size_t unfinished; /* jobs that are queued or running */
    size_t limit, started;
    bool is_closing;
    pthread_t *threads; /* NULL in the default pool, whose threads are never joined */
};

#define EMPTY_POOL(most)                                                                           \
    {.lock = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER, .limit = (most)}

static caw_pool default_pool = EMPTY_POOL(DEFAULT_THREADS);

static size_t pool_size(size_t threads) {
    return sizeof(caw_pool) + threads * sizeof(pthread_t);
}

caw_pool *caw_pool_new(int threads) {
    if (threads < 1 || (size_t)threads > (SIZE_MAX - sizeof(caw_pool)) / sizeof(pthread_t))
        return NULL;
    caw_pool *pool = caw__block_alloc(pool_size((size_t)threads), _Alignof(caw_pool));
    if (!pool)
        return NULL;
    *pool = (caw_pool)EMPTY_POOL((size_t)threads);
    pool->threads = (pthread_t *)(void *)(pool + 1);
    return pool;
}

void caw_pool_free(caw_pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    if (pool->unfinished)
        caw__fail("caw_pool_free of a pool that a caw_offload is still using");
    pool->is_closing = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->has_work);
    pthread_mutex_destroy(&pool->lock);
    caw__block_free(pool, pool_size(pool->limit), _Alignof(caw_pool));
}

/* Returns NULL when the pool closes. */
static struct caw__offload_co_wait *take_job(caw_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    while (!pool->jobs.first && !pool->is_closing)
        pthread_cond_wait(&pool->has_work, &pool->lock);
    caw_waiter *place = caw_queue_pop(&pool->jobs);
    if (place)
        place->queue = NULL;
    pthread_mutex_unlock(&pool->lock);
    return place ? caw_container_of(place, struct caw__offload_co_wait, place) : NULL;
}

static void *work(void *own_pool) {
    caw_pool *pool = own_pool;
    for (struct caw__offload_co_wait *job = take_job(pool); job; job = take_job(pool)) {
        caw_context context = {NULL, NULL, NULL, 0, 0};
        errno = job->error;
        caw__drive(job->call, &context);
        job->error = errno;
        pthread_mutex_lock(&pool->lock);
        pool->unfinished--;
        pthread_mutex_unlock(&pool->lock);
        caw_remote_wait_complete(&job->remote, 0);
    }
    return NULL;
}

/* The child of a fork has none of the threads. */
static void reset_default_pool(void) {
    default_pool = (caw_pool)EMPTY_POOL(DEFAULT_THREADS);
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, reset_default_pool);
}

/* The caller holds the lock. Returns whether there is any thread to run one more job. */
static bool staff(caw_pool *pool) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_t thread;
    if (pool->unfinished < pool->started || pool->started == pool->limit)
        return true;
    pthread_once(&once, watch_forks);
    if (caw__start_thread(&thread, work, pool) < 0)
        return pool->started > 0;
    if (pool->threads)
        pool->threads[pool->started] = thread;
    else
        pthread_detach(thread);
    pool->started++;
    return true;
}

static void abort_job(caw_wait *wait) {
    struct caw__offload_co_wait *job =
        caw_container_of(wait, struct caw__offload_co_wait, remote.wait);
    pthread_mutex_lock(&job->pool->lock);
    caw_queue *queue = job->place.queue;
    if (queue) {
        caw_queue_remove(queue, &job->place);
        job->pool->unfinished--;
    }
    pthread_mutex_unlock(&job->pool->lock);
    if (queue)
        caw_remote_wait_complete(&job->remote, -ECANCELED);
}

static int submit(struct caw__offload_co_wait *job) {
    caw_pool *pool = job->pool;
    pthread_mutex_lock(&pool->lock);
    bool has_thread = staff(pool);
    if (has_thread) {
        caw_remote_wait_begin(&job->remote, true);
        caw_queue_push(&pool->jobs, &job->place);
        pool->unfinished++;
    }
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->has_work);
    return has_thread ? 0 : -EAGAIN;
}

int caw__offload_co_wait_start(struct caw__offload_co_wait *self, caw_context *context, int *result,
                               caw_pool *pool, caw_coro *call) {
    static const caw_wait_type type = {"a call on a thread pool", abort_job, NULL};
    (void)context;
    self->error = errno;
    self->pool = pool ? pool : &default_pool;
    self->call = call;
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

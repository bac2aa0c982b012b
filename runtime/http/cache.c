/* Caches of connections, each a libcurl share handle.
 *
 * libcurl searches a whole cache whenever a transfer starts or ends, and closes an idle connection
 * only when a transfer starts. So a cache has a fixed number of seats for transfers, which bounds
 * the searches, and a timer, which closes what has been idle for too long. */
#include <cawait/core.h>

#if CAW__POSIX
#include <errno.h>
#include <stdlib.h>

#include "http.h"

enum {
    SEATS = 64,
    MOST_CONNECTIONS = 2 * SEATS,
    /* Many servers close after five, and a POST that crosses their close on the wire fails. */
    IDLE_SECONDS = 4,
};

struct cache {
    LIST_LINKS(struct cache);
    struct engine *engine;
    CURLSH *share;
    int taken; /* seats */
    bool is_private, has_orphan;
    caw_timer idle;
};

static void close_cache(struct cache *cache) {
    caw_timer_stop(&cache->idle);
    list_drop(cache);
    curl_share_cleanup(cache->share);
    free(cache);
}

static curl_socket_t refuse_socket(void *unused, curlsocktype purpose, struct curl_sockaddr *to) {
    (void)unused;
    (void)purpose;
    (void)to;
    return CURL_SOCKET_BAD;
}

/* Has libcurl close the idle connections, by starting a transfer that fails for want of a socket.
 */
static void sweep(const struct cache *cache) {
    CURL *easy = curl_easy_init();
    if (!easy)
        return;
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
    curl_easy_setopt(easy, CURLOPT_MAXAGE_CONN, 1L);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, refuse_socket);
    if (!curl_easy_setopt(easy, CURLOPT_SHARE, cache->share) &&
        !curl_easy_setopt(easy, CURLOPT_PROXY, "") &&
        !curl_easy_setopt(easy, CURLOPT_URL, "http://127.0.0.1/"))
        curl_easy_perform(easy);
    curl_easy_cleanup(easy);
}

static void tidy(caw_timer *timer) {
    struct cache *cache = caw_container_of(timer, struct cache, idle);
    if (cache->taken == 0) {
        close_cache(cache);
        return;
    }
    caw__reserve_stdio();
    sweep(cache);
    caw__release_stdio();
    if (cache->has_orphan) {
        caw_timer_start(timer, IDLE_SECONDS * CAW_SEC, tidy);
        caw__http_engine_run(cache->engine); /* which may close the cache */
    }
}

/* Outside a task there may be no loop to keep a timer. */
static void note_use(struct cache *cache) {
    if (caw_current_task()) {
        caw_timer_stop(&cache->idle);
        caw_timer_start(&cache->idle, IDLE_SECONDS * CAW_SEC, tidy);
    } else if (cache->taken == 0) {
        close_cache(cache);
    }
}

void caw__http_cache_attend(struct cache *cache) {
    cache->has_orphan = true;
    note_use(cache);
}

/* The cache goes first in its list, so that the latest connections are the next to be used. */
static void seat(struct cache *cache, int change) {
    struct engine *engine = cache->engine;
    cache->taken += change;
    struct cache **list = &engine->roomy;
    if (cache->taken == 0) {
        cache->is_private = cache->has_orphan = false;
        list = &engine->vacant;
    } else if (cache->taken == SEATS || cache->is_private) {
        list = &engine->full;
    }
    list_drop(cache);
    list_push(list, cache);
    note_use(cache);
}

static struct cache *new_cache(struct engine *engine) {
    struct cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    cache->engine = engine;
    list_push(&engine->vacant, cache);
    cache->share = curl_share_init();
    if (!cache->share || curl_share_setopt(cache->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT) ||
        curl_share_setopt(cache->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS)) {
        close_cache(cache);
        return NULL;
    }
    curl_multi_setopt(engine->multi, CURLMOPT_MAXCONNECTS, (long)MOST_CONNECTIONS);
    return cache;
}

int caw__http_cache_join(struct engine *engine, struct transfer *transfer, bool alone) {
    struct cache *cache = alone ? NULL : engine->roomy;
    if (!cache)
        cache = engine->vacant ? engine->vacant : new_cache(engine);
    if (!cache)
        return -ENOMEM;
    curl_easy_setopt(transfer->easy, CURLOPT_SHARE, cache->share);
    /* libcurl closes one whose age in whole seconds is above this. */
    curl_easy_setopt(transfer->easy, CURLOPT_MAXAGE_CONN, (long)IDLE_SECONDS - 1);
    transfer->cache = cache;
    cache->is_private = alone;
    seat(cache, 1);
    return 0;
}

void caw__http_cache_leave(struct transfer *transfer) {
    curl_easy_setopt(transfer->easy, CURLOPT_SHARE, (CURLSH *)NULL);
    seat(transfer->cache, -1);
    transfer->cache = NULL;
}

static void close_or_stop(struct cache *first) {
    for (struct cache *cache = first, *next; cache; cache = next) {
        next = cache->next;
        if (cache->taken == 0)
            close_cache(cache);
        else
            caw_timer_stop(&cache->idle);
    }
}

void caw__http_caches_close(struct engine *engine) {
    close_or_stop(engine->vacant);
    close_or_stop(engine->roomy);
    close_or_stop(engine->full);
}
#endif

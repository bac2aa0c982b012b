/* Driving libcurl's multi interface.
 *
 * There is no background task: of the tasks that await a transfer, the one that holds `driving`
 * runs them all, and the others queue for that mutex until news of their own transfer calls them
 * away. Callbacks only store and schedule, so libcurl is never re-entered.
 *
 * Removing a transfer that is looking up a name blocks until the look-up ends. So such a transfer
 * stays in the engine after its response is closed, and fails when it asks for a socket. */
#define _GNU_SOURCE
#include <cawait/core.h>

#if CAW__POSIX
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "http.h"
#include "posix/thread.h"

#include <cawait/keywords.h>

/* After an error of the multi handle or of the watch, any transfer may have lost its socket or its
 * timer. */
static void fail_all(struct engine *engine, int error) {
    for (caw_http_response *response = engine->running; response; response = response->next) {
        response->transfer.failure = error;
        caw__http_announce(response);
    }
}

static int watch_socket(CURL *easy, curl_socket_t fd, int what, void *owner, void *unused) {
    (void)easy;
    (void)unused;
    struct engine *engine = owner;
    int error = caw__watch_socket(&engine->watch, fd, what);
    if (error)
        fail_all(engine, error == -ENOMEM ? error : -EIO);
    return 0;
}

static int set_timer(CURLM *multi, long milliseconds, void *owner) {
    (void)multi;
    struct engine *engine = owner;
    return caw__watch_timer(&engine->watch, milliseconds) ? -1 : 0;
}

void caw__http_announce(caw_http_response *response) {
    if (response->waiter)
        caw_scope_cancel(response->waiter);
}

int caw__http_start(caw_http_response *response) {
    struct engine *engine = response->engine;
    if (curl_multi_add_handle(engine->multi, response->transfer.easy) != CURLM_OK) {
        caw__http_cache_leave(&response->transfer);
        return -ENOMEM;
    }
    list_push(&engine->running, response);
    return 0;
}

static void stop(caw_http_response *response) {
    list_drop(response);
    curl_multi_remove_handle(response->engine->multi, response->transfer.easy);
    caw__http_cache_leave(&response->transfer);
}

static void destroy(caw_http_response *response) {
    if (response->transfer.cache)
        stop(response);
    curl_easy_cleanup(response->transfer.easy);
    caw__http_request_free(&response->request);
    free(response->body);
    free(response);
}

void caw__http_discard(caw_http_response *response) {
    response->http = NULL;
    if (response->transfer.cache && response->transfer.looking_up)
        caw__http_cache_attend(response->transfer.cache);
    else
        destroy(response);
}

/* All messages are read first, because each removal searches those that are left. */
static void collect_finished(struct engine *engine) {
    caw_http_response *finished = NULL;
    int left;
    for (CURLMsg *message; (message = curl_multi_info_read(engine->multi, &left));) {
        char *owner;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        caw_http_response *response = (caw_http_response *)owner;
        response->transfer.finished = true;
        response->transfer.outcome = message->data.result;
        list_drop(response);
        list_push(&finished, response);
    }
    for (caw_http_response *response = finished, *next; response; response = next) {
        next = response->next;
        stop(response);
        if (response->http)
            caw__http_announce(response);
        else
            destroy(response);
    }
}

static CURLMcode act_on(struct engine *engine, struct activity activity) {
    int running;
    if (activity.fd == CURL_SOCKET_TIMEOUT) {
        /* libcurl repeats no deadline that it has told us of, even if by its own clock we came a
         * little early. So the timer is set from what it says afterwards. */
        long milliseconds = -1;
        CURLMcode code = curl_multi_socket_action(engine->multi, CURL_SOCKET_TIMEOUT, 0, &running);
        curl_multi_timeout(engine->multi, &milliseconds);
        set_timer(engine->multi, milliseconds, engine);
        return code;
    }
    return curl_multi_socket_action(engine->multi, activity.fd, activity.ready, &running);
}

void caw__http_engine_run(struct engine *engine) {
    struct activity activities[MOST_ACTIVITIES];
    CURLMcode code = CURLM_OK;
    int count = caw__watch_look(&engine->watch, activities);
    caw__reserve_stdio(); /* libcurl makes sockets here */
    for (int i = 0; i < count && code == CURLM_OK; i++)
        code = act_on(engine, activities[i]);
    caw__release_stdio();
    collect_finished(engine);
    if (code != CURLM_OK)
        fail_all(engine, code == CURLM_OUT_OF_MEMORY ? -ENOMEM : -EIO);
}

/* Ends only by an error or by cancellation, which is how news comes too. */
static async int drive(struct engine *engine) {
    int error = await caw_mutex_lock(&engine->driving);
    if (error)
        return error;
    defer caw_mutex_unlock(&engine->driving);
    while (!error) {
        error = -ENOMEM; /* a plain await would panic if there were no memory for the frame */
        await caw_coro_await(caw_new(error = caw__watch_wait(&engine->watch)));
        if (!error)
            caw__http_engine_run(engine);
    }
    return error;
}

async int caw__http_await_news(caw_http_response *response) {
    if (caw_cancelled())
        return await caw_pace();
    caw_with_scope(news);
    response->waiter = &news;
    int error = await drive(response->engine);
    response->waiter = NULL;
    return error == -ECANCELED ? 0 : error;
}

static int open_engine(struct engine *engine) {
    int error = caw__watch_open(&engine->watch);
    if (error)
        return error;
    if (!(engine->multi = curl_multi_init()))
        return caw__http_descriptor_shortage() ? -EMFILE : -ENOMEM;
    curl_multi_setopt(engine->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(engine->multi, CURLMOPT_SOCKETDATA, engine);
    curl_multi_setopt(engine->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(engine->multi, CURLMOPT_TIMERDATA, engine);
    return 0;
}

int caw__http_engine_new(struct engine **made) {
    struct engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return -ENOMEM;
    caw__reserve_stdio();
    int error = open_engine(engine);
    caw__release_stdio();
    if (error)
        caw__http_engine_free(engine);
    else
        *made = engine;
    return error;
}

/* Blocks until the look-ups of the transfers that are left have ended. */
static void *dismantle(void *owner) {
    struct engine *engine = owner;
    for (caw_http_response *left = engine->running, *next; left; left = next) {
        next = left->next;
        destroy(left);
    }
    caw__http_caches_close(engine);
    curl_multi_cleanup(engine->multi);
    free(engine->ca_file);
    free(engine);
    return NULL;
}

void caw__http_engine_free(struct engine *engine) {
    caw__http_caches_close(engine);
    if (engine->multi) {
        curl_multi_setopt(engine->multi, CURLMOPT_SOCKETFUNCTION, (curl_socket_callback)NULL);
        curl_multi_setopt(engine->multi, CURLMOPT_TIMERFUNCTION, (curl_multi_timer_callback)NULL);
    }
    caw__watch_close(&engine->watch);
    pthread_t thread;
    if (engine->running && caw__start_thread(&thread, dismantle, engine) == 0)
        pthread_detach(thread);
    else
        dismantle(engine);
}
#endif

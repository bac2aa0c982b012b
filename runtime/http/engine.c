/* Driving libcurl's multi interface.
 *
 * Its sockets and its one timer sit in an epoll instance of the engine's, so the loop sees a single
 * descriptor and none of those that libcurl closes. There is no background task: of the tasks that
 * await a transfer, the one that holds `driving` runs them all, and the others queue for that mutex
 * until news of their own transfer calls them away. Callbacks only store and schedule, so libcurl
 * is never re-entered.
 *
 * Removing a transfer that is looking up a name blocks until the look-up ends. So such a transfer
 * stays in the engine after its response is closed, and fails when it asks for a socket. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "http.h"
#include "posix/thread.h"

#include <cawait/keywords.h>

enum { BATCH = 64 };

static int watch_socket(CURL *easy, curl_socket_t fd, int what, void *owner, void *unused) {
    (void)easy;
    (void)unused;
    const struct engine *engine = owner;
    if (what == CURL_POLL_REMOVE) {
        epoll_ctl(engine->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
        return 0;
    }
    struct epoll_event event = {
        (what & CURL_POLL_IN ? EPOLLIN : 0) | (what & CURL_POLL_OUT ? EPOLLOUT : 0), {.fd = fd}};
    if (epoll_ctl(engine->epoll_fd, EPOLL_CTL_MOD, fd, &event) == 0)
        return 0;
    return epoll_ctl(engine->epoll_fd, EPOLL_CTL_ADD, fd, &event);
}

/* A time of all zeros disarms, so "now" is a nanosecond away. */
static int set_timer(CURLM *multi, long milliseconds, void *owner) {
    (void)multi;
    const struct engine *engine = owner;
    struct itimerspec when = {{0, 0}, {0, 0}};
    if (milliseconds >= 0)
        when.it_value = (struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000 + 1};
    return timerfd_settime(engine->timer_fd, 0, &when, NULL);
}

int caw__http_engine_socket(const struct engine *engine, const struct curl_sockaddr *to) {
    int fd = socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
    if (fd < 0)
        return -errno;
    struct epoll_event hangup = {EPOLLRDHUP, {.fd = fd}};
    if (epoll_ctl(engine->hangup_fd, EPOLL_CTL_ADD, fd, &hangup) == 0) /* until it is closed */
        return fd;
    close(fd);
    return -ENOMEM;
}

bool caw__http_engine_has_hangup(const struct engine *engine) {
    struct epoll_event hangup;
    return epoll_wait(engine->hangup_fd, &hangup, 1, 0) > 0;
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
    LIST_INSERT_HEAD(&engine->running, response, link);
    return 0;
}

static void stop(caw_http_response *response) {
    LIST_REMOVE(response, link);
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
    LIST_HEAD(, caw_http_response) finished = {NULL};
    int left;
    for (CURLMsg *message; (message = curl_multi_info_read(engine->multi, &left));) {
        char *owner;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        caw_http_response *response = (caw_http_response *)owner;
        response->transfer.finished = true;
        response->transfer.outcome = message->data.result;
        LIST_REMOVE(response, link);
        LIST_INSERT_HEAD(&finished, response, link);
    }
    for (caw_http_response *response = LIST_FIRST(&finished), *next; response; response = next) {
        next = LIST_NEXT(response, link);
        stop(response);
        if (response->http)
            caw__http_announce(response);
        else
            destroy(response);
    }
}

static CURLMcode act_on(struct engine *engine, struct epoll_event event) {
    int running;
    if (event.data.fd == engine->timer_fd) {
        /* libcurl repeats no deadline that it has told us of, even if by its own clock we came a
         * little early. So the timer is set from what it says afterwards. */
        long milliseconds = -1;
        CURLMcode code = curl_multi_socket_action(engine->multi, CURL_SOCKET_TIMEOUT, 0, &running);
        curl_multi_timeout(engine->multi, &milliseconds);
        set_timer(engine->multi, milliseconds, engine);
        return code;
    }
    int ready = (event.events & (EPOLLIN | EPOLLHUP) ? CURL_CSELECT_IN : 0) |
                (event.events & EPOLLOUT ? CURL_CSELECT_OUT : 0) |
                (event.events & EPOLLERR ? CURL_CSELECT_ERR : 0);
    return curl_multi_socket_action(engine->multi, event.data.fd, ready, &running);
}

/* After an error of the multi handle itself, any transfer may have lost its socket or its timer. */
static void fail_all(struct engine *engine, int error) {
    caw_http_response *response;
    LIST_FOREACH(response, &engine->running, link) {
        response->transfer.failure = error;
        caw__http_announce(response);
    }
}

void caw__http_engine_run(struct engine *engine) {
    struct epoll_event events[BATCH];
    CURLMcode code = CURLM_OK;
    int count = epoll_wait(engine->epoll_fd, events, BATCH, 0);
    caw__reserve_stdio(); /* libcurl makes sockets here */
    for (int i = 0; i < count && code == CURLM_OK; i++)
        code = act_on(engine, events[i]);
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
        error = await caw_readable(engine->epoll_fd);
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
    if ((engine->epoll_fd = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        (engine->hangup_fd = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        (engine->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) < 0)
        return -errno;
    struct epoll_event tick = {EPOLLIN, {.fd = engine->timer_fd}};
    if (epoll_ctl(engine->epoll_fd, EPOLL_CTL_ADD, engine->timer_fd, &tick) < 0)
        return -errno;
    if (!(engine->multi = curl_multi_init()))
        return caw__http_descriptor_shortage() ? -EMFILE : -ENOMEM;
    curl_multi_setopt(engine->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(engine->multi, CURLMOPT_SOCKETDATA, engine);
    curl_multi_setopt(engine->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(engine->multi, CURLMOPT_TIMERDATA, engine);
    return 0;
}

int caw__http_engine_new(struct engine **made) {
    struct engine *engine = malloc(sizeof *engine);
    if (!engine)
        return -ENOMEM;
    *engine = (struct engine){.epoll_fd = -1, .timer_fd = -1, .hangup_fd = -1};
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
    for (caw_http_response *left = LIST_FIRST(&engine->running), *next; left; left = next) {
        next = LIST_NEXT(left, link);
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
    caw_close(engine->timer_fd);
    caw_close(engine->hangup_fd);
    caw_close(engine->epoll_fd);
    pthread_t thread;
    if (!LIST_EMPTY(&engine->running) && caw__start_thread(&thread, dismantle, engine) == 0)
        pthread_detach(thread);
    else
        dismantle(engine);
}

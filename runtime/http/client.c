/* Driving libcurl's multi interface.
 *
 * Its sockets and its one timer sit in an epoll instance of the client's, so the loop sees a single
 * descriptor and none of those that libcurl closes. There is no background task: of the tasks that
 * await a transfer, the one that holds `driving` runs them all, and the others queue for that mutex
 * until news of their own transfer calls them away. Callbacks only store and schedule, so libcurl
 * is never re-entered. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "http.h"

#include <cawait/keywords.h>

enum { BATCH = 64 };

int caw__http_fail(caw_http *http, int code, const char *text) {
    (void)snprintf(http->error, sizeof http->error, "%s", text);
    return code;
}

const char *caw_http_error(const caw_http *http) {
    return http->error;
}

static int watch_socket(CURL *easy, curl_socket_t fd, int what, void *client, void *unused) {
    (void)easy;
    (void)unused;
    const caw_http *http = client;
    if (what == CURL_POLL_REMOVE) {
        epoll_ctl(http->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
        return 0;
    }
    struct epoll_event event = {
        (what & CURL_POLL_IN ? EPOLLIN : 0) | (what & CURL_POLL_OUT ? EPOLLOUT : 0), {.fd = fd}};
    if (epoll_ctl(http->epoll_fd, EPOLL_CTL_MOD, fd, &event) == 0)
        return 0;
    return epoll_ctl(http->epoll_fd, EPOLL_CTL_ADD, fd, &event);
}

/* A time of all zeros disarms, so "now" is a nanosecond away. */
static int set_timer(CURLM *multi, long milliseconds, void *client) {
    (void)multi;
    const caw_http *http = client;
    struct itimerspec when = {{0, 0}, {0, 0}};
    if (milliseconds >= 0)
        when.it_value = (struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000 + 1};
    return timerfd_settime(http->timer_fd, 0, &when, NULL);
}

void caw__http_announce(caw_http_response *response) {
    if (response->waiter)
        caw_scope_cancel(response->waiter);
}

static void collect_finished(caw_http *http) {
    int left;
    for (CURLMsg *message; (message = curl_multi_info_read(http->multi, &left));) {
        char *owner;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        caw_http_response *response = (caw_http_response *)owner;
        response->finished = true;
        response->outcome = message->data.result;
        caw__http_announce(response);
    }
}

static CURLMcode act_on(caw_http *http, struct epoll_event event) {
    int running;
    if (event.data.fd == http->timer_fd) {
        /* libcurl repeats no deadline that it has told us of, even if by its own clock we came a
         * little early. So the timer is set from what it says afterwards. */
        long milliseconds = -1;
        CURLMcode code = curl_multi_socket_action(http->multi, CURL_SOCKET_TIMEOUT, 0, &running);
        curl_multi_timeout(http->multi, &milliseconds);
        set_timer(http->multi, milliseconds, http);
        return code;
    }
    int ready = (event.events & (EPOLLIN | EPOLLHUP) ? CURL_CSELECT_IN : 0) |
                (event.events & EPOLLOUT ? CURL_CSELECT_OUT : 0) |
                (event.events & EPOLLERR ? CURL_CSELECT_ERR : 0);
    return curl_multi_socket_action(http->multi, event.data.fd, ready, &running);
}

static int run_transfers(caw_http *http) {
    struct epoll_event events[BATCH];
    CURLMcode code = CURLM_OK;
    int count = epoll_wait(http->epoll_fd, events, BATCH, 0);
    caw__reserve_stdio(); /* libcurl makes sockets here */
    for (int i = 0; i < count && code == CURLM_OK; i++)
        code = act_on(http, events[i]);
    caw__release_stdio();
    collect_finished(http);
    return code == CURLM_OK ? 0 : code == CURLM_OUT_OF_MEMORY ? -ENOMEM : -EIO;
}

/* Ends only by an error or by cancellation, which is how news comes too. */
static async int drive(caw_http *http) {
    int error = await caw_mutex_lock(&http->driving);
    if (error)
        return error;
    defer caw_mutex_unlock(&http->driving);
    while (!error) {
        error = await caw_readable(http->epoll_fd);
        if (!error)
            error = run_transfers(http);
    }
    return error;
}

async int caw__http_await_news(caw_http_response *response) {
    if (caw_cancelled())
        return await caw_pace();
    caw_with_scope(news);
    response->waiter = &news;
    int error = await drive(response->http);
    response->waiter = NULL;
    return error == -ECANCELED ? 0 : error;
}

static CURLcode curl_started;

static void start_curl(void) {
    curl_started = curl_global_init(CURL_GLOBAL_DEFAULT);
}

static int open_client(caw_http *http) {
    if ((http->epoll_fd = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        (http->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) < 0)
        return -errno;
    struct epoll_event tick = {EPOLLIN, {.fd = http->timer_fd}};
    if (epoll_ctl(http->epoll_fd, EPOLL_CTL_ADD, http->timer_fd, &tick) < 0)
        return -errno;
    if (!(http->multi = curl_multi_init()))
        return -ENOMEM;
    curl_multi_setopt(http->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(http->multi, CURLMOPT_SOCKETDATA, http);
    curl_multi_setopt(http->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(http->multi, CURLMOPT_TIMERDATA, http);
    return 0;
}

int caw_http_new(caw_http **made) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_curl);
    *made = NULL;
    caw_http *http = curl_started == CURLE_OK ? malloc(sizeof *http) : NULL;
    if (!http)
        return -ENOMEM;
    *http = (caw_http){.epoll_fd = -1, .timer_fd = -1};
    caw__reserve_stdio();
    int error = open_client(http);
    caw__release_stdio();
    if (error)
        caw_http_free(http);
    else
        *made = http;
    return error;
}

void caw_http_free(caw_http *http) {
    if (!http)
        return;
    if (http->responses > 0)
        caw_panic("caw_http_free of a client whose responses are not all closed");
    if (http->multi)
        curl_multi_cleanup(http->multi);
    caw_close(http->timer_fd);
    caw_close(http->epoll_fd);
    free(http);
}

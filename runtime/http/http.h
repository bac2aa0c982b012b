/* What the parts of the HTTP library share. */
#ifndef CAWAIT_HTTP_HTTP_H
#define CAWAIT_HTTP_HTTP_H

#include <curl/curl.h>

#include <cawait/http.h>

struct caw_http {
    CURLM *multi;
    int epoll_fd, timer_fd; /* the first watches libcurl's sockets and the second */
    caw_mutex driving;      /* held by the one task that waits on behalf of all */
    size_t responses;
    char error[CURL_ERROR_SIZE];
};

struct caw_http_response {
    caw_http *http;
    CURL *easy;
    struct curl_slist *request_headers;
    caw_scope *waiter; /* cancelled when there is news */
    char *body;        /* what is unread lies from `start` to `end` */
    size_t start, end, capacity;
    size_t allowance; /* how much more the limit lets in */
    int status;       /* 0 until the final headers have come */
    int failure;      /* ours, when a callback has refused something */
    bool streamed, follows, paused, finished;
    CURLcode outcome;
    char error[CURL_ERROR_SIZE];
};

/* Sets the text of caw_http_error, and returns `code`. */
int caw__http_fail(caw_http *http, int code, const char *text);

/* Checks a request and puts it into the response's easy handle: 0, -EINVAL or -ENOMEM. */
int caw__http_prepare(caw_http_response *response, const caw_http_request *request);

/* Runs the client's transfers until there may be news for this one: 0 or an error. */
caw_async int caw__http_await_news(caw_http_response *response);
void caw__http_announce(caw_http_response *response);

#endif

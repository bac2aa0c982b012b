/* One transfer: its headers, its body and how it ended. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "http.h"

#include <cawait/keywords.h>

/* A streamed transfer is paused while this much is unread. */
enum { HIGH_WATER = 64 * 1024 };

static int current_status(const caw_http_response *response) {
    long status = 0;
    curl_easy_getinfo(response->easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t unread(const caw_http_response *response) {
    return response->end - response->start;
}

static size_t take_header(char *line, size_t one, size_t size, void *owner) {
    caw_http_response *response = owner;
    int status = current_status(response);
    bool is_last_line = size > 0 && (line[0] == '\r' || line[0] == '\n');
    if (is_last_line && status >= 200 && !(response->follows && status / 100 == 3)) {
        response->status = status;
        if (response->streamed)
            caw__http_announce(response);
    }
    return one * size;
}

/* Leaves room for a NUL as well. */
static int make_room(caw_http_response *response, size_t size) {
    if (response->start > 0 && response->capacity - response->end <= size) {
        memmove(response->body, response->body + response->start, unread(response) + 1);
        response->end -= response->start;
        response->start = 0;
    }
    if (response->capacity - response->end > size)
        return 0;
    size_t capacity = response->end + size + 1;
    if (capacity < 2 * response->capacity)
        capacity = 2 * response->capacity;
    char *body = realloc(response->body, capacity);
    if (!body)
        return -ENOMEM;
    response->body = body;
    response->capacity = capacity;
    return 0;
}

static size_t take_body(char *data, size_t one, size_t size, void *owner) {
    caw_http_response *response = owner;
    if (response->streamed && unread(response) >= HIGH_WATER) {
        response->paused = true;
        return CURL_WRITEFUNC_PAUSE;
    }
    response->status = current_status(response);
    response->failure = size > response->allowance ? -EMSGSIZE : make_room(response, size);
    if (response->failure)
        return CURL_WRITEFUNC_ERROR;
    memcpy(response->body + response->end, data, size);
    response->end += size;
    response->body[response->end] = '\0';
    response->allowance -= size;
    if (response->streamed)
        caw__http_announce(response);
    return one * size;
}

static curl_socket_t open_socket(void *unused, curlsocktype purpose, struct curl_sockaddr *to) {
    (void)unused;
    (void)purpose;
    return socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
}

static int errno_of(const caw_http_response *response) {
    long system_error = 0;
    switch (response->outcome) {
    case CURLE_URL_MALFORMAT:
    case CURLE_SSL_CACERT_BADFILE:
        return -EINVAL;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
        return -ENXIO;
    case CURLE_COULDNT_CONNECT:
        curl_easy_getinfo(response->easy, CURLINFO_OS_ERRNO, &system_error);
        return system_error > 0 && system_error != EAGAIN ? -(int)system_error : -ECONNREFUSED;
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
        return -ECONNRESET;
    case CURLE_PEER_FAILED_VERIFICATION:
        return -EKEYREJECTED;
    case CURLE_TOO_MANY_REDIRECTS:
        return -ELOOP;
    case CURLE_OPERATION_TIMEDOUT:
        return -ETIMEDOUT;
    case CURLE_OUT_OF_MEMORY:
        return -ENOMEM;
    default:
        return -EPROTO;
    }
}

static int fail_with(caw_http *http, int error) {
    return caw__http_fail(http, error,
                          error == -EMSGSIZE ? "the body exceeds the limit" : strerror(-error));
}

/* 0 unless the transfer has ended badly. */
static int verdict(const caw_http_response *response) {
    if (response->failure)
        return fail_with(response->http, response->failure);
    if (response->outcome == CURLE_OK)
        return 0;
    return caw__http_fail(response->http, errno_of(response),
                          response->error[0] ? response->error
                                             : curl_easy_strerror(response->outcome));
}

static int begin(caw_http *http, const caw_http_request *request, bool streamed,
                 caw_http_response **made) {
    caw_http_response *response = *made = calloc(1, sizeof *response);
    if (!response)
        return fail_with(http, -ENOMEM);
    http->responses++;
    response->http = http;
    response->streamed = streamed;
    response->follows = request->redirects > 0;
    response->allowance = request->limit ? request->limit : streamed ? SIZE_MAX : CAW_HTTP_LIMIT;
    CURL *easy = response->easy = curl_easy_init();
    if (!easy)
        return fail_with(http, -ENOMEM);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, response);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, response->error);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, response);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, response);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    int error = caw__http_prepare(response, request);
    if (error)
        return error;
    return curl_multi_add_handle(http->multi, easy) == CURLM_OK ? 0 : fail_with(http, -ENOMEM);
}

static async int await_status(caw_http_response *response) {
    while (!response->finished && !(response->streamed && response->status)) {
        int error = await caw__http_await_news(response);
        if (error)
            return fail_with(response->http, error);
    }
    if (response->streamed && response->status)
        return response->status; /* what went wrong since is for a read to report */
    int error = verdict(response);
    return error ? error : current_status(response);
}

static async int transfer(caw_http *http, const caw_http_request *request, bool streamed,
                          caw_http_response **made) {
    *made = NULL;
    int status = await caw_pace();
    if (status)
        return fail_with(http, status);
    caw_http_response *response;
    status = begin(http, request, streamed, &response);
    if (status == 0)
        status = await await_status(response);
    if (status < 0)
        caw_http_close(response);
    else
        *made = response;
    return status;
}

async int caw_http_fetch(caw_http *http, const caw_http_request *request,
                         caw_http_response **response) {
    return await transfer(http, request, false, response);
}

async int caw_http_open(caw_http *http, const caw_http_request *request,
                        caw_http_response **response) {
    return await transfer(http, request, true, response);
}

/* This may deliver held-back data, or pause again, before it returns. */
static void resume(caw_http_response *response) {
    response->paused = false;
    CURLcode code = curl_easy_pause(response->easy, CURLPAUSE_CONT);
    if (code != CURLE_OK && !response->finished) {
        response->finished = true;
        response->outcome = code;
    }
}

async ssize_t caw_http_read(caw_http_response *response, void *buf, size_t n) {
    int error = await caw_pace();
    if (!error && response->waiter)
        error = -EBUSY;
    while (!error && n > 0 && unread(response) == 0) {
        if (response->paused)
            resume(response);
        else if (response->finished || response->failure)
            return verdict(response);
        else
            error = await caw__http_await_news(response);
    }
    if (error)
        return fail_with(response->http, error);
    n = n < unread(response) ? n : unread(response);
    if (n > 0)
        memcpy(buf, response->body + response->start, n);
    response->start += n;
    return (ssize_t)n;
}

const char *caw_http_body(const caw_http_response *response, size_t *size) {
    if (size)
        *size = unread(response);
    return response->body ? response->body + response->start : "";
}

const char *caw_http_header(caw_http_response *response, const char *name, size_t index) {
    struct curl_header *header;
    CURLHcode code = curl_easy_header(response->easy, name, index, CURLH_HEADER, -1, &header);
    return code == CURLHE_OK ? header->value : NULL;
}

void caw_http_close(caw_http_response *response) {
    if (!response)
        return;
    if (response->waiter)
        caw_panic("caw_http_close of a response that a task is reading");
    if (response->easy) {
        curl_multi_remove_handle(response->http->multi, response->easy);
        curl_easy_cleanup(response->easy);
    }
    curl_slist_free_all(response->request_headers);
    response->http->responses--;
    free(response->body);
    free(response);
}

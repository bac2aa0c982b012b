/* One exchange with a server: what libcurl calls back for, and what its outcome means. */
#include "backend/system.h"

#if CAW__POSIX
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "http.h"

enum {
    HIGH_WATER = 64 * 1024,   /* a streamed transfer is paused while this much is unread */
    MOST_SKIPPED = 64 * 1024, /* of a redirect's body, to be able to reuse its connection */
};

static size_t take_header(char *line, size_t one, size_t size, void *owner) {
    caw_http_response *response = owner;
    struct transfer *transfer = &response->transfer;
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    bool is_last_line = size > 0 && (line[0] == '\r' || line[0] == '\n');
    if (is_last_line && status >= 200) {
        transfer->status = (int)status;
        transfer->redirected =
            response->request.follows && caw__http_is_redirect(transfer->easy, transfer->status);
        if (response->streamed)
            caw__http_announce(response);
    }
    return one * size;
}

/* Leaves room for a NUL as well. */
static int make_room(caw_http_response *response, size_t size) {
    if (response->start > 0 && response->capacity - response->end <= size) {
        memmove(response->body, response->body + response->start,
                response->end - response->start + 1);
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
    struct transfer *transfer = &response->transfer;
    if (transfer->redirected) {
        transfer->skipped += size;
        return transfer->skipped > MOST_SKIPPED ? CURL_WRITEFUNC_ERROR : one * size;
    }
    if (response->streamed && response->end - response->start >= HIGH_WATER) {
        transfer->paused = true;
        return CURL_WRITEFUNC_PAUSE;
    }
    if (!transfer->failure)
        transfer->failure = size > response->allowance ? -EMSGSIZE : make_room(response, size);
    if (transfer->failure)
        return CURL_WRITEFUNC_ERROR;
    memcpy(response->body + response->end, data, size);
    response->end += size;
    response->body[response->end] = '\0';
    response->allowance -= size;
    if (response->streamed)
        caw__http_announce(response);
    return one * size;
}

/* libcurl takes a pair for each look-up, and the resolver takes one more. */
int caw__http_descriptor_shortage(void) {
    int fds[3], count = 0;
    while (count < 3 && (fds[count] = caw__open_stand_in()) >= 0)
        count++;
    int error = count < 3 && (fds[count] == -EMFILE || fds[count] == -ENFILE) ? fds[count] : 0;
    while (count > 0)
        close(fds[--count]);
    return error;
}

/* When a reused connection breaks before any answer, libcurl starts again, whatever the method.
 * The three callbacks below are the steps of such an attempt, and the first one to come ends it. */
static bool may_proceed(caw_http_response *response) {
    struct transfer *transfer = &response->transfer;
    transfer->looking_up = false;
    if (transfer->sent && !caw__http_request_is_idempotent(&response->request))
        transfer->failure = -ECONNRESET;
    return response->http && !transfer->failure;
}

static int before_lookup(void *resolver, void *reserved, void *owner) {
    (void)resolver;
    (void)reserved;
    caw_http_response *response = owner;
    if (!may_proceed(response))
        return 1;
    response->transfer.looking_up = true;
    response->transfer.shortage = caw__http_descriptor_shortage();
    return 0;
}

static curl_socket_t open_socket(void *owner, curlsocktype purpose, struct curl_sockaddr *to) {
    (void)purpose;
    caw_http_response *response = owner;
    if (!may_proceed(response))
        return CURL_SOCKET_BAD;
    int fd = caw__open_socket(to->family, to->socktype, to->protocol);
    if (fd >= 0 && caw__watch_connection(&response->engine->watch, fd)) {
        close(fd);
        fd = -ENOMEM;
    }
    response->transfer.shortage = fd == -EMFILE || fd == -ENFILE || fd == -ENOMEM ? fd : 0;
    return fd < 0 ? CURL_SOCKET_BAD : fd;
}

static int close_socket(void *watch, curl_socket_t fd) {
    caw__watch_forget(watch, fd);
    return close(fd);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's */
static int before_sending(void *owner, char *peer, char *local, int peer_port, int local_port) {
    (void)peer;
    (void)local;
    (void)peer_port;
    (void)local_port;
    caw_http_response *response = owner;
    if (!may_proceed(response))
        return CURL_PREREQFUNC_ABORT;
    response->transfer.sent = true;
    return CURL_PREREQFUNC_OK;
}

static void set_callbacks(CURL *easy, caw_http_response *response) {
    curl_easy_setopt(easy, CURLOPT_PRIVATE, response);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, response);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, response);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_FUNCTION, before_lookup);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_DATA, response);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, response);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, &response->engine->watch);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_sending);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, response);
}

int caw__http_transfer_begin(caw_http_response *response) {
    struct transfer *transfer = &response->transfer;
    curl_easy_cleanup(transfer->easy);
    *transfer = (struct transfer){.easy = curl_easy_init()};
    CURL *easy = transfer->easy;
    if (!easy)
        return -ENOMEM;
    set_callbacks(easy, response);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->error);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    /* Sessions would end with the handle, and 7.88 frees one twice if it runs out of memory. */
    curl_easy_setopt(easy, CURLOPT_SSL_SESSIONID_CACHE, 0L);
    /* If libcurl's own limit ran out during a look-up, it would block until the look-up ended. */
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)INT_MAX);
    CURLcode code = caw__http_request_apply(&response->request, easy);
    if (code)
        return code == CURLE_OUT_OF_MEMORY ? -ENOMEM : -EINVAL;
    /* libcurl's HTTP/2 window is up to 32 MB, all of which it stores for a paused transfer if
     * another reads from the same connection. On a connection of its own, TCP holds it back. */
    int error = caw__http_cache_join(response->engine, transfer, response->streamed);
    if (error)
        return error;
    /* libcurl takes a TLS connection for alive while the server's farewell lies unread in it. */
    if (!caw__http_request_is_idempotent(&response->request) &&
        caw__watch_has_hangup(&response->engine->watch))
        curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
    return caw__http_start(response);
}

static int errno_of(const struct transfer *transfer) {
    long system_error = 0;
    switch (transfer->outcome) {
    case CURLE_URL_MALFORMAT:
        return -EINVAL;
    case CURLE_SSL_CACERT_BADFILE:
        return caw__http_descriptor_shortage() ? -EMFILE : -EINVAL;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
        return -ENXIO;
    case CURLE_COULDNT_CONNECT:
        curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &system_error);
        return system_error > 0 && system_error != EAGAIN ? -(int)system_error : -ECONNREFUSED;
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_HTTP2_STREAM:
        return -ECONNRESET;
    case CURLE_HTTP2:
        return transfer->status ? -ECONNRESET : -EPROTO;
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

int caw__http_verdict(const caw_http_response *response) {
    const struct transfer *transfer = &response->transfer;
    if (transfer->failure)
        return caw__http_fail(response->http, transfer->failure, NULL);
    if (transfer->outcome == CURLE_OK)
        return 0;
    bool is_unreached = transfer->outcome == CURLE_COULDNT_CONNECT ||
                        transfer->outcome == CURLE_COULDNT_RESOLVE_HOST ||
                        transfer->outcome == CURLE_COULDNT_RESOLVE_PROXY;
    if (is_unreached && transfer->shortage)
        return caw__http_fail(response->http, transfer->shortage, NULL);
    return caw__http_fail(response->http, errno_of(transfer),
                          transfer->error[0] ? transfer->error
                                             : curl_easy_strerror(transfer->outcome));
}
#endif

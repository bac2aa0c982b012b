/* The calls that make a request and read its response. */
#include <cawait/core.h>

#if CAW__POSIX
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "http.h"

#include <cawait/keywords.h>

static size_t unread(const caw_http_response *response) {
    return response->end - response->start;
}

static int begin(caw_http *http, const caw_http_request *request, bool streamed,
                 caw_http_response **made) {
    caw_http_response *response = *made = calloc(1, sizeof *response);
    if (!response)
        return -ENOMEM;
    http->responses++;
    response->http = http;
    response->streamed = streamed;
    response->allowance = request->limit ? request->limit : streamed ? SIZE_MAX : CAW_HTTP_LIMIT;
    return caw__http_request_copy(&response->request, request);
}

/* Whether an open can return. What goes wrong after that is for a read to report. */
static bool is_ready_to_stream(const caw_http_response *response) {
    const struct transfer *transfer = &response->transfer;
    return response->streamed && !transfer->redirected && (transfer->status || unread(response));
}

static bool is_over(const struct transfer *transfer) {
    return transfer->finished || transfer->failure;
}

/* Makes one transfer, as far as the caller needs it. */
static async int exchange(caw_http_response *response) {
    const struct transfer *transfer = &response->transfer;
    int error = await caw__http_choose_engine(response);
    if (!error)
        error = caw__http_transfer_begin(response);
    while (!error && !is_over(transfer) && !is_ready_to_stream(response))
        error = await caw__http_await_news(response);
    if (error)
        return caw__http_fail(response->http, error, NULL);
    if (is_ready_to_stream(response) || (transfer->redirected && !transfer->failure))
        return 0;
    return caw__http_verdict(response);
}

static async int await_status(caw_http_response *response) {
    int error = await exchange(response);
    while (!error && response->transfer.redirected) {
        error = caw__http_follow(response);
        if (!error)
            error = await exchange(response);
    }
    if (error)
        return error;
    long status = 0;
    curl_easy_getinfo(response->transfer.easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static async int perform(caw_http *http, const caw_http_request *request, bool streamed,
                         caw_http_response **made) {
    *made = NULL;
    int error = await caw_pace();
    if (error)
        return caw__http_fail(http, error, NULL);
    const char *fault = caw__http_request_fault(request);
    if (fault)
        return caw__http_fail(http, -EINVAL, fault);
    caw_http_response *response;
    error = begin(http, request, streamed, &response);
    int status = error ? caw__http_fail(http, error, NULL) : await await_status(response);
    if (status < 0)
        caw_http_close(response);
    else
        *made = response;
    return status;
}

async int caw_http_fetch(caw_http *http, const caw_http_request *request,
                         caw_http_response **response) {
    return await perform(http, request, false, response);
}

async int caw_http_open(caw_http *http, const caw_http_request *request,
                        caw_http_response **response) {
    return await perform(http, request, true, response);
}

/* This may deliver held-back data, or pause again, before it returns. */
static void resume(struct transfer *transfer) {
    transfer->paused = false;
    CURLcode code = curl_easy_pause(transfer->easy, CURLPAUSE_CONT);
    if (code != CURLE_OK && !transfer->finished) {
        transfer->finished = true;
        transfer->outcome = code;
    }
}

async ssize_t caw_http_read(caw_http_response *response, void *buf, size_t n) {
    int error = await caw_pace();
    if (!error && response->waiter)
        error = -EBUSY;
    while (!error && n > 0 && unread(response) == 0) {
        if (response->transfer.paused)
            resume(&response->transfer);
        else if (is_over(&response->transfer))
            return caw__http_verdict(response);
        else
            error = await caw__http_await_news(response);
    }
    if (error)
        return caw__http_fail(response->http, error, NULL);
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
    CURLHcode code =
        curl_easy_header(response->transfer.easy, name, index, CURLH_HEADER, -1, &header);
    return code == CURLHE_OK ? header->value : NULL;
}

void caw_http_close(caw_http_response *response) {
    if (!response)
        return;
    if (response->waiter)
        caw_panic("caw_http_close of a response that a task is reading");
    response->http->responses--;
    if (response->engine)
        response->engine->users--;
    caw__http_discard(response);
}
#endif

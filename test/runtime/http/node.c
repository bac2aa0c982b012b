// HTTP/2, and a TLS connection that the server has closed, against node's servers.
// REQUIRES: http, node
// RUN: sh %root/test/support/certificates.sh %t.dir
// RUN: %build %asan %s -o %t
// RUN: cd %t.dir && node %S/Inputs/server.js server.pem %t
#define _GNU_SOURCE
#include <cawait/http.h>
#include <poll.h>
#include "io.h"
#include <cawait.h>

/* AddressSanitizer's count. gcc has no header for it. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static caw_http *http;

/* Valid until the next call. */
static caw_http_request *to(const char *server, const char *path) {
    static char url[100];
    static caw_http_request request;
    snprintf(url, sizeof url, "https://127.0.0.1:%s/%s", getenv(server), path);
    request = (caw_http_request){.url = url, .ca_file = "ca.crt"};
    return &request;
}

/* The number that the body starts with, or an error. */
static async long fetch(const caw_http_request *request) {
    caw_http_response *response;
    int status = await caw_http_fetch(http, request, &response);
    defer caw_http_close(response);
    return status < 0 ? status : strtol(caw_http_body(response, NULL), NULL, 10);
}

static async void cut_bodies(void) {
    CHECK_EQ(await fetch(to("HTTP2_PORT", "")), 2);
    CHECK_EQ(await fetch(to("HTTP2_PORT", "reset")), -ECONNRESET);
    CHECK_EQ(await fetch(to("HTTP2_PORT", "cut")), -ECONNRESET);
    CHECK_EQ(await fetch(to("HTTP2_PORT", "")), 2);
}

static size_t allocated(void) {
    return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes() : 0;
}

/* Other transfers to the same server run until it has stopped sending this one. */
static async void unread_body(void) {
    static char buf[65536];
    caw_http_response *response;
    size_t before = allocated();
    CHECK_EQ(await caw_http_open(http, to("HTTP2_PORT", "endless"), &response), 200);
    for (long last = -1, poured; (poured = await fetch(to("HTTP2_PORT", "poured"))) != last;)
        last = poured + await caw_sleep(20 * CAW_MS);
    printf("an unread body holds %zu KiB\n", (allocated() - before) >> 10);
    CHECK(allocated() < before + (2 << 20));
    for (ssize_t total = 0, n; total < 40 << 20; total += n)
        CHECK((n = await caw_http_read(response, buf, sizeof buf)) > 0);
    caw_http_close(response);
}

static bool has_hangup(void) {
    for (int fd = 3; fd < WATCHED_FDS; fd++) {
        struct pollfd one = {.fd = fd, .events = POLLRDHUP};
        if (poll(&one, 1, 0) == 1 && one.revents & POLLRDHUP)
            return true;
    }
    return false;
}

/* A POST is not sent again, so it must not be sent where the server has already left. */
static async void post_after_farewell(void) {
    CHECK_EQ(await fetch(to("HTTPS_PORT", "farewell")), 1);
    for (int i = 0; i < 500 && !has_hangup(); i++)
        await caw_sleep(MOMENT);
    caw_http_request *post = to("HTTPS_PORT", "");
    post->method = "POST";
    CHECK_EQ(await fetch(post), 1);
}

async int main(void) {
    CHECK_EQ(caw_http_new(&http), 0);
    defer caw_http_free(http);
    await post_after_farewell();
    await cut_bodies();
    await unread_body();
}

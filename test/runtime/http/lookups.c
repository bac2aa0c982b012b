// A fetch that is cancelled during its name look-up blocks nothing, sends nothing and leaves
// nothing.
// REQUIRES: http
// RUN: sh %root/test/support/certificates.sh %t.dir
// RUN: %build %asan %s -o %t
// RUN: %python %S/Inputs/server.py %t.dir/server.pem %t
#define _GNU_SOURCE
#include <cawait/http.h>
#include "io.h"
#include "resolver.h"
#include <cawait.h>

static async void expect(caw_http *http, const char *host, int port, int status) {
    char url[60];
    snprintf(url, sizeof url, "http://%s:%d/echo", host, port);
    caw_http_response *response;
    CHECK_EQ(await caw_http_fetch(http, &(caw_http_request){.url = url}, &response), status);
    caw_http_close(response);
}

static async void abandon(caw_http *http, int port, int count) {
    int held = held_lookups + count;
    caw_with_group(slow);
    for (int i = 0; i < count; i++)
        caw_group_spawn(&slow, expect(http, "slow.test", port, -ECANCELED));
    while (held_lookups < held)
        CHECK_EQ(await caw_sleep(MOMENT), 0);
    caw_group_cancel(&slow);
}

static async void without_descriptors(caw_http *http, int port) {
    struct rlimit usual;
    CHECK_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
    CHECK_EQ(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, usual.rlim_max}), 0);
    await expect(http, "other.test", port, -EMFILE);
    CHECK_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
}

async int main(void) {
    caw_with_timeout(bound, 60 * CAW_SEC);
    int port = (int)strtol(getenv("HTTP_PORT"), NULL, 10);
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    caw_http *kept, *freed;
    CHECK_EQ(caw_http_new(&kept), 0);
    int before = open_fds();
    CHECK_EQ(caw_http_new(&freed), 0);

    await abandon(kept, caw_local_port(listener), 8);
    await expect(kept, "quick.test", port, 200);
    await without_descriptors(kept, port);
    await abandon(freed, caw_local_port(listener), 8);
    caw_http_free(freed);
    CHECK_EQ(held_lookups, 16);

    /* Neither client is used again. */
    release_lookups();
    while (open_fds() > before)
        CHECK_EQ(await caw_sleep(20 * CAW_MS), 0);
    CHECK_EQ(await caw_wait_for(MOMENT, caw_accept(listener)), -ETIMEDOUT);
    caw_http_free(kept);
    caw_close(listener);
}

// A fetch costs as many instructions among 4,000 at once as among 500, to within a tenth.
// REQUIRES: http, valgrind, native
// RUN: %build -O2 %s -o %t && ulimit -n 8500
// RUN: count() { valgrind --tool=callgrind --callgrind-out-file=%t.out -q %t $1 && sed -n 's/^summary: //p' %t.out; }
// RUN: export CAW_BACKEND=epoll && one=$(count 1) && few=$(count 501) && many=$(count 4001)
// RUN: few=$(((few - one) / 500)) many=$(((many - one) / 4000)) && echo "each: $few, $many"
// RUN: test $((10 * many)) -lt $((11 * few))
#include <cawait/http.h>
#include "io.h"
#include <cawait.h>

static long count, arrived;
static caw_event all_have_arrived;

static async void answer(int fd, void *unused) {
    static const char reply[] = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
    char request[200];
    (void)unused;
    CHECK(await caw_read(fd, request, sizeof request) > 0);
    if (++arrived == count)
        caw_event_set(&all_have_arrived);
    await caw_event_wait(&all_have_arrived);
    await caw_write_all(fd, reply, sizeof reply - 1, NULL);
    await caw_read(fd, request, sizeof request);
}

static async void fetch(caw_http *http, const char *url) {
    caw_http_response *response;
    caw_http_request request = {.url = url, .proxy = ""};
    CHECK_EQ(await caw_http_fetch(http, &request, &response), 200);
    caw_http_close(response);
}

async int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    count = strtol(argv[1], NULL, 10);
    caw_with_timeout(bound, 120 * CAW_SEC);
    int listener = await caw_tcp_listen("127.0.0.1", 0);
    char url[40];
    snprintf(url, sizeof url, "http://127.0.0.1:%d/", caw_local_port(listener));
    caw_http *http;
    CHECK_EQ(caw_http_new(&http), 0);
    defer caw_http_free(http);
    caw_with_group(server);
    caw_group_spawn(&server, caw_serve(listener, answer, NULL, NULL));
    caw_with_group(clients);
    for (long i = 0; i < count; i++)
        caw_group_spawn(&clients, fetch(http, url));
    await caw_group_wait(&clients);
    caw_group_cancel(&server);
}

// With the standard streams closed, no descriptor of the runtime's own takes their numbers.
// RUN: %build %asan -Wno-blocking-call %if http %{ -DWITH_HTTP %} %s -o %t && %t
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>
#ifdef WITH_HTTP
#include <cawait/http.h>
#endif

#include <cawait.h>

#include "io.h"

static int saved_stderr;

static void check_closed(const char *after) {
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) >= 0) {
            dprintf(saved_stderr, "descriptor %d is open after %s\n", fd, after);
            abort();
        }
    }
}

static void close_streams(void) {
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        close(fd);
}

#ifdef WITH_HTTP
static async void fetch(caw_http *http, const char *url) {
    caw_http_response *response = NULL;
    if (await caw_http_fetch(http, &(caw_http_request){.url = url, .proxy = ""}, &response) == 0)
        caw_http_close(response);
}

static async void look_once_connected(int listener) {
    CHECK(await caw_readable(listener) >= 0);
    check_closed("an HTTP connection");
}

static async void use_http(void) {
    int first = socket(AF_INET, SOCK_STREAM, 0), listener = fcntl(first, F_DUPFD, 3);
    close(first);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    CHECK(!bind(listener, (void *)&address, size) && !listen(listener, 1));
    CHECK(!getsockname(listener, (void *)&address, &size));
    char url[64];
    snprintf(url, sizeof url, "http://127.0.0.1:%d/", ntohs(address.sin_port));
    caw_http *http = NULL;
    CHECK_EQ(caw_http_new(&http), 0);
    check_closed("caw_http_new");
    CHECK_EQ(await caw_race(look_once_connected(listener), fetch(http, url)), 0);
    caw_http_free(http);
    caw_close(listener);
}
#endif

static async void use_everything(void) {
    check_closed("the start of a loop");
    caw_loop_fd();
    check_closed("caw_loop_fd");
    CHECK_EQ(caw_signal_watch(SIGHUP), 0);
    check_closed("caw_signal_watch");
    CHECK_EQ(caw_signal_release(SIGHUP), 0);

    caw_process process;
    caw_process_options pipes = {.in = CAW_PIPE, .out = CAW_PIPE, .err = CAW_PIPE};
    CHECK_EQ(caw_process_start(&process, (const char *const[]){"cat", NULL}, &pipes), 0);
    check_closed("caw_process_start");
    char byte = 'x';
    CHECK_EQ(await caw_write(process.in, &byte, 1), 1);
    CHECK_EQ(await caw_read(process.out, &byte, 1), 1);
    await caw_process_close(&process);
#ifdef WITH_HTTP
    await use_http();
#endif
}

static void *open_loops(void *unused) {
    for (int i = 0; i < 100; i++) {
        CHECK_EQ(caw_loop_open(), 0);
        int fd = caw_loop_fd();
        CHECK(fd < 0 || fd > STDERR_FILENO);
        caw_loop_close();
    }
    return unused;
}

int main(void) {
    saved_stderr = dup(STDERR_FILENO);
    close_streams();
    ON_EACH_BACKEND(use_everything());
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, open_loops, NULL), 0);
    open_loops(NULL);
    pthread_join(thread, NULL);
    check_closed("loops on two threads");
}

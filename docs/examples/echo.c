/* An echo server. Run it with `cawait run echo.c [PORT]`, and end it with Ctrl-C. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <cawait.h>

#define PATIENCE (300 * CAW_SEC)

/* A client that never reads fills its socket, which holds up this task and no other. */
static async void echo(int fd, void *context) {
    (void)context;
    char buf[4096];
    caw_with_timeout(idle, PATIENCE);
    for (ssize_t n; (n = await caw_read(fd, buf, sizeof buf)) > 0;) {
        if (await caw_write_all(fd, buf, (size_t)n, NULL) < 0)
            return;
        caw_scope_reset(&idle, PATIENCE);
    }
}

async int main(int argc, char **argv) {
    int port = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    int listener = await caw_tcp_listen("127.0.0.1", port);
    if (listener < 0) {
        fprintf(stderr, "cannot listen: %s\n", strerror(-listener));
        return 1;
    }
    defer caw_close(listener);
    caw_signal_watch(SIGINT);
    printf("listening on port %d\n", caw_local_port(listener));
    fflush(stdout);
    int first = await caw_race(caw_signal_wait(SIGINT), caw_serve(listener, echo, NULL, NULL));
    return first == 0 ? 0 : 1;
}

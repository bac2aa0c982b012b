/* An echo server on every core: one loop accepts, and deals the connections out to all.
 * Run it with `cawait run echo_threads.c [PORT [THREADS]]`, and end it with Ctrl-C. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <cawait.h>

static async void echo(int fd, void *context) {
    (void)context;
    static _Thread_local long served;
    if (!served++)
        printf("loop %p has its first client\n", (void *)caw_current_loop());
    char buf[4096];
    for (ssize_t n; (n = await caw_read(fd, buf, sizeof buf)) > 0;)
        if (await caw_write_all(fd, buf, (size_t)n, NULL) < 0)
            return;
}

async int main(int argc, char **argv) {
    int port = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    size_t threads = argc > 2 ? strtoul(argv[2], NULL, 10) : caw_core_count();
    int listener = await caw_tcp_listen("127.0.0.1", port);
    if (listener < 0) {
        fprintf(stderr, "cannot listen: %s\n", strerror(-listener));
        return 1;
    }
    caw_event stop = {0};
    caw_on_shutdown(&stop, CAW_SEC);
    printf("listening on port %d\n", caw_local_port(listener));
    fflush(stdout);
    caw_serve_options options = {.stop = &stop, .loop_count = threads, .closes_listener = true};
    int error = await caw_serve(listener, echo, NULL, &options);
    if (error)
        fprintf(stderr, "cannot serve: %s\n", strerror(-error));
    return error != 0;
}
